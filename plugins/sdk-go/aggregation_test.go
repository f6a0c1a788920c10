package wasmada

import "testing"

func TestAnAggregationStartsFromTheTemplatesOwnStatus(t *testing.T) {
	for template, status := range map[string]string{
		`{"a":1,"status":{"n":1}}`:                      `{"n":1}`,
		`{"a":1,"status":{"b":2,"status":{"n":1}}}`:     `{"b":2,"status":{"n":1}}`,
		`{"a":1,"spec":{"b":2,"status":{"n":1}}}`:       `{}`,
		`{"status":{"n":2},"z":{"b":2,"status":{}}}`:    `{"n":2}`,
		`{"a":1,"status":{"n":1},"z":",\"status\":{}"}`: `{"n":1}`,
	} {
		object, _ := Parse(template)
		if got := NewAggregation(object, nil).String(); got != status {
			t.Errorf("%s: got %s", template, got)
		}
	}
}
