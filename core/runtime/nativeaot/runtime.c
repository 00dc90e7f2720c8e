#include "runtime/nativeaot/nativeaot.h"
#include "runtime/traits.h"

#include <stdio.h>

enum { SUSPEND_SIGNAL = 34 /* glibc's SIGRTMIN */ };

static void close_runtime(js_runtime *runtime) {
    js_aot *aot = js_aot_of(runtime);
    js_buffer_deinit(&aot->hydrated);
    js_buffer_deinit(&aot->assemblies);
    free(aot->symbols.items);
    free(aot->names.items);
    free(aot->frozen.items);
    js_map_deinit(&aot->type_symbols);
    js_map_deinit(&aot->types.entries);
    js_map_deinit(&aot->lines.entries);
    js_map_deinit(&aot->method_entries);
    js_clr_heap_deinit(&aot->heap);
    js_arena_deinit(&aot->arena);
    free(aot);
}

static bool open_runtime(js_runtime *runtime, js_error *error) {
    js_aot found = {.runtime = runtime, .target = runtime->target};
    if (!js_aot_find_image(&found, error))
        return false;
    js_aot *aot = runtime->state = malloc(sizeof *aot);
    if (!aot)
        return js_fail_memory(error);
    *aot = found;
    runtime->library = aot->module;
    snprintf(runtime->description, sizeof runtime->description, ".NET %u NativeAOT", aot->version->dotnet);
    return true;
}

static bool decode(js_method *method, js_method_part part, js_error *error) {
    static js_aot_decoder *const decoders[JS_PART_COUNT] = {
        [JS_PART_IDENTITY] = js_aot_decode_identity,
        [JS_PART_RULES] = js_aot_decode_rules,
        [JS_PART_LINES] = js_aot_decode_lines,
        [JS_PART_VARIABLES] = js_aot_decode_variables,
        [JS_PART_CLAUSES] = js_aot_decode_clauses,
        [JS_PART_FUNCLETS] = js_aot_decode_funclets,
        [JS_PART_GC] = js_aot_decode_gc,
    };
    return decoders[part](method, error);
}

static const char *caution(const js_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->bodies.count; i++)
        if (snapshot->bodies.items[i].identity.is_vague)
            return "without the program's .dbg file beside it, helpers, statics and generic "
                   "instantiations have no names, so the methods that use them are unresolved";
    return NULL;
}

const js_runtime_ops js_runtime_nativeaot = {
    .open = open_runtime,
    .close = close_runtime,
    .find = js_aot_find,
    .list = js_aot_list,
    .decode = decode,
    .repair = js_aot_repair,
    .private_signals = (const int[]){SUSPEND_SIGNAL, 0},
    .traits = &(const js_runtime_traits){.caution = caution},
    .objects = &js_aot_objects,
    .referents = &js_aot_referents,
};
