#include "runtime/precompiled.h"

#include "runtime/clr_body.h"
#include "runtime/clr_clauses.h"
#include "runtime/clr_functions.h"
#include "support/text.h"

static js_precompiled *finish_opening(js_precompiled start, const char *path, js_error *error) {
    js_precompiled *image = malloc(sizeof *image);
    if (!image) {
        js_pe_close(&start.pe);
        js_fail_memory(error);
        return NULL;
    }
    *image = start;
    image->path = path ? js_arena_string(&image->arena, path) : NULL;
    if ((image->path || !path || js_fail_memory(error)) && js_r2r_open(&image->r2r, &image->pe, error))
        return image;
    js_precompiled_close(image);
    return NULL;
}

js_precompiled *js_precompiled_open(js_target *target, uint64_t base, const char *path, js_error *error) {
    js_precompiled image = {.target = target, .base = base};
    if (!js_pe_open_source(&image.pe, js_target_byte_source(target, base), JS_PE_MAPPED, error))
        return NULL;
    return finish_opening(image, path, error);
}

js_precompiled *js_precompiled_open_file(const char *path, js_bytes file, js_error *error) {
    js_precompiled image = {.file = file};
    if (!js_pe_open(&image.pe, file, JS_PE_FLAT, error))
        return NULL;
    image.base = image.pe.preferred_base;
    return finish_opening(image, path, error);
}

void js_precompiled_close(js_precompiled *image) {
    if (!image)
        return;
    js_precompiled_drop_assemblies(image);
    js_pe_close(&image->pe);
    free(image->entries);
    js_arena_deinit(&image->arena);
    free(image);
}

static bool find_body(const js_precompiled *image, uint64_t address, js_r2r_body *body, js_error *error) {
    if (address - image->base >= image->pe.image_size)
        return js_fail(error, JS_NOT_FOUND, "%#" PRIx64 " is outside the image", address);
    return js_r2r_find_body(&image->r2r, address - image->base, body, error);
}

bool js_precompiled_find(js_precompiled *image, uint64_t address, js_code *code, js_error *error) {
    js_r2r_body body;
    if (!find_body(image, address, &body, error))
        return false;
    code->start = image->base + body.rva;
    code->size = body.size;
    return true;
}

static bool read_entries(js_precompiled *image, js_error *error) {
    if (!image->entries) {
        image->entries = calloc(image->r2r.function_count + 1, sizeof *image->entries);
        if (!image->entries)
            return js_fail_memory(error);
        js_r2r_read_entries(&image->r2r, image->entries, &image->entries_failure);
    }
    return image->entries_failure.status == JS_OK || js_fail_as(error, &image->entries_failure);
}

static bool read_entry(js_precompiled *image, const js_r2r_body *body, js_r2r_entry *entry, js_error *error) {
    if (!read_entries(image, error))
        return false;
    *entry = image->entries[body->function];
    return entry->token || js_fail(error, JS_NOT_FOUND, "the image names no method for some code");
}

static js_assembly *find_definition(js_precompiled *image, js_r2r_entry entry, js_error *error) {
    if (js_token_table(entry.token) == JS_TABLE_METHOD_DEF)
        return js_precompiled_assembly(image, entry.module, error);
    js_error_set(error, JS_NOT_FOUND,
                 "the method is defined in an assembly that the image knows only by name");
    return NULL;
}

static bool may_match(js_precompiled *image, js_r2r_entry entry, const char *pattern) {
    js_assembly *assembly = find_definition(image, entry, NULL);
    const char *name = assembly ? js_metadata_string(&assembly->metadata, entry.token, JS_METHOD_NAME) : NULL;
    return !name || !js_metadata_check(&assembly->metadata, NULL) || js_pattern_allows_name(pattern, name);
}

/* A body without an entry point goes with the one before it. */
static uint32_t next_candidate(js_precompiled *image, uint32_t function, const char *pattern) {
    if (!pattern || !read_entries(image, NULL) || !image->entries[function].token)
        return function;
    while (function < image->r2r.function_count &&
           !(image->entries[function].token && may_match(image, image->entries[function], pattern)))
        function++;
    return function;
}

bool js_precompiled_list(js_precompiled *image, const char *pattern, js_code_visitor *visit, void *context,
                         js_error *error) {
    js_r2r_body body;
    for (uint32_t function = next_candidate(image, 0, pattern); function < image->r2r.function_count;
         function = next_candidate(image, function + body.function_count, pattern))
        if (!js_r2r_body_at(&image->r2r, function, &body, error) ||
            !visit(context, &(js_code){.start = image->base + body.rva, .size = body.size}, error))
            return false;
    return true;
}

static bool identify_instance(js_precompiled *image, js_r2r_entry entry, js_method *method, js_error *error) {
    JS_AUTO_BUFFER text = {0};
    js_speller speller;
    js_cursor signature;
    if (!js_precompiled_spell(image, entry.signature, &speller, &signature, &text, error))
        return false;
    size_t name_end = js_r2r_spell_instance(&speller, &signature).name_end;
    if (!js_speller_finish(&speller, error))
        return false;
    js_identity *identity = &method->identity;
    identity->signature = js_arena_string(&method->arena, js_buffer_text(&text) + name_end);
    js_buffer_truncate(&text, name_end);
    identity->name = js_arena_string(&method->arena, js_buffer_text(&text));
    const js_assembly *assembly = find_definition(image, entry, NULL);
    identity->assembly = assembly ? js_arena_string(&method->arena, assembly->file_name) : NULL;
    return (identity->name && identity->signature) || js_fail_memory(error);
}

/* From .NET 11, the code that resumes an async method has no entry point, and comes right after the method.
 */
static bool identify_resumption(js_precompiled *image, const js_r2r_body *body, js_method *method) {
    uint32_t rva;
    js_r2r_body previous;
    js_r2r_entry entry;
    js_method owner = {0};
    bool is_async = js_r2r_function_start(&image->r2r, body->function - 1, &rva, NULL) &&
                    js_r2r_find_body(&image->r2r, rva, &previous, NULL) &&
                    read_entry(image, &previous, &entry, NULL) && entry.signature &&
                    identify_instance(image, entry, &owner, NULL) &&
                    js_text_ends_with(owner.identity.signature, " async");
    if (is_async) {
        method->identity.name = js_arena_string(&method->arena, owner.identity.name);
        method->identity.signature =
            js_arena_format(&method->arena, "%s resumption", owner.identity.signature);
    }
    js_arena_deinit(&owner.arena);
    return method->identity.name;
}

static bool decode_identity(js_precompiled *image, const js_r2r_body *body, js_method *method,
                            js_error *error) {
    js_r2r_entry entry;
    method->identity.tier = "ReadyToRun";
    if (!read_entry(image, body, &entry, error))
        return identify_resumption(image, body, method);
    if (entry.signature)
        return identify_instance(image, entry, method, error);
    js_assembly *assembly = find_definition(image, entry, error);
    return assembly && js_assembly_identify(assembly, entry.token, NULL, method, error);
}

static js_clr_body describe(const js_precompiled *image, const js_r2r_body *body) {
    const js_r2r *r2r = &image->r2r;
    return (js_clr_body){
        .base = image->base,
        .functions = image->base + r2r->functions_rva + (uint64_t)body->function * r2r->function_size,
        .function_count = body->function_count,
        .debug_format = r2r->debug_format,
    };
}

/* The ordinary entry of a method that the runtime suspends only calls its async form. It has debug info, but
 * for IL that the compiler made up. */
static bool check_not_thunk(js_assembly *assembly, uint32_t token, js_method *method, js_error *error) {
    enum { IS_ASYNC = 0x2000 };
    if (!(js_metadata_get(&assembly->metadata, token, JS_METHOD_IMPL_FLAGS) & IS_ASYNC))
        return js_metadata_check(&assembly->metadata, error);
    const char *signature = js_method_identity(method)->signature;
    return (signature && strstr(signature, ") async")) ||
           js_fail(error, JS_NOT_FOUND, "the thunk of an async method has no source");
}

static bool decode_debug_info(js_precompiled *image, const js_r2r_body *body, js_method *method,
                              js_method_part part, js_error *error) {
    js_r2r_entry entry;
    js_pe_range range;
    if (!js_r2r_debug_info(&image->r2r, body->function, &range, error) ||
        !read_entry(image, body, &entry, error))
        return false;
    js_assembly *assembly = find_definition(image, entry, error);
    js_clr_body parts = describe(image, body);
    parts.debug_info = image->base + range.rva;
    return assembly && check_not_thunk(assembly, entry.token, method, error) &&
           (part == JS_PART_LINES ? js_clr_body_lines : js_clr_body_variables)(method, &parts, assembly,
                                                                               entry.token, error);
}

static bool decode_clauses(const js_precompiled *image, const js_r2r_body *body, js_method *method,
                           js_error *error) {
    js_bytes records;
    return js_r2r_clauses(&image->r2r, body->rva, &records, error) &&
           js_clr_clauses(method, records, JS_R2R_CLAUSE_SIZE, error);
}

static bool is_fragment(const js_precompiled *image, const js_clr_body *parts, uint32_t index) {
    js_clr_function function;
    return js_clr_function_read(image->target, parts->base, parts->functions, index, &function, NULL) &&
           js_clr_function_is_fragment(image->target, &function);
}

/* Unlike js_clr_body_funclets, this also serves the CPUs whose unwind data is not read. */
static bool decode_funclets(const js_precompiled *image, const js_r2r_body *body, js_method *method,
                            js_error *error) {
    uint32_t *starts = js_arena_alloc(&method->arena, body->function_count - 1, sizeof *starts);
    if (!starts)
        return js_fail_memory(error);
    js_clr_body parts = describe(image, body);
    size_t count = 0;
    for (uint32_t i = 1, rva; i < body->function_count; i++) {
        if (!js_r2r_function_start(&image->r2r, body->function + i, &rva, error))
            return false;
        if (!is_fragment(image, &parts, i))
            starts[count++] = rva - body->rva;
    }
    method->funclets = (js_funclet_table){starts, count};
    return true;
}

bool js_precompiled_decode(js_precompiled *image, js_method *method, js_method_part part, js_error *error) {
    js_r2r_body body;
    if (!find_body(image, method->code.start, &body, error))
        return false;
    js_clr_body parts = describe(image, &body);
    if (part == JS_PART_VARIABLES && !js_target_cpu(image->target)->register_count)
        return js_fail(error, JS_UNSUPPORTED, "the variables of %s code are not read",
                       js_gc_arch_name(image->r2r.arch));
    switch (part) {
    case JS_PART_IDENTITY:
        return decode_identity(image, &body, method, error);
    case JS_PART_RULES:
        return js_clr_body_rules(method, &parts, error);
    case JS_PART_LINES:
    case JS_PART_VARIABLES:
        return decode_debug_info(image, &body, method, part, error);
    case JS_PART_CLAUSES:
        return decode_clauses(image, &body, method, error);
    case JS_PART_FUNCLETS:
        return decode_funclets(image, &body, method, error);
    default:
        method->gc = (js_gc_source){image->base + body.gc_info, image->r2r.gc_format, image->r2r.arch};
        return true;
    }
}
