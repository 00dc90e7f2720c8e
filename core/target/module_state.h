/* The inside of a module, shared by the files of this folder. */
#ifndef JS_TARGET_MODULE_STATE_H
#define JS_TARGET_MODULE_STATE_H

#include "support/map.h"
#include "target/mini_symbols.h"
#include "target/native.h"
#include "target/symbol_index.h"

typedef struct js_module_state {
    js_module module;
    js_target *target;
    uint64_t identity;
    uint64_t checked_epoch;
    uint64_t hole_start, hole_end; /* between its segments, and not its own */
    js_arena arena;

    bool opened, has_file;
    js_error failure;
    const char *local_path;
    int descriptor; /* until libdw takes it */
    Elf *elf;       /* likewise */
    js_buffer image;
    Dwfl *dwfl;
    Dwfl_Module *dwfl_module;

    js_mini_symbols mini_symbols;
    bool has_inflated;
    js_bytes debug_sections;
    js_module_memo memo;
    js_symbol_index symbols;
    js_map places; /* by address */
} js_module_state;

static inline js_module_state *js_module_state_of(const js_module *module) {
    return (js_module_state *)module;
}

/* For a search through every module, where most failures do not matter one by one. */
Elf *js_module_elf_if_present(js_target *target, const js_module *module, uint64_t *bias);
void js_module_close(js_module_state *state);
/* The first section of that type, or NULL. */
Elf_Scn *js_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header);

#endif
