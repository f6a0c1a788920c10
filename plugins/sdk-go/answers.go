package wasmada

import "encoding/json"

// These types have the fields and JSON names of Kubernetes' own, so [Value.Decode] fills them.

// Dependency names objects that must be present wherever their owner is.
// It needs a Name or a LabelSelector. A Name needs a Namespace unless the kind is cluster-scoped,
// and a LabelSelector without one selects in the owner's.
type Dependency struct {
	APIVersion    string         `json:"apiVersion"`
	Kind          string         `json:"kind"`
	Namespace     string         `json:"namespace"`
	Name          string         `json:"name"`
	LabelSelector *LabelSelector `json:"labelSelector"`
}

// defaulted keeps a selector in its owner's namespace, since Karmada would search them all.
func (d Dependency) defaulted(owner Value) Dependency {
	if d.LabelSelector != nil && d.Name == "" && d.Namespace == "" {
		d.Namespace, _ = owner.At("metadata.namespace").Text()
	}
	return d
}

// LabelSelector selects objects by their labels. An empty one selects everything.
type LabelSelector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []Expression      `json:"matchExpressions"`
}

// Expression is one expression of a label selector or a node selector.
type Expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

// Replicas is a number of like pods.
type Replicas struct {
	Count        int32
	Requirements *Requirements
}

// Component is one of the sets of pods that make up a workload.
type Component struct {
	Name         string
	Count        int32
	Requirements *Requirements
}

// Requirements is what one replica needs of a cluster.
type Requirements struct {
	ResourceRequest map[string]Quantity `json:"resourceRequest"`
	NodeSelector    map[string]string   `json:"nodeSelector"`
	// NodeAffinity is the required node affinity: unless it is nil, any one term must hold.
	NodeAffinity      []NodeSelectorTerm `json:"nodeAffinity"`
	Tolerations       []Toleration       `json:"tolerations"`
	Namespace         string             `json:"namespace"`
	PriorityClassName string             `json:"priorityClassName"`
}

// NodeSelectorTerm is one way to satisfy a node affinity: all of its expressions hold.
type NodeSelectorTerm struct {
	MatchExpressions []Expression `json:"matchExpressions"`
	MatchFields      []Expression `json:"matchFields"`
}

// Toleration is a pod's toleration.
type Toleration struct {
	Key               string `json:"key"`
	Operator          string `json:"operator"`
	Value             string `json:"value"`
	Effect            string `json:"effect"`
	TolerationSeconds *int64 `json:"tolerationSeconds"`
}

// Quantity is an amount such as "500m" or "2Gi". The host checks it.
type Quantity string

// UnmarshalJSON reads a quantity that is written as a string or as a number.
func (q *Quantity) UnmarshalJSON(text []byte) error {
	var number json.Number
	if json.Unmarshal(text, &number) == nil {
		*q = Quantity(number)
		return nil
	}
	return json.Unmarshal(text, (*string)(q))
}
