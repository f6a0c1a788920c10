// Checks of a value's type, with errors that say where.

/** @import { JsonObject, Types } from "./types.d.ts" */

/** @type {Record<string, string>} */
const NAMES = {
  string: "a string",
  boolean: "a boolean",
  number: "a number",
  array: "a list",
  object: "a map",
  function: "a function",
  promise: "a promise (a hook cannot be async)",
};

/** @param {unknown} value */
function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof Promise) return "promise";
  return typeof value === "bigint" ? "number" : typeof value;
}

/** @param {unknown} value */
export function describe(value) {
  return NAMES[typeOf(value)] ?? typeOf(value);
}

/**
 * @template {keyof Types} K
 * @param {unknown} value
 * @param {K} type
 * @param {string | (() => string)} place
 * @returns {Types[K]}
 */
export function expect(value, type, place) {
  if (typeOf(value) === type) return /** @type {Types[K]} */ (value);
  const name = typeof place === "string" ? place : place();
  throw new Error(`${name} is ${describe(value)}, not ${NAMES[type]}`);
}

/**
 * A map with no other keys than these, so that a misspelt one is not lost.
 * @param {unknown} value
 * @param {string[]} known
 * @param {string} place
 * @returns {JsonObject}
 */
export function only(value, known, place) {
  const map = expect(value, "object", place);
  const unknown = Object.keys(map).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new Error(
      `${place} has ${JSON.stringify(unknown)}, which is not one of ${known.join(", ")}`,
    );
  }
  return map;
}
