// JSON in which no integer is rounded.

/** @import { JsonObject } from "./types.d.ts" */

/**
 * @param {string} text
 * @returns {JsonObject}
 */
export function parse(text) {
  // A reviver is slow, and every integer of up to 15 digits is safe.
  return JSON.parse(text, /\d{16}/.test(text) ? revive : undefined);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function revive(_key, value, context) {
  const rounded = typeof value === "number" && !Number.isSafeInteger(value);
  return rounded && /^-?\d+$/.test(context?.source ?? "") ? BigInt(context?.source ?? "") : value;
}

/** @param {unknown} root */
export function stringify(root) {
  return JSON.stringify(root, (key, value) => {
    if (typeof value === "bigint") return JSON.rawJSON(String(value));
    // These would be written as null and {}, which would erase the field.
    if (
      typeof value === "number"
        ? !Number.isFinite(value)
        : value instanceof Map || value instanceof Set
    ) {
      const found = typeof value === "number" ? value : `a ${value.constructor.name}`;
      throw new Error(`the hook set ${JSON.stringify(key)} to ${found}, which JSON cannot hold`);
    }
    return value;
  });
}

/**
 * A `number`, if that is exact.
 * @param {bigint} whole
 */
export function narrow(whole) {
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : whole;
}
