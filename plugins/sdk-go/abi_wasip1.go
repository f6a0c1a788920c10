package wasmada

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// The component model's canonical ABI, for the types of interpreter.wit. In memory each of them
// is a run of 32-bit words, so a record is its fields joined.
type words = []uint32

// The collector cannot see an address in a word, so what one leads to is kept here.
var pinned []unsafe.Pointer

func address(pointer unsafe.Pointer) uint32 {
	pinned = append(pinned, pointer)
	return uint32(uintptr(pointer))
}

// What crosses the boundary goes here while it fits. That dirties few pages and wakes no collector.
var (
	arena     [32 << 10]uint64
	arenaUsed uint32
)

// allocate is how the host gets room for its arguments. It never asks to resize.
//
//go:wasmexport cabi_realloc
func allocate(_, _, _, size uint32) uint32 {
	length := size/8 + 1
	if length > uint32(len(arena))-arenaUsed {
		return address(unsafe.Pointer(&make([]uint64, length)[0]))
	}
	arenaUsed += length
	return uint32(uintptr(unsafe.Pointer(&arena[arenaUsed-length])))
}

func view[T any](at, count uint32) []T {
	return unsafe.Slice((*T)(unsafe.Add(nil, at)), count)
}

func store(record words) uint32 {
	at := allocate(0, 0, 0, uint32(4*len(record)))
	copy(view[uint32](at, uint32(len(record))), record)
	return at
}

func loadString(record words) string {
	return unsafe.String((*byte)(unsafe.Add(nil, record[0])), record[1])
}

func loadMembers(at, count uint32) []Member {
	members := make([]Member, count)
	for index, record := range view[[10]uint32](at, count) {
		// A flag is one byte. The rest of its word is padding.
		cluster, status := loadString(record[0:]), null
		if byte(record[2]) == 1 {
			status = loadString(record[3:])
		}
		members[index] = Member{
			Cluster:        cluster,
			Status:         document(cluster, "", status),
			Applied:        byte(record[5]) == 1,
			AppliedMessage: loadString(record[6:]),
			Health:         loadString(record[8:]),
		}
	}
	return members
}

func bytesOf(data string) words {
	return words{address(unsafe.Pointer(unsafe.StringData(data))), uint32(len(data))}
}

func str(text string) words {
	// This check is many times quicker than the one that comes with the repair.
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return bytesOf(text)
}

func flag(set bool) words {
	if set {
		return words{1}
	}
	return words{0}
}

func option(present bool, value words) words {
	return append(flag(present), value...)
}

func optionalString(text string) words {
	return option(text != "", str(text))
}

func list[T any](items []T, lower func(T) words) words {
	var all words
	for _, item := range items {
		all = append(all, lower(item)...)
	}
	return words{store(all), uint32(len(items))}
}

func pairs[T ~string](entries map[string]T) words {
	return list(slices.Sorted(maps.Keys(entries)), func(key string) words {
		return slices.Concat(str(key), str(string(entries[key])))
	})
}

func (k Kind) lower() words {
	var targets []Kind
	if k.APIVersion != "" || k.Kind != "" {
		targets = append(targets, k)
	}
	var hooks []byte
	for hook, set := range []bool{
		k.Aggregate != nil, k.Retain != nil, k.Dependencies != nil, k.Health != nil,
		k.Status != nil, k.Replicas != nil, k.Components != nil, k.Revise != nil,
	} {
		if set {
			hooks = append(hooks, byte(hook))
		}
	}
	target := func(k Kind) words { return slices.Concat(str(k.APIVersion), str(k.Kind)) }
	return slices.Concat(list(targets, target), bytesOf(string(hooks)))
}

func (d Dependency) lower() words {
	selector := make(words, 5)
	if s := d.LabelSelector; s != nil {
		selector = slices.Concat(flag(true), pairs(s.MatchLabels), list(s.MatchExpressions, Expression.lower))
	}
	return slices.Concat(str(d.APIVersion), str(d.Kind), optionalString(d.Namespace), optionalString(d.Name), selector)
}

func (e Expression) lower() words {
	return slices.Concat(str(e.Key), str(e.Operator), list(e.Values, str))
}

func (t NodeSelectorTerm) lower() words {
	return slices.Concat(list(t.MatchExpressions, Expression.lower), list(t.MatchFields, Expression.lower))
}

func (t Toleration) lower() words {
	seconds := make(words, 4)
	if s := t.TolerationSeconds; s != nil {
		seconds = words{1, 0, uint32(*s), uint32(*s >> 32)}
	}
	return slices.Concat(str(t.Key), str(t.Operator), str(t.Value), str(t.Effect), seconds)
}

func (r Replicas) lower() words {
	needs := r.Requirements
	if needs == nil {
		return append(words{uint32(r.Count)}, make(words, 16)...)
	}
	return slices.Concat(
		words{uint32(r.Count)},
		flag(true),
		pairs(needs.ResourceRequest),
		pairs(needs.NodeSelector),
		option(needs.NodeAffinity != nil, list(needs.NodeAffinity, NodeSelectorTerm.lower)),
		list(needs.Tolerations, Toleration.lower),
		optionalString(needs.Namespace),
		optionalString(needs.PriorityClassName),
	)
}

func (c Component) lower() words {
	return slices.Concat(str(c.Name), Replicas{c.Count, c.Requirements}.lower())
}
