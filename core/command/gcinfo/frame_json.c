/* One frame's roots as JSON. */
#include "command/gcinfo/frames.h"

static json_t *object_json(const js_root *root) {
    const js_object *object = &root->object;
    if (root->unknown || !root->value || object->verdict != JS_OBJECT_VALID)
        return json_null();
    return json_pack("{so so so so}", "address", js_json_hex(object->start), "type",
                     js_json_text(object->type), "length",
                     object->has_length ? json_integer((json_int_t)object->length) : json_null(), "text",
                     js_json_sized_text(object->text, object->text_size));
}

static const char *target_of(const js_root *root) {
    static const char *const verdicts[] = {[JS_OBJECT_VALID] = "object",
                                           [JS_OBJECT_OUTSIDE] = "outside",
                                           [JS_OBJECT_INVALID] = "invalid",
                                           [JS_OBJECT_UNKNOWN] = "unknown"};
    if (root->unknown)
        return "unknown";
    if (!root->value)
        return "null";
    return root->object.verdict == JS_OBJECT_OUTSIDE && root->points_into_stack
               ? "stack"
               : verdicts[root->object.verdict];
}

static json_t *root_json(const js_root *root) {
    return json_pack("{ss so so sb sb sb so ss so sb so}", "location", root->location, "address",
                     root->address ? js_json_hex(root->address) : json_null(), "value",
                     root->unknown ? json_null() : js_json_hex(root->value), "interior",
                     root->flags & JS_GC_INTERIOR, "pinned", root->flags & JS_GC_PINNED, "untracked",
                     root->flags & JS_GC_UNTRACKED, "variable",
                     js_json_text(root->variable ? root->variable->name : NULL), "points_to", target_of(root),
                     "object", object_json(root), "bad", root->is_bad, "reason",
                     js_json_text(root->unknown ? root->unknown : root->object.reason));
}

static json_t *list_json(const js_root_list *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (json_array_append_new(array, root_json(&list->items[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    return array;
}

static json_t *offset_json(int64_t offset) {
    return offset == JS_NO_OFFSET ? json_null() : json_integer(offset);
}

static json_t *roots_json(const js_frame_roots *found) {
    static const char *const positions[] = {
        [JS_AT_SAFEPOINT] = "safepoint",
        [JS_AT_INTERRUPTIBLE] = "interruptible",
        [JS_AT_UNLISTED_CALL] = "safepoint",
        [JS_AT_UNTRACKED_CODE] = "untracked",
        [JS_AT_THROW] = "throw",
        [JS_AT_CONSERVATIVE] = "conservative",
        [JS_AT_PROLOG] = "prolog",
        [JS_AT_EPILOG] = "epilog",
        [JS_AT_GAP] = "between",
    };
    return json_pack("{ss sb so so so so so}", "position", positions[found->position], "defined",
                     js_position_is_defined(found->position), "dead", js_json_text(found->dead),
                     "previous_safepoint", offset_json(found->previous_defined), "next_safepoint",
                     offset_json(found->next_defined), "roots", list_json(&found->roots), "variables",
                     list_json(&found->variables));
}

json_t *js_gc_frame_json(size_t number, const js_frame *frame, const js_frame_roots *found,
                         const js_error *problem) {
    const js_identity *identity = js_method_identity(frame->method);
    const js_line_row *row = js_method_line_at(frame->method, frame->place);
    json_t *result = json_pack(
        "{sI so so so so sI so so}", "number", (json_int_t)number, "pc", js_json_hex(frame->pc), "sp",
        js_json_hex(frame->sp), "function", js_json_text(identity->name), "tier",
        js_json_text(identity->tier), "offset", (json_int_t)(frame->pc - frame->method->code.start), "file",
        js_json_text(row ? row->file : NULL), "line", row ? json_integer(row->line) : json_null());
    json_t *rest = found ? roots_json(found) : json_pack("{so}", "error", js_json_text(problem->message));
    if (json_object_update_new(result, rest) == 0)
        return result;
    json_decref(result);
    return NULL;
}
