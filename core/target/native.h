/* The target's ELF modules, with their symbols, lines and CFI from libdw. A module's file is opened when
 * first needed, and is checked against the build id in the target's memory. */
#ifndef JS_TARGET_NATIVE_H
#define JS_TARGET_NATIVE_H

#include "target/target.h"

#include <elfutils/libdwfl.h>

typedef struct js_module {
    const char *path; /* as the target knows it */
    uint64_t start, end;
} js_module;

/* Modules and the strings that come from them stay valid until the target is destroyed. */
const js_module *js_module_at(js_target *target, uint64_t address);
/* Whether the address can be run, or may be where a core does not say. */
bool js_target_has_code_at(js_target *target, uint64_t address);
/* The modules that are mapped now, in ascending order; NULL past the last. */
const js_module *js_module_by_index(js_target *target, size_t index);

/* Fails, and leaves a note on the target, if the file is missing or belongs to another build. */
Dwfl_Module *js_module_dwfl(js_target *target, const js_module *module, js_error *error);
/* Adding `bias` to an address in the file gives the target's. */
Elf *js_module_elf(js_target *target, const js_module *module, uint64_t *bias, js_error *error);

/* The module's first section of that name, with `sh_addr` as in the target. */
bool js_module_section(js_target *target, const js_module *module, const char *name, GElf_Shdr *header);

/* Whether its path has led to another file, or to none, since it was loaded. */
bool js_module_was_replaced(const js_module *module);
/* Where this machine has the very file that was loaded, or NULL. */
const char *js_module_file(js_target *target, const js_module *module, uint64_t *bias);

/* What the layers above have worked out from a module's code. It lasts as long as the module. */
typedef struct js_module_memo {
    js_arena arena;
    const void *derived_rules;
} js_module_memo;

js_module_memo *js_module_memo_of(const js_module *module);

/* The DWARF unit that covers an address, whose own addresses are `bias` lower. */
bool js_module_unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Die *unit, uint64_t *bias);

/* Where the module's initialised, writable data first has these bytes; JS_NOT_FOUND if nowhere. */
bool js_module_find_data(js_target *target, const js_module *module, js_bytes sought, uint64_t *address,
                         js_error *error);

/* The address of a symbol that the module defines and exports. */
bool js_module_export(js_target *target, const js_module *module, const char *name, uint64_t *address);
/* The same, in the first module that has it. */
const js_module *js_native_export(js_target *target, const char *name, uint64_t *address);

typedef struct js_native_place {
    const js_module *module; /* NULL outside every module */
    const char *function;    /* demangled; NULL if no symbol covers the address */
    uint64_t function_start;
    const char *file; /* NULL without line information */
    unsigned line;
} js_native_place;

/* Lines cost far more than symbols, the first time for each module. */
js_native_place js_native_symbol(js_target *target, uint64_t address);
js_native_place js_native_symbol_and_line(js_target *target, uint64_t address);

#endif
