// A Wasmada plugin for {{apiVersion}} {{kind}}.
package main

import "wasmada.io/sdk/wasmada"

func main() {
	// The other hooks are Retain, Dependencies, Status, Replicas, Components and Revise.
	wasmada.Serve(wasmada.Kind{
		APIVersion: "{{apiVersion}}",
		Kind:       "{{kind}}",
		Aggregate:  aggregate,
		Health:     health,
	})
}

// aggregate folds the members' statuses into the template's.
func aggregate(status *wasmada.Aggregation) error {
	return status.Sum("readyReplicas")
}

// health judges a member's copy.
func health(object wasmada.Value) (bool, error) {
	var fields struct {
		Spec struct {
			Replicas int64 `json:"replicas"`
		} `json:"spec"`
		Status struct {
			ReadyReplicas int64 `json:"readyReplicas"`
		} `json:"status"`
	}
	err := object.Decode(&fields)
	return fields.Status.ReadyReplicas >= fields.Spec.Replicas, err
}
