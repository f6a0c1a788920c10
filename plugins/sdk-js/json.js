// JSON in which no integer is rounded.

/** @import { JsonObject } from "./types.d.ts" */

// Written out, since QuickJS is slow to count.
const LONG = new RegExp("[0-9]".repeat(16));

/**
 * @param {string} text
 * @returns {JsonObject}
 */
export function parse(text) {
  // A reviver is slow, and every integer of up to 15 digits is safe.
  return JSON.parse(text, LONG.test(text) ? revive : undefined);
}

/**
 * An object that is parsed if it is looked at. Most of an aggregation's time would go to a
 * template that few hooks read.
 * @param {string} text
 * @returns {JsonObject}
 */
export function parseOnUse(text) {
  const object = {};
  let isFilled = false;
  /** @type {ProxyHandler<object>} */
  const traps = {
    get(_, trap) {
      if (!isFilled) Object.defineProperties(object, Object.getOwnPropertyDescriptors(parse(text)));
      isFilled = true;
      return Reflect.get(Reflect, trap);
    },
  };
  return new Proxy(object, new Proxy({}, traps));
}

/**
 * An object's status. Go writes keys in order, so it is the end of the text as a rule.
 * @param {string} text
 * @returns {unknown}
 */
export function statusOf(text) {
  const at = text.lastIndexOf(',"status":{');
  try {
    // This parses only if the key is one of the object's own.
    if (at > 0) return parse(`{${text.slice(at + 1)}`).status;
  } catch {}
  return parse(text).status;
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
  try {
    // A replacer is slow too. Without it, what it looks for throws or leaves one of these.
    const text = JSON.stringify(root);
    if (!text.includes("null") && !text.includes("{}")) return text;
  } catch {}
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
