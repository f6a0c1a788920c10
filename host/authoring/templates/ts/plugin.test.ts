import assert from "node:assert/strict";
import { test } from "node:test";
import { kind } from "./plugin.ts";

test("the members' ready replicas are summed", () => {
  const status = {};
  kind.aggregate(status, [
    { cluster: "east", status: { readyReplicas: 2 } },
    { cluster: "west", status: { readyReplicas: 3 } },
  ]);
  assert.deepEqual(status, { readyReplicas: 5 });
});
