/* Which method some code is, and where it is defined. */
#include "runtime/mono/parts.h"

#include "runtime/mono/aot_image.h"
#include "runtime/mono/assemblies.h"
#include "runtime/mono/names.h"
#include "runtime/mono/stubs.h"
#include "support/text.h"

uint64_t js_mono_method_handle(const js_method *method) {
    if (js_mono_kind_of(&method->code) != JS_MONO_AOT_METHOD)
        return method->code.handle;
    return js_mono_aot_extra_method(js_mono_aot_image_of(method), method->code.private[JS_MONO_RECORD]);
}

static js_assembly *no_definition(js_error *error) {
    js_error_set(error, JS_NOT_FOUND, "the code is a wrapper, or is from an assembly that is not loaded");
    return NULL;
}

/* The token may be a MethodSpec or a MemberRef. */
static js_assembly *aot_reference(const js_method *method, uint32_t *token, js_error *error) {
    js_mono_aot_image *image = js_mono_aot_image_of(method);
    js_mono_reference reference = js_mono_aot_identify(image, method->code.private[JS_MONO_RECORD]);
    uint64_t owner =
        reference.kind == JS_MONO_REFERENCE_TOKEN ? js_mono_aot_referenced_image(image, reference) : 0;
    *token = reference.value;
    return owner ? js_mono_assembly(image->mono, owner, error) : no_definition(error);
}

/* The TypeDef of which a TypeSpec is an instance, if this assembly defines it; else 0. */
static uint32_t own_generic_type(js_metadata *metadata, uint32_t type) {
    if (js_token_table(type) != JS_TABLE_TYPE_SPEC)
        return 0;
    js_cursor signature = js_cursor_at(js_metadata_blob(metadata, type, 0), 0);
    bool is_instance = js_cursor_u8(&signature) == JS_ELEMENT_INSTANCE;
    js_cursor_u8(&signature); /* class or value type */
    uint32_t generic = js_cursor_type_token(&signature);
    return is_instance && js_token_table(generic) == JS_TABLE_TYPE_DEF && js_token_row(generic) ? generic : 0;
}

/* The MethodDef that a MemberRef to such an instance means, or 0. */
static uint32_t own_generic_member(js_metadata *metadata, uint32_t member) {
    uint32_t type = own_generic_type(metadata, js_metadata_get(metadata, member, JS_MEMBER_REF_PARENT));
    const char *name = js_metadata_string(metadata, member, JS_MEMBER_REF_NAME);
    js_bytes wanted = js_metadata_blob(metadata, member, JS_MEMBER_REF_SIGNATURE);
    js_rows methods =
        type && wanted.size ? js_metadata_list(metadata, type, JS_TYPE_DEF_METHODS) : (js_rows){0};
    for (uint32_t position = methods.first; position < methods.end; position++) {
        uint32_t method = js_metadata_list_item(metadata, JS_TABLE_METHOD_DEF, position);
        js_bytes signature = js_metadata_blob(metadata, method, JS_METHOD_SIGNATURE);
        if (strcmp(js_metadata_string(metadata, method, JS_METHOD_NAME), name) == 0 &&
            signature.size == wanted.size && memcmp(signature.data, wanted.data, wanted.size) == 0)
            return method;
    }
    return 0;
}

js_assembly *js_mono_method_definition(const js_method *method, uint32_t *token, js_error *error) {
    js_mono *mono = js_mono_of(method);
    uint64_t handle = js_mono_method_handle(method);
    if (method->code.is_stub || js_mono_wrapper_kind(mono, handle))
        return no_definition(error);
    if (handle) {
        *token = js_mono_u32(mono, handle + mono->layout.method.token);
        return js_mono_assembly(mono, js_mono_image_of_method(mono, handle), error);
    }
    js_assembly *assembly = aot_reference(method, token, error);
    if (assembly && js_token_table(*token) == JS_TABLE_METHOD_SPEC)
        *token = js_metadata_get(&assembly->metadata, *token, JS_METHOD_SPEC_METHOD);
    if (assembly && js_token_table(*token) == JS_TABLE_MEMBER_REF)
        *token = own_generic_member(&assembly->metadata, *token);
    if (!assembly || !js_metadata_check(&assembly->metadata, error))
        return NULL;
    return js_token_table(*token) == JS_TABLE_METHOD_DEF ? assembly : no_definition(error);
}

static const char *keep_file_name(js_method *method, uint64_t image) {
    JS_AUTO_BUFFER path = {0};
    if (!js_mono_image_path(js_mono_of(method), image, &path, NULL))
        return NULL;
    return js_arena_string(&method->arena, js_path_base(js_buffer_text(&path)));
}

static bool identify_by_handle(js_method *method, uint64_t handle, js_error *error) {
    js_mono *mono = js_mono_of(method);
    JS_AUTO_BUFFER text = {0};
    if (!js_mono_name_method(mono, handle, &text, error))
        return false;
    method->identity.name = js_arena_string(&method->arena, js_buffer_text(&text));
    js_buffer_truncate(&text, 0);
    if (js_mono_name_parameters(mono, handle, &text, NULL))
        method->identity.signature = js_arena_string(&method->arena, js_buffer_text(&text));
    if (js_mono_wrapper_kind(mono, handle) != JS_MONO_DYNAMIC_METHOD)
        method->identity.assembly = keep_file_name(method, js_mono_image_of_method(mono, handle));
    return method->identity.name || js_fail_memory(error);
}

static bool identify_aot_method(js_method *method, js_error *error) {
    uint32_t token;
    js_assembly *assembly = aot_reference(method, &token, error);
    if (assembly)
        return js_assembly_identify(assembly, token, NULL, method, error);
    /* For a wrapper that the runtime has not looked up, there is only the image's own mangled symbol. */
    js_native_place place = js_native_symbol(method->runtime->target, method->code.start);
    if (place.function_start != method->code.start)
        return false;
    method->identity.name = place.function;
    method->identity.assembly = keep_file_name(method, js_mono_aot_image_of(method)->image);
    return true;
}

bool js_mono_decode_identity(js_method *method, js_error *error) {
    js_mono_kind kind = js_mono_kind_of(&method->code);
    if (kind != JS_MONO_JIT_METHOD && kind != JS_MONO_AOT_METHOD)
        return js_mono_identify_stub(method, error);
    uint64_t handle = js_mono_method_handle(method);
    bool is_named = handle ? identify_by_handle(method, handle, error) : identify_aot_method(method, error);
    method->identity.tier = kind == JS_MONO_AOT_METHOD ? "AOT" : "JIT";
    return is_named;
}
