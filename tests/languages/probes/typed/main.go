package main

import (
	appsv1 "k8s.io/api/apps/v1"
	"wasmada.io/sdk/wasmada"
)

func main() {
	wasmada.Serve(wasmada.Kind{
		APIVersion: "example.io/v1",
		Kind:       "Gadget",
		Revise: func(object wasmada.Value, replicas int32) error {
			return wasmada.Edit(object, func(deployment *appsv1.Deployment) error {
				deployment.Spec.Replicas = &replicas
				return nil
			})
		},
		Dependencies: func(object wasmada.Value) ([]wasmada.Dependency, error) {
			var deployment appsv1.Deployment
			if err := object.Decode(&deployment); err != nil {
				return nil, err
			}
			return wasmada.PodDependencies(object, deployment.Spec.Template)
		},
	})
}
