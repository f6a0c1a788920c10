package wasmada

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

type item struct {
	Name string `json:"name,omitempty"`
	Port int    `json:"port,omitempty"`
}

type partial struct {
	Replicas *int32            `json:"replicas,omitempty"`
	Paused   bool              `json:"paused"`
	Labels   map[string]string `json:"labels,omitempty"`
	Items    []item            `json:"items,omitempty"`
	Inner    struct{ Size int }
}

func TestAnEditAppliesOnlyWhatChanged(t *testing.T) {
	zero := int32(0)
	for _, row := range []struct {
		name, before string
		edit         func(*partial)
		after        string
	}{
		{"fields that the type lacks stay, and its zeros are not written", `{"big":9007199254740993,"empty":{}}`,
			func(v *partial) { v.Replicas = &zero }, `{"big":9007199254740993,"empty":{},"replicas":0}`},
		{"a cleared field goes", `{"replicas":3,"other":null}`,
			func(v *partial) { v.Replicas = nil }, `{"other":null}`},
		{"a map changes by key", `{"labels":{"a":"1","b":"2"}}`,
			func(v *partial) { delete(v.Labels, "a"); v.Labels["c.d/e"] = "3" }, `{"labels":{"b":"2","c.d/e":"3"}}`},
		{"a key keeps its letter case", `{"inner":{"size":1,"more":true}}`,
			func(v *partial) { v.Inner.Size = 2 }, `{"inner":{"size":2,"more":true}}`},
		{"named items take their other fields along", `{"items":[{"name":"a","x":1},{"name":"b","x":2},{"name":"c","x":3}]}`,
			func(v *partial) { v.Items = []item{{"c", 80}, {"a", 0}} }, `{"items":[{"name":"c","port":80,"x":3},{"name":"a","x":1}]}`},
		{"an item is added", `{"items":[{"port":1,"x":1}]}`,
			func(v *partial) { v.Items = slices.Insert(v.Items, 0, item{Port: 2}) }, `{"items":[{"port":2},{"port":1,"x":1}]}`},
		{"a nameless item changes in place", `{"items":[{"port":1,"x":1},{"port":2,"x":2}]}`,
			func(v *partial) { v.Items[1].Port = 3 }, `{"items":[{"port":1,"x":1},{"port":3,"x":2}]}`},
	} {
		object, _ := Parse(row.before)
		expected, _ := Parse(row.after)
		var got, want any
		err := Edit(object, func(v *partial) error { row.edit(v); return nil })
		_, _ = object.Decode(&got), expected.Decode(&want)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", row.name, object, err)
		}
	}
}

func TestAnEditThatChangesNothingLeavesTheText(t *testing.T) {
	const text = `{ "z": 1.0, "items": [{"port": 1}] }`
	object, _ := Parse(text)
	if err := Edit(object, func(*partial) error { return nil }); err != nil || object.String() != text || object.doc.edited {
		t.Errorf("got %v, %v", object, err)
	}
}

func TestAnEditFailsRatherThanGuessWhoseFieldsAreWhose(t *testing.T) {
	for before, edit := range map[string]func(*partial){
		`{"items":[{"name":"a","x":1}]}`:                func(v *partial) { v.Items[0].Name = "b" },
		`{"items":[{"port":1,"x":1},{"port":2,"x":2}]}`: func(v *partial) { slices.Reverse(v.Items) },
		`{"items":[{"port":1,"x":1},{"port":1,"x":2}]}`: func(v *partial) { v.Items = v.Items[1:] },
	} {
		object, _ := Parse(before)
		err := Edit(object, func(v *partial) error { edit(v); return nil })
		if err == nil || !strings.Contains(err.Error(), "has fields that the Go type lacks") {
			t.Errorf("%s: got %v, %v", before, object, err)
		}
	}
}
