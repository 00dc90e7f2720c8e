#include "runtime/coreclr/code.h"

#include "runtime/coreclr/async.h"

/* Whether the IL is the runtime's own. From .NET 11, a stub for a P/Invoke or an async method has that
 * method's token. The async variant of an ordinary method is a thunk only if its own IL could not be compiled
 * that way. */
static bool is_generated(js_method *method, const js_coreclr_method_desc *desc, const js_clr_body *body) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    return desc->classification == JS_METHOD_DYNAMIC ||
           (js_coreclr_async_flags(clr, desc) & (JS_ASYNC_THUNK | JS_ASYNC_VARIANT)) == JS_ASYNC_THUNK ||
           (clr->layout.major >= 11 && method->code.private[JS_CODE_HEADER] && !body->debug_info);
}

static bool identify(js_method *method, const js_coreclr_method_desc *desc, bool is_stub, js_error *error) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_BUFFER signature = {0};
    if (!js_coreclr_method_name(clr, desc, &name, &signature, error))
        return false;
    const js_assembly *assembly = is_stub ? NULL : js_coreclr_assembly(clr, desc->module, NULL);
    js_identity *identity = &method->identity;
    bool is_thunk = is_stub && (js_coreclr_async_flags(clr, desc) & JS_ASYNC_THUNK);
    identity->name = is_thunk ? js_arena_format(&method->arena, "[async thunk of %s]", js_buffer_text(&name))
                              : js_arena_string(&method->arena, js_buffer_text(&name));
    identity->signature = signature.size ? js_arena_string(&method->arena, signature.data) : NULL;
    identity->assembly = assembly ? js_arena_string(&method->arena, assembly->file_name) : NULL;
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
        return identify(method, &desc, is_generated(method, &desc, body), error);
    }
    if (is_generated(method, &desc, body))
        return js_fail(error, JS_NOT_FOUND, "a method that is made at run time has no source");
    js_assembly *assembly = js_coreclr_assembly(clr, desc.module, error);
    if (!assembly)
        return false;
    return part == JS_PART_LINES ? js_clr_body_lines(method, body, assembly, desc.token, error)
                                 : js_clr_body_variables(method, body, assembly, desc.token, error);
}
