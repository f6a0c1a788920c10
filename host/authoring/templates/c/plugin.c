#include "wasmada.h"

// Folds the members' statuses into the template's.
static void aggregate(wm_aggregation *status) { wm_sum(status, "readyReplicas"); }

// Judges a member's copy.
static bool health(wm_json object) {
    int64_t wanted = wm_int(wm_at(object, "spec.replicas"));
    int64_t ready = wm_int(wm_at(object, "status.readyReplicas"));
    return ready >= wanted;
}

void wm_configure(wm_json config) {
    wm_refuse_config(config);
    // The other hooks are retain, dependencies, status, replicas, components and revise.
    wm_serve((wm_kind){
        .api_version = "{{apiVersion}}",
        .kind = "{{kind}}",
        .aggregate = aggregate,
        .health = health,
    });
}
