#include "command/frame_label.h"

#include "support/text.h"
#include "target/native.h"

js_frame_label js_label_frame(js_target *target, const js_frame *frame) {
    if (frame->method) {
        const js_identity *identity = js_method_identity(frame->method);
        const js_line_row *row = js_method_line_at(frame->method, frame->place);
        return (js_frame_label){identity->name,     identity->signature,    identity->tier,
                                identity->assembly, row ? row->file : NULL, row ? row->line : 0};
    }
    if (frame->kind == JS_FRAME_STUB)
        return (js_frame_label){.function = "[stub]"};
    js_native_place place = js_native_symbol_and_line(target, frame->place);
    return (js_frame_label){.function = place.function,
                            .module = place.module ? js_path_base(place.module->path) : NULL,
                            .file = place.file,
                            .line = place.line};
}

void js_frame_label_print(js_output *out, const js_frame_label *label) {
    js_buffer_put(&out->pending, "in ");
    js_output_safe(out, JS_STYLE_FUNCTION, label->function ? label->function : "??");
    if (label->signature)
        js_output_safe(out, JS_STYLE_PLAIN, label->signature);
    if (label->file || label->module) {
        js_buffer_put(&out->pending, label->file ? " at " : " from ");
        js_output_safe(out, JS_STYLE_FILE, label->file ? label->file : label->module);
    }
    if (label->file)
        js_output_printf(out, ":%u", label->line);
    if (label->tier)
        js_output_styled(out, JS_STYLE_FAINT, " [%s]", label->tier);
}
