// Reads and edits well-formed JSON as text, so that what a hook does not change stays as it was.

#include "internal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

bool wm_exists(wm_json value) { return value.length && value.text[0] != 'n'; }

bool wm_is_number(wm_json value) { return value.length && strchr("-0123456789", value.text[0]); }

static const char *type_of(wm_json value) {
    switch (value.text[0]) {
    case '{':
        return "a map";
    case '[':
        return "a list";
    case '"':
        return "a string";
    default:
        return wm_is_number(value) ? "a number" : "a boolean";
    }
}

// Whether there is a value of a type. One of another type fails the call.
static bool holds(wm_json value, const char *type) {
    if (wm_exists(value) && strcmp(type_of(value), type) != 0) {
        wm_complain(value, wm_format("is %s, not %s", type_of(value), type));
        return false;
    }
    return wm_exists(value);
}

// The next key or value in a map or list. At their end, or if there is none, it is empty.
static wm_json cut(const char **rest) {
    if (!*rest) {
        return (wm_json){0};
    }
    const char *start = *rest + strspn(*rest, ",:" SPACE);
    const char *at = start;
    if (*at != '"' && *at != '{' && *at != '[') {
        at += strcspn(at, ",]}" SPACE);
    } else {
        int depth = 0;
        do {
            if (*at == '"') {
                for (at++; *at != '"'; at++) {
                    at += *at == '\\';
                }
            }
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
            at++;
        } while (depth > 0);
    }
    *rest = at;
    return (wm_json){.text = start, .length = (size_t)(at - start)};
}

static uint32_t hex4(const char *digits) {
    char text[5] = {digits[0], digits[1], digits[2], digits[3]};
    return (uint32_t)strtoul(text, NULL, 16);
}

// Appends the character of the \u escape at `at` as UTF-8, and returns what follows it.
static const char *append_escaped(wm_buffer *out, const char *at) {
    uint32_t code = hex4(at + 2);
    at += 6;
    if (code >> 10U == 0x36 && at[0] == '\\' && at[1] == 'u' && hex4(at + 2) >> 10U == 0x37) {
        code = 0x10000 + ((code & 0x3FFU) << 10U) + (hex4(at + 2) & 0x3FFU);
        at += 6;
    } else if (code >> 11U == 0x1B) {
        code = 0xFFFD;
    }
    static const unsigned char LEAD[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4];
    for (size_t index = more; index > 0; index--, code >>= 6U) {
        bytes[index] = (unsigned char)(0x80U | (code & 0x3FU));
    }
    bytes[0] = (unsigned char)(LEAD[more] | code);
    wm_append(out, bytes, more + 1);
    return at;
}

const char *wm_string(wm_json value) {
    if (!holds(value, "a string")) {
        return "";
    }
    static const char ESCAPES[] = "b\bf\fn\nr\rt\t\"\"\\\\//";
    wm_buffer out = {0};
    for (const char *at = value.text + 1;;) {
        size_t plain = strcspn(at, "\"\\");
        wm_append(&out, at, plain);
        at += plain;
        if (*at == '"') {
            break;
        }
        if (at[1] == 'u') {
            at = append_escaped(&out, at);
        } else {
            wm_append(&out, strchr(ESCAPES, at[1]) + 1, 1);
            at += 2;
        }
    }
    if (strlen(out.bytes) != out.length) {
        wm_complain(value, "holds a NUL, which a C string cannot");
    }
    return out.bytes;
}

bool wm_bool(wm_json value) { return holds(value, "a boolean") && value.text[0] == 't'; }

int64_t wm_int(wm_json value) {
    if (!holds(value, "a number")) {
        return 0;
    }
    char *end;
    errno = 0;
    int64_t whole = strtoll(value.text, &end, 10);
    if (!errno && end == value.text + value.length) {
        return whole;
    }
    // It may be written as 2.0 or 1e3.
    double number = strtod(value.text, NULL);
    if (number > -0x1p53 && number < 0x1p53 && number == (double)(int64_t)number) {
        return (int64_t)number;
    }
    wm_complain(value, "is not a whole number of 64 bits");
    return 0;
}

int32_t wm_count(wm_json value) {
    int64_t count = wm_int(value);
    if (!wm_exists(value)) {
        wm_complain(value, "is missing");
    } else if (count < 0 || count > INT32_MAX) {
        wm_complain(value, "is not a count from 0 to 2147483647");
    }
    return (int32_t)count;
}

const char *wm_namespace(wm_json object) {
    const char *name = wm_string(wm_at(object, "metadata.namespace"));
    return *name ? name : "default";
}

static const char *path_below(wm_json parent, const char *key) {
    wm_buffer path = {0};
    size_t length = parent.path ? strlen(parent.path) : 0;
    wm_append(&path, parent.path, length);
    // A member's paths begin with its name and a colon.
    if (length) {
        wm_append(&path, parent.path[length - 1] == ':' ? " " : ".", 1);
    }
    wm_append(&path, key, strlen(key));
    return path.bytes;
}

static wm_cursor start(wm_json parent, const char *type) {
    bool is_open = parent.text && holds(parent, type);
    return (wm_cursor){.parent = parent, .rest = is_open ? parent.text + 1 : NULL};
}

wm_cursor wm_items(wm_json list) { return start(list, "a list"); }

wm_cursor wm_entries(wm_json map) { return start(map, "a map"); }

bool wm_next(wm_cursor *cursor) {
    wm_json parent = cursor->parent;
    cursor->value = cut(&cursor->rest);
    if (!cursor->value.length) {
        return false;
    }
    if (parent.text[0] == '{') {
        cursor->key = wm_string(cursor->value);
        cursor->value = cut(&cursor->rest);
        cursor->value.path = path_below(parent, cursor->key);
    } else {
        cursor->value.path = wm_format("%s[%zu]", parent.path ? parent.path : "", cursor->visited);
    }
    cursor->visited++;
    return true;
}

// Takes the first key off a path, which is NULL after the last.
static const char *take_key(const char **path) {
    wm_buffer key = {0};
    wm_append(&key, "", 0);
    const char *at = *path;
    for (; *at && *at != '.'; at++) {
        if (*at == '[') {
            wm_fail("a path has brackets, at \"%s\"; go through a list with wm_items", *path);
        }
        at += at[0] == '\\' && at[1];
        wm_append(&key, at, 1);
    }
    *path = *at ? at + 1 : NULL;
    return key.bytes;
}

static bool spells(wm_json literal, const char *key) {
    if (memchr(literal.text, '\\', literal.length)) {
        return strcmp(wm_string(literal), key) == 0;
    }
    return literal.length - 2 == strlen(key) && !memcmp(literal.text + 1, key, literal.length - 2);
}

// A key's value, which is empty if the map lacks it. `before` is where the entry before it ends,
// or NULL if there is no map.
static wm_json find(wm_json map, const char *key, const char **before) {
    wm_json found = {0};
    for (const char *rest = wm_entries(map).rest;;) {
        *before = rest;
        wm_json name = cut(&rest);
        if (!name.length) {
            break;
        }
        wm_json value = cut(&rest);
        if (spells(name, key)) {
            found = value;
            break;
        }
    }
    found.path = path_below(map, key);
    return found;
}

wm_json wm_at(wm_json object, const char *path) {
    for (const char *before; path;) {
        object = find(object, take_key(&path), &before);
    }
    return object;
}

wm_json wm_of_json(const char *text) { return cut(&text); }

wm_json wm_of_bool(bool value) { return wm_of_json(value ? "true" : "false"); }

wm_json wm_of_int(int64_t value) { return wm_of_json(wm_format("%" PRId64, value)); }

wm_json wm_of_string(const char *value) {
    wm_buffer out = {0};
    wm_append(&out, "\"", 1);
    for (; *value; value++) {
        if ((unsigned char)*value < ' ' || *value == '"' || *value == '\\') {
            wm_append(&out, wm_format("\\u%04x", *value), 6);
        } else {
            wm_append(&out, value, 1);
        }
    }
    wm_append(&out, "\"", 1);
    return wm_of_json(out.bytes);
}

static void splice(wm_json *object, const char *from, const char *to, const char *text) {
    wm_buffer out = {0};
    wm_append(&out, object->text, (size_t)(from - object->text));
    wm_append(&out, text, strlen(text));
    wm_append(&out, to, (size_t)(object->text + object->length - to));
    object->text = out.bytes;
    object->length = out.length;
}

// A value's text inside a map for each key of a path.
static const char *nested(const char *path, wm_json value) {
    if (!path) {
        return value.length ? wm_format("%.*s", (int)value.length, value.text) : "null";
    }
    const char *key = wm_of_string(take_key(&path)).text;
    return wm_format("{%s:%s}", key, nested(path, value));
}

void wm_set(wm_json *object, const char *path, wm_json value) {
    if (!object->length) {
        *object = wm_of_json("null");
    }
    wm_json place = *object;
    while (path && wm_exists(place)) {
        const char *before;
        const char *key = take_key(&path);
        wm_json found = find(place, key, &before);
        if (!before) {
            return;
        }
        if (!found.length) {
            const char *comma = before == place.text + 1 ? "" : ",";
            splice(object, before, before,
                   wm_format("%s%s:%s", comma, wm_of_string(key).text, nested(path, value)));
            return;
        }
        place = found;
    }
    splice(object, place.text, place.text + place.length, nested(path, value));
}

void wm_remove(wm_json *object, const char *path) {
    wm_json parent = *object;
    wm_json place = *object;
    const char *before = NULL;
    while (path) {
        parent = place;
        place = find(parent, take_key(&path), &before);
    }
    if (before && place.length) {
        // One comma goes with the entry: the one before it or, for the first, the one after.
        const char *end = place.text + place.length;
        splice(object, before, before == parent.text + 1 ? end + strspn(end, "," SPACE) : end, "");
    }
}

void wm_copy(wm_json *object, wm_json source, const char *path) {
    wm_json value = wm_at(source, path);
    if (wm_exists(value)) {
        wm_set(object, path, value);
    }
}
