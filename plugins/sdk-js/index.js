// What a plugin imports. types.d.ts documents it.

/** @import { JsonObject, Kind, Member, Path, Types } from "./types.d.ts" */
import { narrow } from "./json.js";
import { registry } from "./registry.js";
import { expect } from "./shape.js";

/** @param {Kind[]} kinds */
export function serve(...kinds) {
  registry.kinds.push(...kinds);
}

/** @param {(config: JsonObject) => void} readConfig */
export function configure(readConfig) {
  registry.configure = readConfig;
}

/**
 * @param {unknown} object
 * @param {Path} path
 * @param {keyof Types} [type]
 * @returns {unknown}
 */
export function read(object, path, type) {
  let [value, place] = [object, ""];
  for (const key of keysOf(path)) {
    if (value === undefined || value === null) return undefined;
    const map = expect(value, "object", place || "the value");
    value = Object.hasOwn(map, key) ? map[key] : undefined;
    place = below(place, key);
  }
  if (value === undefined || value === null) return undefined;
  return type ? expect(value, type, place) : value;
}

/**
 * @param {JsonObject} target
 * @param {object} source
 * @param {Path[]} paths
 */
export function copy(target, source, ...paths) {
  for (const path of paths) {
    const value = read(source, path);
    if (value === undefined) continue;
    const keys = keysOf(path);
    let [map, place] = [target, ""];
    for (const key of keys.slice(0, -1)) {
      place = below(place, key);
      map = put(map, key, expect(read(map, [key]) ?? {}, "object", place));
    }
    put(map, keys[keys.length - 1], value);
  }
}

/**
 * @param {Member[]} members
 * @param {Path} path
 * @returns {number | bigint}
 */
export function total(members, path) {
  let [whole, fractional] = [0n, 0];
  for (const member of members) {
    try {
      const part = /** @type {number | bigint} */ (read(member.status, path, "number") ?? 0);
      if (typeof part === "bigint" || Number.isInteger(part)) whole += BigInt(part);
      else fractional += part;
    } catch (error) {
      throw new Error(`${member.cluster}: ${/** @type {Error} */ (error).message}`);
    }
  }
  if (whole !== BigInt.asIntN(64, whole)) {
    throw new Error(`the sum of ${keysOf(path).reduce(below, "")} is too large`);
  }
  return fractional ? Number(whole) + fractional : narrow(whole);
}

/** @param {Path} path */
function keysOf(path) {
  return typeof path === "string" ? path.split(".") : path;
}

/**
 * @param {string} place
 * @param {string} key
 */
function below(place, key) {
  if (key.includes(".")) return `${place}[${JSON.stringify(key)}]`;
  return place ? `${place}.${key}` : key;
}

/**
 * Assigning would treat a key named `__proto__` as the prototype.
 * @template T
 * @param {JsonObject} map
 * @param {string} key
 * @param {T} value
 */
function put(map, key, value) {
  Object.defineProperty(map, key, { value, writable: true, enumerable: true, configurable: true });
  return value;
}
