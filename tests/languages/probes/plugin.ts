import { configure, copy, type JsonObject, type Replicas, read, serve, total } from "wasmada";

console.log("starting");

const pods = (spec: JsonObject): Replicas => ({ count: spec.replicas, requirements: spec.needs });

configure((config) => {
  const greeting = read(config, "greeting", "string");
  serve({
    apiVersion: "example.io/v1",
    kind: "Other",
    health: config.undefine ? undefined : () => true,
  });
  serve({
    apiVersion: "example.io/v1",
    kind: "Probe",
    aggregate(status, members) {
      for (const { cluster, applied, appliedMessage, health } of members) {
        status.seen = { ...status.seen, [cluster]: { applied, why: appliedMessage, health } };
      }
      status.ready = total(members, "ready");
    },
    retain(desired, observed) {
      if (desired.spec.do === "replace") return { ...desired };
      if (desired.spec.do === "nan") desired.spec.count += 1;
      delete desired.spec.drop;
      copy(desired, observed, "spec.deep.id");
    },
    dependencies: (probe) => [
      { apiVersion: "example.io/v1", kind: "Class", name: "gold" },
      {
        apiVersion: "v1",
        kind: "Secret",
        labelSelector: probe.spec.selector,
      },
    ],
    health(probe) {
      if (probe.spec.do === "fail") throw new Error("the größe is wrong");
      if (probe.spec.do === "crash") throw new RangeError("out of cheese");
      if (probe.spec.do === "print") console.log("printed by a hook");
      if (probe.spec.do === "forget") return probe.spec.nothing;
      return read(probe, "status.ready", "boolean") ?? false;
    },
    status: (probe) => ({ greeting, next: BigInt(probe.spec.id) + 1n, note: probe.spec.note }),
    replicas: (probe) => pods(probe.spec),
    components: (probe) =>
      probe.spec.parts.map((part: JsonObject) => ({ name: part.name, ...pods(part) })),
    revise(probe, count) {
      probe.spec.replicas = count;
    },
  });
});
