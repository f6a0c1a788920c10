// From what a hook returns to the WIT's records. The runtime would trap on a wrong type, or
// coerce it, so each is checked here.

/** @import { JsonObject } from "./types.d.ts" */
import { expect, only } from "./shape.js";

/** @typedef {(value: unknown, place: string) => unknown} Lower */

/** @type {Lower} */
const text = (value, place) => expect(value, "string", place);

/** @type {Lower} */
const textOrEmpty = (value, place) => text(value ?? "", place);

/** @type {Lower} */
const quantity = (value, place) =>
  typeof value === "number" || typeof value === "bigint" ? String(value) : text(value, place);

/** @type {(bits: number, convert: (whole: bigint) => unknown) => Lower} */
const integer = (bits, convert) => (value, place) => {
  const number = expect(value, "number", place);
  const whole = typeof number === "bigint" || Number.isInteger(number) ? BigInt(number) : undefined;
  if (whole === undefined || whole !== BigInt.asIntN(bits, whole)) {
    throw new Error(`${place} is not a whole number of ${bits} bits`);
  }
  return convert(whole);
};

/** @type {(lower: Lower) => Lower} */
const optional = (lower) => (value, place) =>
  value === undefined || value === null ? null : lower(value, place);

/** @type {(lower: Lower) => Lower} */
const list = (lower) => (value, place) =>
  Array.from(expect(value, "array", place), (item, index) => lower(item, `${place}[${index}]`));

/** @type {(lower: Lower) => Lower} */
const listOrEmpty = (lower) => (value, place) => list(lower)(value ?? [], place);

/** @type {(lower: Lower) => Lower} */
const pairs = (lower) => (value, place) =>
  Object.entries(expect(value ?? {}, "object", place)).map(([key, item]) => [
    key,
    lower(item, `${place}.${key}`),
  ]);

/** @type {(fields: Record<string, Lower>) => (value: unknown, place: string) => JsonObject} */
const record = (fields) => (value, place) => {
  const map = only(value, Object.keys(fields), place);
  return Object.fromEntries(
    Object.entries(fields).map(([key, lower]) => [key, lower(map[key], `${place}.${key}`)]),
  );
};

const expressions = listOrEmpty(record({ key: text, operator: text, values: listOrEmpty(text) }));

const toleration = record({
  key: textOrEmpty,
  operator: textOrEmpty,
  value: textOrEmpty,
  effect: textOrEmpty,
  tolerationSeconds: optional(integer(64, BigInt)),
});

const pods = {
  count: integer(32, Number),
  requirements: optional(
    record({
      resourceRequest: pairs(quantity),
      nodeSelector: pairs(text),
      nodeAffinity: optional(
        list(record({ matchExpressions: expressions, matchFields: expressions })),
      ),
      tolerations: listOrEmpty(toleration),
      namespace: optional(text),
      priorityClassName: optional(text),
    }),
  ),
};

export const target = record({ apiVersion: text, kind: text });

const dependency = record({
  apiVersion: text,
  kind: text,
  namespace: optional(text),
  name: optional(text),
  labelSelector: optional(record({ matchLabels: pairs(text), matchExpressions: expressions })),
});

/**
 * A selector stays in its owner's namespace, since Karmada would search them all.
 * @type {(value: unknown, place: string, owner: JsonObject) => unknown}
 */
export const dependencies = (value, place, owner) =>
  list((item, place) => {
    const given = expect(item, "object", place);
    const strays = given.labelSelector && !given.name && (given.namespace ?? "") === "";
    return dependency(strays ? { ...given, namespace: owner.metadata?.namespace } : given, place);
  })(value, place);

export const replicas = record(pods);

export const components = list((value, place) => {
  const { name, ...rest } = record({ name: text, ...pods })(value, place);
  return { name, replicas: rest };
});
