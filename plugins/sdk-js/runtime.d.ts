// What the guest has from QuickJS and the host, beyond TypeScript's library.

interface JSON {
  rawJSON(text: string): unknown;
}

declare module "wasmada:interpreter/host@0.1.0" {
  const host: { log(level: string, message: string): void };
  export default host;
}
