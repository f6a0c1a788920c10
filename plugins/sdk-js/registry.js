/** @import { JsonObject, Kind } from "./types.d.ts" */

/** What the plugin has declared. */
export const registry = {
  /** @type {Kind[]} */
  kinds: [],
  /** @type {(config: JsonObject) => void | Promise<void>} */
  configure(config) {
    const [key] = Object.keys(config);
    if (key !== undefined) {
      throw new Error(`this plugin takes no config, but was given ${JSON.stringify(key)}`);
    }
  },
};
