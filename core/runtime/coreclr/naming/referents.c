#include "runtime/coreclr/referents.h"

#include "runtime/coreclr/code.h"
#include "runtime/coreclr/cpu.h"
#include "runtime/coreclr/cpu_offsets.h"
#include "runtime/coreclr/naming/naming.h"

enum { OLDEST = 8, DATA_LIMIT = 1 << 20 /* bytes after one method */ };

/* .NET 8, 9, and from 10 */
static const js_clr_naming_layout layouts[] = {
    {.domain_interface_ids = 1712,
     .domain_thread_static_ids = 1976,
     .domain_gc_thread_static_ids = 2240,
     .module_types = 752,
     .module_instantiations = 968,
     .module_statics = 1224},
    {.domain_interface_ids = 1568, .module_types = 624, .module_instantiations = 808},
    {.domain_interface_ids = 896, .module_types = 416, .module_instantiations = 600},
};

static void adapt_to_cpu(const js_coreclr *clr, js_clr_naming_layout *layout) {
    uint16_t *in_domain[] = {&layout->domain_interface_ids, &layout->domain_thread_static_ids,
                             &layout->domain_gc_thread_static_ids};
    uint16_t *in_module[] = {&layout->module_types, &layout->module_instantiations, &layout->module_statics};
    for (size_t i = 0; i < JS_COUNT(in_domain); i++)
        *in_domain[i] = js_coreclr_cpu_offset(clr->target, clr->layout.major, "AppDomain", *in_domain[i]);
    for (size_t i = 0; i < JS_COUNT(in_module); i++)
        *in_module[i] = js_coreclr_cpu_offset(clr->target, clr->layout.major, "Module", *in_module[i]);
}

static bool open_naming(js_namer *namer, js_error *error) {
    js_clr_naming *self = calloc(1, sizeof *self);
    if (!self)
        return js_fail_memory(error);
    namer->state = self;
    self->namer = namer;
    self->clr = js_coreclr_of(namer->runtime);
    const js_coreclr_layout *build = &self->clr->layout;
    js_clr_naming_layout *layout = &self->layout;
    *layout = layouts[JS_MIN(build->major - OLDEST, JS_COUNT(layouts) - 1)];
    adapt_to_cpu(self->clr, layout);
    js_coreclr_descriptor_offset(build, "Module", "TypeDefToMethodTableMap", &layout->module_types);
    js_coreclr_descriptor_offset(build, "Module", "AvailableTypeParams", &layout->module_instantiations);
    self->domain = js_clr_word(self, build->app_domain);
    return true;
}

static void close_naming(js_namer *namer) {
    js_clr_naming *self = namer->state;
    free(self->modules.items);
    free(self->places.items);
    free(self->seeds.items);
    js_map_deinit(&self->helpers);
    js_map_deinit(&self->internal_calls);
    js_map_deinit(&self->interfaces);
    js_map_deinit(&self->numbered_types);
    free(self);
}

static js_referent_kind name_runtime_function(js_clr_naming *self, uint64_t address, js_buffer *name) {
    const char *found = js_clr_helper(self, address);
    if (!found && js_coreclr_in_library(self->clr, address))
        found = js_clr_internal_call(self, address);
    if (!found)
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, found);
    /* A QCall is a P/Invoke like any other. Unlike an FCall, it has no class. */
    return strchr(found, '.') || strstr(found, JS_HELPER_PREFIX) ? JS_REFERENT_HELPER : JS_REFERENT_NATIVE;
}

/* Collectible code reaches its literals through slots, as they cannot be frozen. */
static js_referent_kind name_literal_slot(js_clr_naming *self, uint64_t slot, js_buffer *name) {
    return js_clr_name_literal(self, js_clr_word(self, slot), name);
}

static js_referent_kind name_address(js_namer *namer, js_use use, uint64_t address, js_buffer *name) {
    /* Cheap and certain tests come first. A static field can hold anything, and an import cell can point to a
     * type as an object does, so each must be ruled out before an address is judged by what it points to. */
    static js_referent_kind (*const tests[])(js_clr_naming *, uint64_t, js_buffer *) = {
        js_clr_name_precode_cell, js_clr_name_handle, name_runtime_function,     js_clr_name_image_data,
        js_clr_name_literal,      js_clr_name_code,   js_clr_name_dispatch_cell, js_clr_name_shuffle,
        js_clr_name_static,       js_clr_name_vtable, name_literal_slot,         js_clr_name_characters,
        js_clr_name_slot,
    };
    js_clr_naming *self = namer->state;
    if (use == JS_USE_CALL) {
        js_referent_kind kind = name_runtime_function(self, address, name);
        return kind == JS_REFERENT_UNKNOWN ? js_clr_name_code(self, address, name) : kind;
    }
    if (use == JS_USE_VALUE && !js_namer_is_address(namer, address))
        return JS_REFERENT_NUMBER;
    for (size_t i = 0; i < JS_COUNT(tests); i++) {
        js_referent_kind kind = tests[i](self, address, name);
        if (kind != JS_REFERENT_UNKNOWN)
            return kind;
        js_buffer_truncate(name, 0);
    }
    return JS_REFERENT_UNKNOWN;
}

/* The JIT puts a method's constants and jump tables right after its code, in the same block. */
static bool owns_data(js_namer *namer, js_method *method, uint64_t address) {
    js_clr_naming *self = namer->state;
    js_coreclr_section section;
    uint64_t block;
    bool is_jitted = !method->code.is_stub && method->code.private[JS_CODE_HEADER];
    js_precompiled *image = is_jitted ? NULL : js_clr_image_at(self, method->code.start);
    if (image)
        return js_precompiled_is_constant(image, address);
    return address - method->code.start < method->code.size + (uint64_t)DATA_LIMIT &&
           js_coreclr_section_at(self->clr, method->code.start, &section, NULL) && address < section.end &&
           js_coreclr_block_at(self->clr, &section, address, &block, NULL) && block == method->code.start;
}

const js_referent_ops js_coreclr_referents = {
    .open = open_naming,
    .close = close_naming,
    .name = name_address,
    .refine = js_clr_refine,
    .owns_data = owns_data,
};
