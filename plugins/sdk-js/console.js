// QuickJS has no console. This one writes to the host's log.

import host from "wasmada:interpreter/host@0.1.0";
import { stringify } from "./json.js";

/**
 * The top of a module runs during the build, when there is no host, so its lines wait here.
 * @type {[string, string][] | undefined}
 */
let waiting = [];

/** @param {unknown} part */
function show(part) {
  try {
    return typeof part === "object" && !(part instanceof Error) ? stringify(part) : String(part);
  } catch {
    return String(part);
  }
}

/** @type {(level: string) => (...parts: unknown[]) => void} */
const writer =
  (level) =>
  (...parts) => {
    const line = parts.map(show).join(" ").toWellFormed();
    if (waiting) waiting.push([level, line]);
    else host.log(level, line);
  };

const [debug, info, warn, error] = ["debug", "info", "warn", "error"].map(writer);
Object.assign(globalThis, { console: { debug, log: info, info, warn, error } });

export function connect() {
  for (const [level, line] of waiting ?? []) host.log(level, line);
  waiting = undefined;
}
