package wasmada

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Value is an object, or a place in one, which may hold nothing. As in Kubernetes, null is
// nothing.
//
// Each reader gives the zero value for nothing, and fails on a value of another type, here or
// on the way here. Its error names the path and the type but never the value, which could be
// a secret. What a hook does not change stays exactly as it was.
type Value struct {
	doc *origin
	// A place is an object's top or a list's item, which is a node, or else a key below a place.
	node   *node
	parent *Value
	key    string
	index  int
}

type origin struct {
	// The owner and the path with which errors begin.
	owner, path string
	edited      bool
}

func document(owner, path, text string) Value {
	return Value{doc: &origin{owner: owner, path: path}, node: &node{raw: strings.TrimSpace(text)}}
}

// Parse reads JSON, so that a test can hand it to a hook.
func Parse(text string) (Value, error) {
	if !json.Valid([]byte(text)) {
		return Value{}, errors.New("the text is not JSON")
	}
	return document("", "", text), nil
}

// At is the place at a path below this one, such as "spec.replicas".
func (v Value) At(path string) Value {
	for key := range strings.SplitSeq(path, ".") {
		v = v.Key(key)
	}
	return v
}

// Key is the place at one key below this one. Dots in the key are part of it.
func (v Value) Key(key string) Value {
	return Value{doc: v.doc, parent: &v, key: key}
}

// Set puts here a Value, or anything that encoding/json can encode. It makes the maps on the way.
func (v Value) Set(value any) error {
	text, err := encode(value)
	if err != nil {
		return v.Errorf("cannot be set: %w", err)
	}
	target, err := v.reach()
	if err != nil {
		return err
	}
	*target = node{raw: text}
	v.doc.edited = true
	return nil
}

// Remove takes this key out of its map, if it is there.
func (v Value) Remove() error {
	if v.node != nil || v.parent == nil {
		return v.Errorf("is not a key of a map, so it cannot be removed")
	}
	parent, err := v.parent.typed(aMap)
	if parent != nil {
		delete(parent.asMap(), v.key)
		v.doc.edited = true
	}
	return err
}

// CopyFrom takes the value at each path from another object, where that has one.
func (v Value) CopyFrom(other Value, paths ...string) error {
	for _, path := range paths {
		source := other.At(path)
		found, err := source.find()
		if found != nil {
			err = v.At(path).Set(source)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MarshalJSON gives the value's text, or null.
func (v Value) MarshalJSON() ([]byte, error) {
	text, err := encode(v)
	return []byte(text), err
}

// Errorf makes an error that begins with this place's path: field.Errorf("must be even").
func (v Value) Errorf(format string, args ...any) error {
	place := strings.TrimPrefix(v.path(), ".")
	if place == "" {
		place = "the value"
	}
	if v.doc != nil && v.doc.owner != "" {
		place = v.doc.owner + ": " + place
	}
	return fmt.Errorf("%s %w", place, fmt.Errorf(format, args...))
}

func (v Value) path() string {
	switch {
	case v.doc == nil && v.parent == nil:
		return ""
	case v.parent == nil:
		return v.doc.path
	case v.node != nil:
		return v.parent.path() + "[" + strconv.Itoa(v.index) + "]"
	case strings.ContainsAny(v.key, "./ "):
		return v.parent.path() + "[" + quote(v.key) + "]"
	}
	return v.parent.path() + "." + v.key
}

// find gives what is here, or nil.
func (v Value) find() (*node, error) {
	found := v.node
	if found == nil && v.parent != nil {
		parent, err := v.parent.typed(aMap)
		if parent == nil {
			return nil, err
		}
		found = parent.asMap()[v.key]
	}
	if found == nil || found.kind() == null {
		return nil, nil
	}
	return found, nil
}

func (v Value) typed(wanted string) (*node, error) {
	found, err := v.find()
	if found != nil && found.kind() != wanted {
		return nil, v.Errorf("is %s, not %s", found.kind(), wanted)
	}
	return found, err
}

// reach gives the node of this place, which it makes if need be.
func (v Value) reach() (*node, error) {
	if v.node != nil {
		return v.node, nil
	}
	if v.parent == nil {
		return nil, errors.New("the zero Value cannot be set")
	}
	parent, err := v.parent.reach()
	if err != nil {
		return nil, err
	}
	if parent.kind() == null {
		*parent = node{raw: "{}"}
	} else if parent.kind() != aMap {
		return nil, v.parent.Errorf("is %s, not %s", parent.kind(), aMap)
	}
	fields := parent.asMap()
	if fields[v.key] == nil {
		fields[v.key] = &node{raw: null}
	}
	return fields[v.key], nil
}

func encode(value any) (string, error) {
	if place, ok := value.(Value); ok {
		found, err := place.find()
		if found == nil {
			return null, err
		}
		return found.text(), nil
	}
	text, err := json.Marshal(value)
	return string(text), err
}
