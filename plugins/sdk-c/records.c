// From a hook's answers to the WIT's records.

#include "internal.h"

#include <string.h>

typedef void put_json(wm_buffer *out, wm_json value);

void wm_put_word(wm_buffer *out, uint32_t word) { wm_append(out, &word, sizeof word); }

void wm_put_bytes(wm_buffer *out, const char *bytes, size_t length) {
    wm_put_word(out, (uint32_t)(uintptr_t)bytes);
    wm_put_word(out, (uint32_t)length);
}

// The text is copied, since it may be on the stack of a hook that is about to return.
void wm_put_string(wm_buffer *out, const char *text) {
    wm_buffer copy = {0};
    wm_append(&copy, text, text ? strlen(text) : 0);
    wm_put_bytes(out, copy.bytes, copy.length);
}

void wm_put_list(wm_buffer *out, wm_list list) { wm_put_bytes(out, list.items.bytes, list.count); }

static bool is_set(const char *text) { return text && *text; }

static void put_optional_string(wm_buffer *out, const char *text) {
    wm_put_word(out, is_set(text));
    wm_put_string(out, text);
}

static void put_text(wm_buffer *out, wm_json value) { wm_put_string(out, wm_string(value)); }

static void put_quantity(wm_buffer *out, wm_json value) {
    if (wm_is_number(value)) {
        wm_put_bytes(out, value.text, value.length);
    } else {
        put_text(out, value);
    }
}

// A list's items, or a map's entries as pairs.
static void put_each(wm_buffer *out, wm_cursor cursor, put_json *put) {
    wm_list list = {0};
    for (; wm_next(&cursor); list.count++) {
        if (cursor.key) {
            wm_put_string(&list.items, cursor.key);
        }
        put(&list.items, cursor.value);
    }
    wm_put_list(out, list);
}

static void put_expression(wm_buffer *out, wm_json expression) {
    put_text(out, wm_at(expression, "key"));
    put_text(out, wm_at(expression, "operator"));
    put_each(out, wm_items(wm_at(expression, "values")), put_text);
}

static void put_term(wm_buffer *out, wm_json term) {
    put_each(out, wm_items(wm_at(term, "matchExpressions")), put_expression);
    put_each(out, wm_items(wm_at(term, "matchFields")), put_expression);
}

static void put_toleration(wm_buffer *out, wm_json toleration) {
    put_text(out, wm_at(toleration, "key"));
    put_text(out, wm_at(toleration, "operator"));
    put_text(out, wm_at(toleration, "value"));
    put_text(out, wm_at(toleration, "effect"));
    wm_json seconds = wm_at(toleration, "tolerationSeconds");
    int64_t option[] = {wm_exists(seconds), wm_int(seconds)};
    wm_append(out, option, sizeof option);
}

static void put_selector(wm_buffer *out, wm_json selector) {
    // A misspelt key must not be lost: an empty selector selects everything.
    for (wm_cursor entry = wm_entries(selector); wm_next(&entry);) {
        if (strcmp(entry.key, "matchLabels") != 0 && strcmp(entry.key, "matchExpressions") != 0) {
            wm_complain(entry.value, "is not one of matchLabels, matchExpressions");
        }
    }
    put_each(out, wm_entries(wm_at(selector, "matchLabels")), put_text);
    put_each(out, wm_items(wm_at(selector, "matchExpressions")), put_expression);
}

void wm_put_offer(wm_buffer *out, wm_kind kind) {
    wm_list targets = {.count = kind.api_version || kind.kind};
    wm_put_string(&targets.items, kind.api_version);
    wm_put_string(&targets.items, kind.kind);
    wm_put_list(out, targets);

    bool set[] = {kind.aggregate, kind.retain,   kind.dependencies, kind.health,
                  kind.status,    kind.replicas, kind.components,   kind.revise};
    wm_list hooks = {0};
    for (size_t hook = 0; hook < sizeof set; hook++) {
        if (set[hook]) {
            wm_append(&hooks.items, &(uint8_t){(uint8_t)hook}, 1);
            hooks.count++;
        }
    }
    wm_put_list(out, hooks);
}

void wm_put_dependency(wm_buffer *out, wm_dependency dependency, wm_json owner) {
    // Karmada would search every namespace.
    if (wm_exists(dependency.label_selector) && !is_set(dependency.name) &&
        !is_set(dependency.namespace_name)) {
        dependency.namespace_name = wm_string(wm_at(owner, "metadata.namespace"));
    }
    wm_put_string(out, dependency.api_version);
    wm_put_string(out, dependency.kind);
    put_optional_string(out, dependency.namespace_name);
    put_optional_string(out, dependency.name);
    wm_put_word(out, wm_exists(dependency.label_selector));
    put_selector(out, dependency.label_selector);
}

void wm_put_replicas(wm_buffer *out, wm_replicas replicas) {
    wm_put_word(out, (uint32_t)replicas.count);
    wm_put_word(out, wm_exists(replicas.resource_request) || wm_exists(replicas.node_selector) ||
                         wm_exists(replicas.node_affinity) || wm_exists(replicas.tolerations) ||
                         is_set(replicas.namespace_name) || is_set(replicas.priority_class_name));
    put_each(out, wm_entries(replicas.resource_request), put_quantity);
    put_each(out, wm_entries(replicas.node_selector), put_text);
    wm_put_word(out, wm_exists(replicas.node_affinity));
    put_each(out, wm_items(replicas.node_affinity), put_term);
    put_each(out, wm_items(replicas.tolerations), put_toleration);
    put_optional_string(out, replicas.namespace_name);
    put_optional_string(out, replicas.priority_class_name);
}
