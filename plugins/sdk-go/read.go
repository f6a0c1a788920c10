package wasmada

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Exists tells whether there is a value.
func (v Value) Exists() bool {
	found, _ := v.find()
	return found != nil
}

// Text reads a string.
func (v Value) Text() (string, error) {
	found, err := v.typed(aString)
	if found == nil {
		return "", err
	}
	return unquote(found.raw), nil
}

// Bool reads a boolean.
func (v Value) Bool() (bool, error) {
	found, err := v.typed(aBoolean)
	return found != nil && found.raw == "true", err
}

// Int reads a whole number.
func (v Value) Int() (int64, error) {
	found, err := v.typed(aNumber)
	if found == nil {
		return 0, err
	}
	if whole, err := strconv.ParseInt(found.raw, 10, 64); err == nil {
		return whole, nil
	}
	// It may be written as 2.0 or 1e3.
	number, err := v.Float()
	if err != nil || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return 0, v.Errorf("is not a whole number of 64 bits")
	}
	return int64(number), nil
}

// Count reads a number of replicas. Nothing is an error here: to guess would scale the workload.
func (v Value) Count() (int32, error) {
	count, err := v.Int()
	switch {
	case err != nil:
		return 0, err
	case !v.Exists():
		return 0, v.Errorf("is missing")
	case count < 0 || count > math.MaxInt32:
		return 0, v.Errorf("is not a count from 0 to 2147483647")
	}
	return int32(count), nil
}

// Float reads any number.
func (v Value) Float() (float64, error) {
	found, err := v.typed(aNumber)
	if found == nil {
		return 0, err
	}
	number, err := strconv.ParseFloat(found.raw, 64)
	if err != nil {
		return 0, v.Errorf("is too large")
	}
	return number, nil
}

// Quantity reads an amount, which is written as a string or as a number.
func (v Value) Quantity() (quantity Quantity, err error) {
	err = v.Decode(&quantity)
	return quantity, err
}

// Items gives the places in a list.
func (v Value) Items() ([]Value, error) {
	found, err := v.typed(aList)
	if found == nil {
		return nil, err
	}
	items := make([]Value, len(found.asList()))
	for index, item := range found.items {
		items[index] = Value{doc: v.doc, node: item, parent: &v, step: toItem, index: index}
	}
	return items, nil
}

// Keys gives the keys of a map, sorted.
func (v Value) Keys() ([]string, error) {
	found, err := v.typed(aMap)
	if found == nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(found.asMap())), nil
}

// Namespace gives an object's namespace, which is "default" if it names none.
func (v Value) Namespace() string {
	if namespace, _ := v.At("metadata.namespace").Text(); namespace != "" {
		return namespace
	}
	return "default"
}

// Decode fills a struct, map or slice as encoding/json does, and leaves it alone for nothing.
// A number that goes into an interface is a [json.Number], so that it is not rounded.
// To change what was decoded, use [Edit].
func (v Value) Decode(into any) error {
	found, err := v.find()
	if found == nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(found.text()))
	decoder.UseNumber()
	err = decoder.Decode(into)
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) {
		if mistyped.Field != "" {
			for key := range strings.SplitSeq(mistyped.Field, ".") {
				v = v.Key(key)
			}
		}
		// After the type's name, the library may quote the value.
		kind, _, _ := strings.Cut(mistyped.Value, " ")
		return v.Errorf("has a JSON %s that does not fit Go's %s", kind, mistyped.Type)
	}
	if err != nil {
		return v.Errorf("cannot be decoded: %w", err)
	}
	return nil
}
