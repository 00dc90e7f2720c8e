/* One frame's roots as text. */
#include "command/gcinfo/frames.h"

#include "format/gc_text.h"
#include "support/utf8.h"

static void print_title(js_output *out, size_t number, const js_frame *frame) {
    const js_identity *identity = js_method_identity(frame->method);
    js_output_printf(out, "#%-2zu ", number);
    js_output_safe(out, JS_STYLE_FUNCTION, identity->name);
    js_output_printf(out, " +0x%" PRIx64, frame->pc - frame->method->code.start);
    if (identity->tier)
        js_output_styled(out, JS_STYLE_FAINT, " [%s]", identity->tier);
    const js_line_row *row = js_method_line_at(frame->method, frame->place);
    if (row) {
        js_output_printf(out, " at ");
        js_output_styled(out, JS_STYLE_FILE, "%s:%" PRIu32, row->file, row->line);
    }
    js_output_printf(out, "\n");
}

static void print_nearest(js_output *out, const js_frame *frame, const js_frame_roots *found) {
    const int64_t offsets[] = {found->previous_defined, found->next_defined};
    const char *const sides[] = {"before", "after"};
    for (size_t i = 0; i < JS_COUNT(offsets); i++) {
        if (offsets[i] == JS_NO_OFFSET)
            continue;
        uint64_t address = frame->method->code.start + offsets[i];
        js_output_printf(out, "    Nearest safepoint %s: +0x%" PRIx64 " (0x%" PRIx64, sides[i], offsets[i],
                         address);
        const js_line_row *row = js_method_line_at(frame->method, address);
        if (row)
            js_output_printf(out, ", line %" PRIu32, row->line);
        js_output_printf(out, ")\n");
    }
    if (offsets[0] == JS_NO_OFFSET && offsets[1] == JS_NO_OFFSET)
        js_output_printf(out, "    The method lists no safepoints.\n");
}

static void print_object(js_output *out, const js_root *root) {
    const js_object *object = &root->object;
    if (root->value != object->start)
        js_output_printf(out, "+0x%" PRIx64 " into ", root->value - object->start);
    js_output_safe(out, JS_STYLE_PLAIN, object->type);
    if (object->text) {
        js_buffer_put(&out->pending, " \"");
        js_text_printable(&out->pending, object->text, object->text_size);
        js_buffer_put(&out->pending, object->length > JS_OBJECT_TEXT_LIMIT ? "\"..." : "\"");
    }
    if (object->has_length && (!object->text || object->length > JS_OBJECT_TEXT_LIMIT))
        js_output_printf(out, ", length %" PRIu64, object->length);
}

static void print_target(js_output *out, const js_root *root) {
    const js_object *object = &root->object;
    const char *outside = root->points_into_stack ? "on the stack" : "outside the managed heap";
    if (object->verdict == JS_OBJECT_VALID)
        print_object(out, root);
    else if (root->is_bad && object->verdict == JS_OBJECT_OUTSIDE)
        js_output_styled(out, JS_STYLE_WARNING, "BAD ROOT: it is %s", outside);
    else if (root->is_bad)
        js_output_styled(out, JS_STYLE_WARNING, "BAD ROOT: %s", object->reason);
    else if (object->verdict == JS_OBJECT_OUTSIDE)
        js_output_safe(out, JS_STYLE_PLAIN, outside);
    else
        js_output_styled(out, JS_STYLE_FAINT, "not judged: %s", object->reason);
}

static void print_root(js_output *out, const js_root *root) {
    js_output_printf(out, "      %-14s", root->location);
    if (root->unknown)
        js_output_styled(out, JS_STYLE_FAINT, " (%s)", root->unknown);
    else
        js_output_styled(out, JS_STYLE_ADDRESS, " 0x%012" PRIx64, root->value);
    js_buffer_put(&out->pending, root->unknown ? "" : "  ");
    const js_variable *variable = root->variable;
    if (variable && variable->name)
        js_output_safe(out, JS_STYLE_FUNCTION, variable->name);
    else if (variable)
        js_output_printf(out, "%s %" PRIu32, variable->is_argument ? "argument" : "local", variable->index);
    if (!root->unknown) {
        js_buffer_put(&out->pending, variable ? " = " : "");
        if (root->value)
            print_target(out, root);
        else
            js_buffer_put(&out->pending, "null");
    }
    if (root->flags)
        js_output_styled(out, JS_STYLE_FAINT, "  (%s)", js_gc_flag_names(root->flags));
    js_output_printf(out, "\n");
}

static void print_list(js_output *out, const js_root_list *list) {
    for (size_t i = 0; i < list->count; i++)
        print_root(out, &list->items[i]);
}

void js_gc_print_frame(js_output *out, size_t number, const js_frame *frame, const js_frame_roots *found,
                       const js_error *problem) {
    static const char *const positions[] = {
        [JS_AT_SAFEPOINT] = "At a safepoint",
        [JS_AT_INTERRUPTIBLE] = "In interruptible code",
        [JS_AT_UNLISTED_CALL] = "At a safepoint where no tracked slot is live",
        [JS_AT_UNTRACKED_CODE] = "In a method whose slots are all untracked, so live throughout",
        [JS_AT_THROW] = "At a throw outside interruptible code, so no tracked slot is live",
        [JS_AT_CONSERVATIVE] = "The stack is scanned conservatively, without stack maps",
        [JS_AT_PROLOG] = "In the prolog",
        [JS_AT_EPILOG] = "In an epilog",
        [JS_AT_GAP] = "Neither at a safepoint nor in interruptible code",
    };
    print_title(out, number, frame);
    if (!found || found->dead) {
        js_output_line(out, found ? JS_STYLE_FAINT : JS_STYLE_WARNING, "    %s: %s.",
                       found ? "Dead frame, with no roots" : "Roots unknown",
                       found ? found->dead : problem->message);
        return;
    }
    size_t count = found->roots.count;
    if (js_position_is_defined(found->position)) {
        js_output_printf(out, "    %s: %zu %s root%s.\n", positions[found->position], count,
                         found->position == JS_AT_CONSERVATIVE ? "possible" : "live", count == 1 ? "" : "s");
        print_list(out, &found->roots);
        if (found->lacks_return_value)
            js_output_printf(
                out, "    These held during the call; this runtime does not list what it returned.\n");
        return;
    }
    js_output_printf(out, "    %s: liveness is undefined, as the collector never stops a thread here.\n",
                     positions[found->position]);
    print_nearest(out, frame, found);
    if (count)
        js_output_printf(out, "    Untracked slots, which are live throughout the body:\n");
    print_list(out, &found->roots);
    if (found->variables.count)
        js_output_printf(out, "    Variables that point into objects, according to the debug info:\n");
    print_list(out, &found->variables);
}
