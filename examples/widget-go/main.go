// The Widget plugin in Go.
package main

import "wasmada.io/sdk/wasmada"

func main() {
	wasmada.Serve(wasmada.Kind{
		APIVersion: "example.io/v1",
		Kind:       "Widget",
		Aggregate: func(status *wasmada.Aggregation) error {
			return status.Sum("readyReplicas")
		},
		Retain: func(desired, observed wasmada.Value) error {
			return desired.CopyFrom(observed, "spec.paused")
		},
		Dependencies: dependencies,
	})
}

func dependencies(widget wasmada.Value) ([]wasmada.Dependency, error) {
	name, err := widget.At("spec.configMap").Text()
	if err != nil || name == "" {
		return nil, err
	}
	return []wasmada.Dependency{
		{APIVersion: "v1", Kind: "ConfigMap", Namespace: widget.Namespace(), Name: name},
	}, nil
}
