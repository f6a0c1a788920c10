// The Widget plugin in C.

#include "wasmada.h"

static void aggregate(wm_aggregation *status) { wm_sum(status, "readyReplicas"); }

static void retain(wm_json *desired, wm_json observed) {
    wm_copy(desired, observed, "spec.paused");
}

static void dependencies(wm_json widget) {
    const char *name = wm_string(wm_at(widget, "spec.configMap"));
    if (*name) {
        wm_add_dependency((wm_dependency){
            .api_version = "v1",
            .kind = "ConfigMap",
            .namespace_name = wm_namespace(widget),
            .name = name,
        });
    }
}

void wm_configure(wm_json config) {
    wm_refuse_config(config);
    wm_serve((wm_kind){
        .api_version = "example.io/v1",
        .kind = "Widget",
        .aggregate = aggregate,
        .retain = retain,
        .dependencies = dependencies,
    });
}
