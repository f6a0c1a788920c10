// Bundles a project for QuickJS: `node bundle.js ENTRY OUTPUT`, in its folder.
//
// The bundle gets `$places`, the author's place for each of its lines, so that an exception can name
// it. The author's functions and loops call `$trace`, which is set only to find a timeout or a trap.

import { writeFileSync } from "node:fs";
import { createRequire, SourceMap } from "node:module";
import { dirname, relative, resolve } from "node:path";
import process from "node:process";

/** @typedef {import("acorn").Node & {body?: Node, [key: string]: unknown}} Node */

const [entry, output] = process.argv.slice(2);
const require = createRequire(resolve("package.json"));
/** @type {typeof import("esbuild")} */
const esbuild = require("esbuild");
/** @type {typeof import("acorn")} */
const acorn = require("acorn");

const { outputFiles } = await esbuild
  .build({
    entryPoints: [entry],
    outfile: output,
    bundle: true,
    format: "esm",
    target: "es2023",
    external: ["wasmada:*"],
    sourcemap: "external",
    write: false,
    logLevel: "warning",
  })
  .catch(() => process.exit(1));
const [mapText, code] = outputFiles.map((file) => file.text);
const map = new SourceMap(JSON.parse(mapText));
const sdk = dirname(require.resolve("wasmada"));

/**
 * @param {number} line From 0.
 * @param {number} column
 */
function placeOf(line, column) {
  const found = map.findEntry(line, column);
  if (!("originalSource" in found) || found.generatedLine !== line) return "";
  const file = resolve(dirname(output), decodeURIComponent(found.originalSource));
  const shown = relative(".", file);
  const foreign = file.startsWith(`${sdk}/`) || /(^|\/)(node_modules|\.wasmada)\//.test(shown);
  return foreign ? "" : `${shown}:${found.originalLine + 1}`;
}

/** @type {[number, string][]} */
const insertions = [];

/** @param {Node} node */
function visit(node) {
  const { body, type, loc } = node;
  const isFunction = type.includes("Function");
  const traced = isFunction || /^(For|While|DoWhile)/.test(type);
  const place = traced && loc && placeOf(loc.start.line - 1, loc.start.column);
  let closing = "";
  if (place && body) {
    const trace = `$trace?.(${JSON.stringify(place)})`;
    if (body.type === "BlockStatement") {
      insertions.push([body.start + 1, `${trace};`]);
    } else {
      insertions.push([body.start, isFunction ? `(${trace},` : `{${trace};`]);
      closing = isFunction ? ")" : "}";
    }
  }
  for (const child of Object.values(node).flat()) {
    if (child instanceof node.constructor) visit(/** @type {Node} */ (child));
  }
  if (body && closing) insertions.push([body.end, closing]);
}

const tree = acorn.parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
visit(/** @type {Node} */ (/** @type {unknown} */ (tree)));
insertions.sort(([left], [right]) => left - right);
const pieces = insertions.map(
  ([at, text], index) => code.slice(insertions[index - 1]?.[0] ?? 0, at) + text,
);
const rest = code.slice(insertions.at(-1)?.[0] ?? 0);

const places = code.split("\n").map((text, line) => placeOf(line, text.search(/\S|$/)));
// On the first line, so that the others keep their numbers.
const prelude = `Object.assign(globalThis, {$trace: null, $places: ${JSON.stringify(places)}});`;
writeFileSync(output, prelude + pieces.join("") + rest);
