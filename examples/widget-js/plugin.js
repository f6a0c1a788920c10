// The Widget plugin in JavaScript.
import { copy, read, serve, total } from "wasmada";

serve({
  apiVersion: "example.io/v1",
  kind: "Widget",

  aggregate(status, members) {
    status.readyReplicas = total(members, "readyReplicas");
  },

  retain(desired, observed) {
    copy(desired, observed, "spec.paused");
  },

  dependencies(widget) {
    const name = read(widget, "spec.configMap", "string");
    const namespace = read(widget, "metadata.namespace", "string") || "default";
    return name ? [{ apiVersion: "v1", kind: "ConfigMap", namespace, name }] : [];
  },
});
