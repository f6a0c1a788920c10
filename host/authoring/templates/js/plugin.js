import { read, serve, total } from "wasmada";

// The other hooks are retain, dependencies, status, replicas, components and revise.
/** @satisfies {import("wasmada").Kind} */
export const kind = {
  apiVersion: "{{apiVersion}}",
  kind: "{{kind}}",

  // Folds the members' statuses into the template's.
  aggregate(status, members) {
    status.readyReplicas = total(members, "readyReplicas");
  },

  // Judges a member's copy.
  health(object) {
    const wanted = read(object, "spec.replicas", "number") ?? 0;
    const ready = read(object, "status.readyReplicas", "number") ?? 0;
    return ready >= wanted;
  },
};

serve(kind);
