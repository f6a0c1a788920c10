package wasmada

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
	// A place is an object's top or one of Items, which is a node, or else a step below a place.
	node   *node
	parent *Value
	step   step
	key    string
	index  int
}

type step uint8

const (
	toKey step = iota
	toItem
	// The path has brackets with something other than an index.
	astray
)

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

// At is the place at a path below this one, such as "spec.replicas" or "spec.groups[0].name".
// For a key with dots or brackets of its own, use [Value.Key].
func (v Value) At(path string) Value {
	for part := range strings.SplitSeq(path, ".") {
		key, brackets, more := strings.Cut(part, "[")
		if key != "" || !more {
			v = v.Key(key)
		}
		for more {
			var inside string
			inside, brackets, more = strings.Cut(brackets, "[")
			digits, closed := strings.CutSuffix(inside, "]")
			index, err := strconv.ParseUint(digits, 10, 31)
			if parent := v; !closed || err != nil {
				return Value{doc: v.doc, parent: &parent, step: astray, key: path}
			}
			v = v.Item(int(index))
		}
	}
	return v
}

// Item is the place at an index in this list. It can be set only if the list has such an item.
func (v Value) Item(index int) Value {
	return Value{doc: v.doc, parent: &v, step: toItem, index: index}
}

// Key is the place at one key below this one. Dots in the key are part of it.
func (v Value) Key(key string) Value {
	return Value{doc: v.doc, parent: &v, key: key}
}

// Set puts here a Value, or anything that encoding/json can encode. It makes the maps on the way.
// It replaces all that was here, so to change an object by way of a struct, use [Edit].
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

// Remove takes this key out of its map, or the item at this index out of its list, if it is there.
func (v Value) Remove() error {
	if v.node != nil || v.parent == nil {
		return v.Errorf("is not a key of a map, so it cannot be removed")
	}
	found, err := v.find()
	parent, _ := v.parent.find()
	switch {
	case err != nil || parent == nil:
		return err
	case v.step == toKey:
		delete(parent.asMap(), v.key)
	case found != nil:
		parent.items = slices.Delete(parent.items, v.index, v.index+1)
	}
	v.doc.edited = true
	return nil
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

// String gives the same text, which is how a Value prints. Never log an object: it may be a Secret.
func (v Value) String() string {
	text, _ := encode(v)
	return text
}

// GoString is [Value.String], for the verb %#v.
func (v Value) GoString() string {
	return v.String()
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
	case v.step == astray:
		return v.parent.path()
	case v.step == toItem:
		return v.parent.path() + "[" + strconv.Itoa(v.index) + "]"
	case strings.ContainsAny(v.key, "./ ["):
		return v.parent.path() + "[" + quote(v.key) + "]"
	}
	return v.parent.path() + "." + v.key
}

// find gives what is here, or nil.
func (v Value) find() (*node, error) {
	found := v.node
	switch {
	case found != nil || v.parent == nil:
	case v.step == astray:
		return nil, fmt.Errorf("the path %q has brackets that hold no index; write an item as list[0], and an odd key with Key", v.key)
	case v.step == toItem:
		parent, err := v.parent.typed(aList)
		if parent == nil || v.index < 0 || v.index >= len(parent.asList()) {
			return nil, err
		}
		found = parent.items[v.index]
	default:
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
	if v.step != toKey {
		if _, err := v.find(); err != nil {
			return nil, err
		}
		list, _ := v.parent.find()
		if list == nil || v.index < 0 || v.index >= len(list.items) {
			return nil, v.parent.Errorf("has no item %d", v.index)
		}
		return list.items[v.index], nil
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
	if whole, ok := value.(int64); ok {
		return strconv.FormatInt(whole, 10), nil
	}
	text, err := json.Marshal(value)
	return string(text), err
}
