#include "format/gc_text.h"

void js_gc_put_stack_place(js_buffer *out, const js_gc_info *info, js_gc_base base, int32_t offset) {
    const char *name = "caller_sp";
    if (base == JS_GC_FRAME)
        name = js_gc_register_name(info->arch, info->header.frame_register);
    else if (base == JS_GC_SP)
        name = info->arch == JS_GC_X64 ? "rsp" : "sp";
    uint32_t distance = offset < 0 ? -(uint32_t)offset : (uint32_t)offset;
    js_buffer_printf(out, "[%s%c0x%" PRIx32 "]", name, offset < 0 ? '-' : '+', distance);
}

void js_gc_put_slot(js_buffer *out, const js_gc_info *info, uint32_t index) {
    const js_gc_slot *slot = &info->slots[index];
    if (slot->base == JS_GC_REGISTER)
        js_buffer_put(out, js_gc_register_name(info->arch, slot->number));
    else
        js_gc_put_stack_place(out, info, slot->base, slot->offset);
}

const char *js_gc_flag_names(unsigned flags) {
    static const char *const names[] = {
        "",
        "interior",
        "pinned",
        "interior, pinned",
        "untracked",
        "interior, untracked",
        "pinned, untracked",
        "interior, pinned, untracked",
    };
    return names[flags % JS_COUNT(names)];
}
