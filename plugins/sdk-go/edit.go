package wasmada

import (
	"maps"
	"slices"
	"strings"
)

// Edit decodes a value into a T, has a function change that, and applies only what changed.
// Fields that T lacks stay as they are, and so does the spelling of those left alone.
//
//	wasmada.Edit(object, func(deployment *appsv1.Deployment) error {
//		deployment.Spec.Replicas = &replicas
//		return nil
//	})
//
// A change is a difference in T's JSON, so make a field a pointer if its zero must be written.
// Items of a list are told apart by their "name" or "type", and otherwise by position. If that
// leaves a doubt about an item with fields that T lacks, Edit fails.
func Edit[T any](v Value, edit func(*T) error) error {
	var typed T
	if err := v.Decode(&typed); err != nil {
		return err
	}
	before, err := encode(&typed)
	if err != nil {
		return v.Errorf("cannot be edited: %w", err)
	}
	if err := edit(&typed); err != nil {
		return err
	}
	after, err := encode(&typed)
	if err != nil {
		return v.Errorf("cannot be set: %w", err)
	}
	return v.apply(&node{raw: before}, &node{raw: after})
}

// apply makes here the change from one view of this value to another.
func (v Value) apply(before, after *node) error {
	if before.raw == after.raw {
		return nil
	}
	own, err := v.find()
	switch {
	case err != nil:
		return err
	case after.kind() == null && v.node == nil && v.step == toKey:
		return v.Remove()
	case after.kind() == aMap && before.kind() == aMap && (own == nil || own.kind() == aMap):
		return v.applyToMap(own, before.asMap(), after.asMap())
	case own == nil || own.kind() != after.kind():
	case after.kind() == aMap:
		// The view left it out, since all that it knows of it was zero.
		return v.applyToMap(own, nil, after.asMap())
	case after.kind() == aList && before.kind() == aList && len(before.asList()) == len(own.asList()):
		return v.applyToList(own, before.asList(), after.asList())
	}
	return v.Set(Value{node: after})
}

func (v Value) applyToMap(own *node, before, after map[string]*node) error {
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(keys)
	orNull := func(found *node) *node {
		if found == nil {
			return &node{raw: null}
		}
		return found
	}
	for _, key := range slices.Compact(keys) {
		place := v.Key(key)
		// encoding/json fills a field from a key in any letter case.
		if own != nil && own.asMap()[key] == nil && before[key] != nil {
			for other := range own.fields {
				if strings.EqualFold(key, other) && before[other] == nil {
					place = v.Key(other)
				}
			}
		}
		if err := place.apply(orNull(before[key]), orNull(after[key])); err != nil {
			return err
		}
	}
	return nil
}

func (v Value) applyToList(own *node, before, after []*node) error {
	origins, doubtful := pair(before, after)
	for _, index := range doubtful {
		if hasMore(own.items[index], before[index]) {
			return v.Item(index).Errorf("has fields that the Go type lacks, and it is unclear which item it has become; " +
				"give the items' type their name and leave that alone, or edit the list by path")
		}
	}
	items := slices.Clone(after)
	for index, origin := range origins {
		if origin >= 0 {
			if err := v.Item(origin).apply(before[origin], after[index]); err != nil {
				return err
			}
			items[index] = own.items[origin]
		}
	}
	*own = node{raw: "[]", items: items}
	v.doc.edited = true
	return nil
}

// pair gives for each item after a change its index before, or -1 if it is new. It also gives the
// indices before of which that may not be true.
func pair(before, after []*node) (origins, doubtful []int) {
	old, now := identities(before, after)
	inPlace := old == nil && len(before) == len(after)
	if old == nil {
		old, now = texts(before), texts(after)
	}
	unused := map[string][]int{}
	for index, identity := range old {
		unused[identity] = append(unused[identity], index)
	}
	kept := map[string]bool{}
	for _, identity := range now {
		origin := -1
		if left := unused[identity]; len(left) > 0 {
			origin, unused[identity], kept[identity] = left[0], left[1:], true
		}
		origins = append(origins, origin)
	}
	anyNew := slices.Contains(origins, -1)

	if inPlace {
		for index := range origins {
			// The same items in another order were either moved, or given each other's values.
			if origins[index] = index; !anyNew && old[index] != now[index] {
				doubtful = append(doubtful, index)
			}
		}
		return origins, doubtful
	}
	for index, identity := range old {
		// One that is gone may have become a new one, or be the twin that stayed.
		if left := unused[identity]; len(left) > 0 && (kept[identity] || anyNew) {
			doubtful = append(doubtful, index)
		}
	}
	return origins, doubtful
}

// identities gives the value of the key that tells the items of both lists apart, if one does.
func identities(before, after []*node) (old, now []string) {
	for _, key := range []string{"name", "type"} {
		old, oldFits := distinct(before, key)
		if now, fits := distinct(after, key); fits && oldFits {
			return old, now
		}
	}
	return nil, nil
}

func distinct(items []*node, key string) ([]string, bool) {
	values, seen := []string{}, map[string]bool{`""`: true, null: true}
	for _, item := range items {
		if item.kind() != aMap || item.asMap()[key] == nil || seen[item.fields[key].raw] {
			return nil, false
		}
		seen[item.fields[key].raw] = true
		values = append(values, item.fields[key].raw)
	}
	return values, true
}

func texts(items []*node) []string {
	all := make([]string, len(items))
	for index, item := range items {
		all[index] = item.raw
	}
	return all
}

// hasMore tells whether a value has more than its view, besides zeros.
func hasMore(own, view *node) bool {
	switch {
	case view == nil || view.kind() == null:
		return !slices.Contains([]string{null, "false", "0", `""`, "[]", "{}"}, own.text())
	case own.kind() == aMap && view.kind() == aMap:
		for key, value := range own.asMap() {
			if hasMore(value, view.asMap()[key]) {
				return true
			}
		}
	case own.kind() == aList && view.kind() == aList:
		for index, item := range own.asList() {
			if index >= len(view.asList()) || hasMore(item, view.items[index]) {
				return true
			}
		}
	}
	return false
}
