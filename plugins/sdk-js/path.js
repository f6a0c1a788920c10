// Reading and writing by path.

/** @import { JsonObject, Path, Types } from "./types.d.ts" */
import { expect } from "./shape.js";

/**
 * @param {unknown} object
 * @param {Path} path
 * @param {keyof Types} [type]
 * @returns {unknown}
 */
export function read(object, path, type) {
  const steps = stepsOf(path);
  let value = object;
  for (let depth = 0; depth < steps.length; depth++) {
    if (value === undefined || value === null) return undefined;
    const parent = holder(value, steps, depth);
    value = Object.hasOwn(parent, steps[depth]) ? parent[steps[depth]] : undefined;
  }
  if (value === undefined || value === null) return undefined;
  return type ? expect(value, type, () => nameOf(steps)) : value;
}

/**
 * Puts a value at a path, and makes the maps on the way. `undefined` takes it out of its map.
 * @param {JsonObject} target
 * @param {Path} path
 * @param {unknown} value
 */
export function write(target, path, value) {
  if (value === undefined && read(target, path) === undefined) return;
  const steps = stepsOf(path);
  let parent = target;
  for (let depth = 0; depth < steps.length; depth++) {
    const step = steps[depth];
    if (typeof step === "number" && !(step in holder(parent, steps, depth))) {
      throw new Error(`${nameOf(steps.slice(0, depth))} has no item ${step}`);
    }
    const isLast = depth === steps.length - 1;
    const own = Object.hasOwn(holder(parent, steps, depth), step) ? parent[step] : undefined;
    const next = isLast ? value : (own ?? (typeof steps[depth + 1] === "number" ? [] : {}));
    // Assigning would treat a key named `__proto__` as the prototype.
    const plain = { value: next, writable: true, enumerable: true, configurable: true };
    if (next === undefined) delete parent[step];
    else if (next !== own) Object.defineProperty(parent, step, plain);
    parent = next;
  }
}

/**
 * @param {Path} path
 * @returns {readonly (string | number)[]}
 */
export function stepsOf(path) {
  if (typeof path !== "string") return path;
  if (!path.includes("[")) return path.split(".");
  return path.split(".").flatMap((part) => {
    const [, key, brackets] = /^([^[]*)((?:\[\d+\])*)$/.exec(part) ?? [];
    if (key === undefined) {
      throw new Error(
        `the path ${JSON.stringify(path)} has brackets that hold no index; ` +
          "write an item as list[0], and a path with an odd key as an array of keys",
      );
    }
    const indices = (brackets.match(/\d+/g) ?? []).map(Number);
    return key || !brackets ? [key, ...indices] : indices;
  });
}

/** @param {readonly (string | number)[]} steps */
export function nameOf(steps) {
  const written = steps.map((step) =>
    typeof step === "number" || /[.[]/.test(step) ? `[${JSON.stringify(step)}]` : `.${step}`,
  );
  return written.join("").replace(/^\./, "") || "the value";
}

/**
 * The map or list in which a step is taken.
 * @param {unknown} value
 * @param {readonly (string | number)[]} steps
 * @param {number} depth
 * @returns {JsonObject}
 */
function holder(value, steps, depth) {
  const type = typeof steps[depth] === "number" ? "array" : "object";
  return expect(value, type, () => nameOf(steps.slice(0, depth)));
}
