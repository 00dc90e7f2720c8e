/* Naming the JIT's helpers in a runtime that has no symbols, from the tables by which it binds them. */
#include "runtime/coreclr/naming/naming.h"

#include "runtime/coreclr/naming/library_copy.h"
#include "support/text.h"

enum { HELPER_TABLE_GLOBAL = 6, DYNAMIC_TABLE_GLOBAL = 7, HELPER_LIMIT = 1024 };

typedef struct helper_tables {
    js_clr_naming *naming;
    const js_library_copy *pointers; /* the runtime's */
    uint64_t entries; /* for each helper: its address, or a small number, one more than its cell's index */
    uint64_t cells;
    uint64_t method_ids; /* for each cell, the binder's number for its managed method; 0 if not needed */
    uint64_t methods;    /* the MethodDescs that the binder has loaded, by those numbers */
} helper_tables;

/* The binder numbers the methods of CoreLib that the runtime uses, from 1. */
static uint32_t bound_method_id(const helper_tables *self, const js_library_copy *texts, uint64_t binder,
                                const char *wanted) {
    enum { DESCRIPTIONS = 40, METHOD_COUNT = 58, DESCRIPTION_SIZE = 24, DESCRIPTION_NAME = 8 };
    uint64_t descriptions = js_clr_word(self->naming, binder + DESCRIPTIONS);
    uint16_t count = js_clr_word(self->naming, binder + METHOD_COUNT);
    for (uint64_t i = 0; i < count; i++) {
        const char *name = js_library_text(
            texts, js_library_word(self->pointers, descriptions + DESCRIPTION_SIZE * i + DESCRIPTION_NAME));
        if (name && strcmp(name, wanted) == 0)
            return i + 1;
    }
    return 0;
}

/* From .NET 11 code calls most managed helpers like any method, and their cells stay empty. The table that
 * leads to those methods has no symbol, so it is found by the helpers at `range_check` and just after. */
static void find_managed_helpers(helper_tables *self, uint64_t range_check) {
    enum { BINDER_METHODS = 16 };
    static const char *const neighbours[] = {"ThrowIndexOutOfRangeException", "ThrowOverflowException",
                                             "ThrowDivideByZeroException"};
    const js_coreclr *clr = self->naming->clr;
    uint64_t binder;
    if (clr->layout.major < 11 ||
        !js_coreclr_descriptor_global(clr->target, &clr->layout, "CoreLib", &binder))
        return;
    JS_AUTO_LIBRARY_COPY texts = js_library_read(clr->target, clr->library, JS_LIBRARY_TEXTS);
    uint32_t ids[JS_COUNT(neighbours)];
    for (size_t i = 0; i < JS_COUNT(neighbours); i++)
        if (!(ids[i] = htole32(bound_method_id(self, &texts, binder, neighbours[i]))))
            return;
    uint64_t found = js_library_find(&texts, ids, sizeof ids);
    uint64_t cell = js_library_word(self->pointers, self->entries + JS_CLR_WORD * range_check) - 1;
    self->method_ids = found ? found - sizeof *ids * cell : 0;
    self->methods = js_clr_word(self->naming, binder + BINDER_METHODS);
}

static uint64_t managed_helper(const helper_tables *self, uint64_t cell) {
    uint32_t id = self->method_ids ? js_clr_word(self->naming, self->method_ids + sizeof id * cell) : 0;
    return id ? js_clr_word(self->naming, self->methods + (uint64_t)JS_CLR_WORD * id) : 0;
}

static void add_helper(const helper_tables *tables, uint64_t index, const char *jit_name) {
    js_clr_naming *self = tables->naming;
    /* Renamed in .NET 10. */
    bool is_renamed = strcmp(jit_name, JS_HELPER_PREFIX "NEWARR_1_OBJ") == 0;
    const char *name =
        js_arena_string(&self->namer->arena, is_renamed ? JS_HELPER_PREFIX "NEWARR_1_PTR" : jit_name);
    uint64_t entry = js_library_word(tables->pointers, tables->entries + JS_CLR_WORD * index);
    if (entry && entry < HELPER_LIMIT) {
        uint64_t cell = tables->cells + JS_CLR_WORD * (entry - 1);
        js_clr_add_name(self, &self->helpers, cell, name);
        js_clr_add_name(self, &self->helpers, managed_helper(tables, entry - 1), name);
        entry = js_clr_word(self, cell);
    }
    js_method *method = js_runtime_method_at(self->namer->runtime, entry, NULL);
    uint64_t desc = js_clr_precode_method(self, entry);
    if (!desc && method && !method->code.is_stub)
        desc = method->code.handle;
    js_clr_add_name(self, &self->helpers, desc ? desc : entry, name);
}

/* The JIT has the helpers' names, in the order of the runtime's table. */
static bool read_helpers(js_clr_naming *self, const js_module *jit) {
    static const char first_name[] = JS_HELPER_PREFIX "UNDEF";
    JS_AUTO_LIBRARY_COPY texts = js_library_read(self->namer->target, jit, JS_LIBRARY_TEXTS);
    JS_AUTO_LIBRARY_COPY pointers = js_library_read(self->namer->target, jit, JS_LIBRARY_POINTERS);
    JS_AUTO_LIBRARY_COPY runtime_pointers =
        js_library_read(self->namer->target, self->clr->library, JS_LIBRARY_POINTERS);
    uint64_t first = htole64(js_library_find(&texts, first_name, sizeof first_name));
    uint64_t names = first ? js_library_find(&pointers, &first, sizeof first) : 0;
    const char *found[HELPER_LIMIT];
    size_t count = 0;
    uint64_t globals = self->clr->layout.dac_table;
    helper_tables tables = {
        .naming = self,
        .pointers = &runtime_pointers,
        .entries = js_clr_word(self, globals + (uint64_t)JS_CLR_WORD * HELPER_TABLE_GLOBAL),
        .cells = js_clr_word(self, globals + (uint64_t)JS_CLR_WORD * DYNAMIC_TABLE_GLOBAL),
    };
    for (; names && count < HELPER_LIMIT; count++) {
        found[count] = js_library_text(&texts, js_library_word(&pointers, names + JS_CLR_WORD * count));
        if (!found[count] || !js_text_starts_with(found[count], JS_HELPER_PREFIX))
            break;
        if (!tables.methods && strcmp(found[count], JS_HELPER_PREFIX "RNGCHKFAIL") == 0)
            find_managed_helpers(&tables, count);
    }
    for (size_t i = 0; i < count; i++)
        add_helper(&tables, i, found[i]);
    return names != 0;
}

static const js_module *find_jit(js_target *target) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++)
        if (strstr(js_path_base(module->path), "clrjit"))
            return module;
    uint64_t address;
    return js_native_export(target, "jitStartup", &address);
}

const char *js_clr_helper(js_clr_naming *self, uint64_t address) {
    if (!self->has_helpers) {
        self->has_helpers = true;
        /* A single-file program has the JIT and the runtime in one module. */
        const js_module *jit = find_jit(self->namer->target);
        if (!read_helpers(self, jit ? jit : self->clr->library))
            js_target_note(self->namer->target,
                           "the JIT library's names for the runtime's helpers cannot be read");
    }
    return js_map_get(&self->helpers, address);
}
