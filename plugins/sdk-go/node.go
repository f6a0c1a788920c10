package wasmada

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// node is well-formed JSON that is parsed one level at a time, where a hook reads it. The rest
// is copied out as it came, which keeps it exact, and keeps a large object cheap.
type node struct {
	raw string
	// Once one of these is set, it is the truth, and raw tells only the type.
	fields map[string]*node
	items  []*node
}

const (
	aMap     = "a map"
	aList    = "a list"
	aString  = "a string"
	aBoolean = "a boolean"
	aNumber  = "a number"
	null     = "null"
)

func (n *node) kind() string {
	switch n.raw[0] {
	case '{':
		return aMap
	case '[':
		return aList
	case '"':
		return aString
	case 't', 'f':
		return aBoolean
	case 'n':
		return null
	}
	return aNumber
}

func (n *node) asMap() map[string]*node {
	if n.fields == nil {
		texts := make([]string, 0, 32)
		for text, rest := cut(n.raw[1:]); text != ""; text, rest = cut(rest) {
			texts = append(texts, text)
		}
		values := make([]node, len(texts)/2)
		n.fields = make(map[string]*node, len(values))
		for index := range values {
			values[index].raw = texts[2*index+1]
			n.fields[unquote(texts[2*index])] = &values[index]
		}
	}
	return n.fields
}

// lastMap gives the map under a key without passing over the rest, if that key is this map's last.
func (n *node) lastMap(key string) (string, bool) {
	if n == nil || n.fields != nil || n.items != nil {
		return "", false
	}
	opening := `,"` + key + `":`
	at := strings.LastIndex(n.raw, opening+"{")
	if at < 0 {
		return "", false
	}
	value, rest := cut(n.raw[at+len(opening):])
	return value, rest == "}"
}

func (n *node) asList() []*node {
	if n.items == nil {
		for item, rest := cut(n.raw[1:]); item != ""; item, rest = cut(rest) {
			n.items = append(n.items, &node{raw: item})
		}
	}
	return n.items
}

func (n *node) text() string {
	if n.fields == nil && n.items == nil {
		return n.raw
	}
	var out strings.Builder
	out.Grow(len(n.raw) + 256)
	n.write(&out)
	return out.String()
}

func (n *node) write(out *strings.Builder) {
	separator := ""
	switch {
	case n.fields != nil:
		out.WriteByte('{')
		keys := slices.AppendSeq(make([]string, 0, len(n.fields)), maps.Keys(n.fields))
		slices.Sort(keys)
		for _, key := range keys {
			out.WriteString(separator)
			out.WriteString(quote(key))
			out.WriteByte(':')
			n.fields[key].write(out)
			separator = ","
		}
		out.WriteByte('}')
	case n.items != nil:
		out.WriteByte('[')
		for _, item := range n.items {
			out.WriteString(separator)
			item.write(out)
			separator = ","
		}
		out.WriteByte(']')
	default:
		out.WriteString(n.raw)
	}
}

// cut splits off the next key or value in a map or list. At their end, that is empty.
func cut(text string) (value, rest string) {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	if first := text[0]; first != '"' && first != '{' && first != '[' {
		end := 0
		for text[end] > ' ' && text[end] != ',' && text[end] != ']' && text[end] != '}' {
			end++
		}
		return text[:end], text[end:]
	}
	for at, depth := 0, 0; ; at++ {
		switch text[at] {
		case '"':
			for at++; text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			return text[:at+1], text[at+1:]
		}
	}
}

func unquote(literal string) string {
	if !strings.Contains(literal, `\`) {
		return literal[1 : len(literal)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // It is known to be a string.
	return text
}

func quote(text string) string {
	for _, letter := range []byte(text) {
		if letter < ' ' || letter > '~' || letter == '"' || letter == '\\' {
			literal, _ := json.Marshal(text) // A string always encodes.
			return string(literal)
		}
	}
	return `"` + text + `"`
}
