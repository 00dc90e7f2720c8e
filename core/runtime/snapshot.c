#include "runtime/snapshot.h"

#include "support/numbers.h"
#include "support/text.h"

void js_snapshot_deinit(js_snapshot *snapshot) {
    free(snapshot->facts.items);
    free(snapshot->bodies.items);
    js_arena_deinit(&snapshot->arena);
    *snapshot = (js_snapshot){0};
}

bool js_snapshot_add_fact(js_snapshot *snapshot, const char *name, const char *value, js_error *error) {
    const char *kept = js_arena_string(&snapshot->arena, value);
    return (kept && js_vector_push(&snapshot->facts, (js_fact){name, kept})) || js_fail_memory(error);
}

const char *js_snapshot_fact(const js_snapshot *snapshot, const char *name) {
    for (size_t i = 0; i < snapshot->facts.count; i++)
        if (strcmp(snapshot->facts.items[i].name, name) == 0)
            return snapshot->facts.items[i].value;
    return NULL;
}

bool js_body_matches(const js_body *body, const char *method) {
    uint64_t address;
    if (js_parse_hex(method, &address))
        return address - body->address < body->code.size;
    if (js_method_name_matches(method, body->identity.name))
        return true;

    /* Reports print the signature, so a name that is copied from one picks that overload. */
    const char *signature = body->identity.signature;
    size_t length = strlen(method), signature_length = signature ? strlen(signature) : 0;
    if (!signature_length || length <= signature_length || !js_text_ends_with(method, signature))
        return false;
    JS_AUTO_FREE char *name = strndup(method, length - signature_length);
    return name && js_method_name_matches(name, body->identity.name);
}
