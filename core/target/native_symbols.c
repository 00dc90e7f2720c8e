/* Names and lines of native code. */
#include "target/debug_sections.h"
#include "target/demangle.h"
#include "target/module_state.h"

#include <dwarf.h>

typedef struct cached_place {
    js_native_place place;
    bool has_line;
} cached_place;

static bool is_export(const GElf_Sym *symbol, const char *found, const char *wanted) {
    return found && symbol->st_shndx != SHN_UNDEF && strcmp(found, wanted) == 0;
}

Elf_Scn *js_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header) {
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

bool js_module_export(js_target *target, const js_module *module, const char *name, uint64_t *address) {
    uint64_t bias;
    Elf *elf = js_module_elf_if_present(target, module, &bias);
    GElf_Shdr header;
    GElf_Sym symbol;
    /* Asking libdw would open the module's debug file, so it serves only images without sections. */
    Elf_Scn *section = elf ? js_section_of_type(elf, SHT_DYNSYM, &header) : NULL;
    if (section) {
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
            if (is_export(&symbol, elf_strptr(elf, header.sh_link, symbol.st_name), name)) {
                *address = symbol.st_value + bias;
                return true;
            }
        return false;
    }
    Dwfl_Module *opened = js_module_state_of(module)->dwfl_module;
    int count = elf ? dwfl_module_getsymtab(opened) : 0;
    for (int i = 0; i < count; i++) {
        const char *found = dwfl_module_getsym_info(opened, i, &symbol, address, NULL, NULL, NULL);
        if (is_export(&symbol, found, name))
            return true;
    }
    return false;
}

bool js_module_find_data(js_target *target, const js_module *module, js_bytes sought, uint64_t *address,
                         js_error *error) {
    enum { SEGMENT_LIMIT = 16 << 20 };
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, error);
    size_t count = 0;
    if (!elf)
        return false;
    elf_getphdrnum(elf, &count);
    /* The last such segment is .data, and any before it holds only what the loader relocates. */
    for (GElf_Phdr segment; count && gelf_getphdr(elf, (int)--count, &segment);) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W) || segment.p_filesz > SEGMENT_LIMIT)
            continue;
        JS_AUTO_FREE char *data = malloc(segment.p_filesz + 1);
        if (!data)
            return js_fail_memory(error);
        if (!js_target_read(target, segment.p_vaddr + bias, data, segment.p_filesz, error))
            return false;
        const char *found = memmem(data, segment.p_filesz, sought.data, sought.size);
        if (found) {
            *address = segment.p_vaddr + bias + (found - data);
            return true;
        }
    }
    return js_fail(error, JS_NOT_FOUND, "%s lacks some data that it should have", module->path);
}

const js_module *js_native_export(js_target *target, const char *name, uint64_t *address) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++)
        if (js_module_export(target, module, name, address))
            break;
    return module;
}

static void find_symbol(js_target *target, js_module_state *state, uint64_t address, js_native_place *place) {
    /* IA-64's assembler takes a function's size while it still holds up to eight bundles back. */
    enum { BUNDLE = 16, HELD_BACK = 8 * BUNDLE };
    uint64_t most_slack = js_target_cpu(target) == &js_cpu_ia64 ? HELD_BACK : 0, start = 0;
    const char *name = NULL;
    for (uint64_t slack = 0; !name && slack <= most_slack; slack += BUNDLE)
        name = js_symbol_index_find(&state->symbols, state->dwfl_module, address, slack, &start);
    if (!name)
        return;
    JS_AUTO_BUFFER plain = {0};
    JS_AUTO_FREE char *unversioned = strndup(name, strcspn(name, "@"));
    js_put_symbol(target, &plain, unversioned ? unversioned : name);
    place->function = plain.failed ? NULL : js_arena_string(&state->arena, js_buffer_text(&plain));
    place->function_start = start;
}

/* libdw finds units through .debug_aranges alone, which clang does not write. */
bool js_module_unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Die *unit, uint64_t *bias) {
    Dwarf *dwarf = dwfl_module_getdwarf(module, bias);
    if (!dwarf || dwarf_addrdie(dwarf, address - *bias, unit))
        return dwarf;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address - *bias) > 0)
            return true;
    return false;
}

/* The file that has the symbols is the one that has the DWARF. */
static void inflate_once(js_module_state *state) {
    GElf_Sym symbol;
    GElf_Addr address;
    Elf *elf = NULL;
    if (!state->has_inflated &&
        dwfl_module_getsym_info(state->dwfl_module, 0, &symbol, &address, NULL, &elf, NULL))
        js_inflate_debug_sections(elf, &state->debug_sections);
    state->has_inflated = true;
}

static void find_line(js_module_state *state, uint64_t address, js_native_place *place) {
    inflate_once(state);
    Dwarf_Die unit;
    uint64_t bias;
    bool has_unit = js_module_unit_at(state->dwfl_module, address, &unit, &bias);
    Dwarf_Line *row = has_unit ? dwarf_getsrc_die(&unit, address - bias) : NULL;
    int line;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    if (!file || dwarf_lineno(row, &line) != 0 || line <= 0)
        return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    bool is_relative = file[0] != '/' && folder && folder[0] == '/';
    place->file = is_relative ? js_arena_format(&state->arena, "%s/%s", folder, file) : file;
    place->line = place->file ? line : 0;
}

static js_native_place look_up(js_target *target, uint64_t address, bool wants_line) {
    js_native_place nameless = {.module = js_module_at(target, address)};
    if (!nameless.module || !js_module_dwfl(target, nameless.module, NULL))
        return nameless;
    js_module_state *state = js_module_state_of(nameless.module);
    cached_place *cached = js_map_get(&state->places, address);
    if (!cached) {
        cached = js_arena_alloc(&state->arena, 1, sizeof *cached);
        if (!cached || !js_map_put(&state->places, address, cached))
            return nameless;
        cached->place = nameless;
        find_symbol(target, state, address, &cached->place);
    }
    if (wants_line && !cached->has_line) {
        cached->has_line = true;
        find_line(state, address, &cached->place);
    }
    return cached->place;
}

js_native_place js_native_symbol(js_target *target, uint64_t address) {
    return look_up(target, address, false);
}

js_native_place js_native_symbol_and_line(js_target *target, uint64_t address) {
    return look_up(target, address, true);
}
