#include "runtime/coreclr/code.h"

static bool identify(js_method *method, const js_coreclr_method_desc *desc, js_error *error) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_BUFFER signature = {0};
    if (!js_coreclr_method_name(clr, desc, &name, &signature, error))
        return false;
    const js_assembly *assembly =
        desc->classification == JS_METHOD_DYNAMIC ? NULL : js_coreclr_assembly(clr, desc->module, NULL);
    js_identity *identity = &method->identity;
    identity->name = js_arena_string(&method->arena, js_buffer_text(&name));
    identity->signature = signature.size ? js_arena_string(&method->arena, signature.data) : NULL;
    identity->assembly = assembly ? assembly->file_name : NULL;
    return (identity->name && (identity->signature || !signature.size)) || js_fail_memory(error);
}

bool js_coreclr_decode_described(js_method *method, js_method_part part, const js_clr_body *body,
                                 js_error *error) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    js_coreclr_method_desc desc;
    if (!js_coreclr_read_method_desc(clr, method->code.handle, &desc, error))
        return false;
    if (part == JS_PART_IDENTITY) {
        bool is_jitted = method->code.private[JS_CODE_HEADER];
        method->identity.tier = is_jitted ? js_coreclr_tier(method, &desc, body) : "ReadyToRun";
        return identify(method, &desc, error);
    }
    if (desc.classification == JS_METHOD_DYNAMIC)
        return js_fail(error, JS_NOT_FOUND, "a dynamic method has no source");
    js_assembly *assembly = js_coreclr_assembly(clr, desc.module, error);
    if (!assembly)
        return false;
    return part == JS_PART_LINES ? js_clr_body_lines(method, body, assembly, desc.token, error)
                                 : js_clr_body_variables(method, body, assembly, desc.token, error);
}
