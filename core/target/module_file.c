/* Opening a module for libdw: from its file, or else from the target's memory. */
#include "support/file.h"
#include "target/debug_file.h"
#include "target/debug_sections.h"
#include "target/elf_header.h"
#include "target/module_state.h"
#include "target/target_state.h"

enum { MEMORY_IMAGE_LIMIT = 64 << 20 };

static int find_elf(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base, char **file_name,
                    Elf **elf) {
    (void)module, (void)name, (void)base;
    js_module_state *state = *userdata;
    int descriptor = state->descriptor;
    *elf = state->elf;
    *file_name = descriptor < 0 ? NULL : strdup(state->local_path);
    state->descriptor = -1;
    state->elf = NULL;
    return descriptor;
}

static const Dwfl_Callbacks callbacks = {.find_elf = find_elf, .find_debuginfo = js_find_debug_file};

static bool open_file(js_target *target, js_module_state *state, js_error *error) {
    JS_AUTO_BUFFER path = {0};
    js_target_locate(target, state->module.path, &path);
    if (path.failed || !(state->local_path = js_arena_string(&state->arena, js_buffer_text(&path))))
        return js_fail_memory(error);
    int descriptor = js_file_open(state->local_path, error);
    if (descriptor < 0)
        return false;
    if (js_elf_file_has_identity(descriptor, state->identity)) {
        state->descriptor = descriptor;
        state->has_file = true;
        return true;
    }
    close(descriptor);
    return js_fail(error, JS_MISMATCH, "%s is not the build that the program loaded", state->local_path);
}

/* Loaded segments hold the CFI and the exported symbols, which is all that unwinding needs. */
static bool open_memory(js_target *target, js_module_state *state, bool has_sections) {
    const js_mappings *mappings = js_target_mappings(target, NULL);
    const js_mapping *first = js_target_mapping_at(target, state->module.start);
    if (!mappings || !first)
        return false;
    js_buffer *image = &state->image;
    for (const js_mapping *part = first;
         part < mappings->items + mappings->count && part->start < state->module.end; part++) {
        if (strcmp(part->path, first->path) != 0)
            continue;
        uint64_t size = part->end - part->start;
        if (part->file_offset > MEMORY_IMAGE_LIMIT || size > MEMORY_IMAGE_LIMIT)
            return false;
        size_t growth = JS_MAX(part->file_offset + size, image->size) - image->size;
        void *added = js_buffer_extend(image, growth);
        if (!added)
            return false;
        memset(added, 0, growth);
        /* The last page may reach past the end of the file. */
        size_t got = js_target_read_some(target, part->start, image->data + part->file_offset, size);
        if (got + JS_ELF_HEADER_PAGE <= size && !has_sections)
            return false;
    }
    state->elf = js_elf_from_loaded_image((uint8_t *)image->data, image->size, has_sections);
    return state->elf;
}

static bool open_module(js_target *target, js_module_state *state, js_error *error) {
    elf_version(EV_CURRENT);
    state->target = target;
    if (state->module.path[0] != '/') {
        if (!open_memory(target, state, true))
            return js_fail(error, JS_UNREADABLE, "cannot read %s from memory", state->module.path);
    } else if (!open_file(target, state, error) && !open_memory(target, state, false)) {
        return false;
    }
    state->dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *module = state->dwfl ? dwfl_report_module(state->dwfl, state->module.path,
                                                           state->module.start, state->module.end)
                                      : NULL;
    if (!module)
        return js_fail_memory(error);
    void **userdata;
    dwfl_module_info(module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
    *userdata = state;
    dwfl_report_end(state->dwfl, NULL, NULL);
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    if (!elf)
        return js_fail(error, JS_CORRUPT, "cannot read %s: %s", state->module.path, dwfl_errmsg(-1));
    if (!js_check_debug_sections(elf, error))
        return js_fail_within(error, "cannot read %s", state->module.path);
    state->mini_symbols = js_mini_symbols_hide(elf);
    state->dwfl_module = module;
    return true;
}

static Dwfl_Module *open_once(js_target *target, js_module_state *state) {
    if (!state->opened && !open_module(target, state, &state->failure))
        js_buffer_deinit(&state->image);
    state->opened = true;
    return state->dwfl_module;
}

Dwfl_Module *js_module_dwfl(js_target *target, const js_module *module, js_error *error) {
    js_module_state *state = js_module_state_of(module);
    if (!open_once(target, state)) {
        js_target_note(target, "%s%s", state->failure.message,
                       state->failure.status == JS_LIMIT ? ""
                                                         : "; give the program's own files with --sysroot");
        js_target_note_lacking(target);
        js_fail_as(error, &state->failure);
    }
    return state->dwfl_module;
}

Elf *js_module_elf(js_target *target, const js_module *module, uint64_t *bias, js_error *error) {
    Dwfl_Module *opened = js_module_dwfl(target, module, error);
    return opened ? dwfl_module_getelf(opened, bias) : NULL;
}

Elf *js_module_elf_if_present(js_target *target, const js_module *module, uint64_t *bias) {
    if (!open_once(target, js_module_state_of(module)) && js_target_note_lacking(target))
        return NULL;
    return js_module_elf(target, module, bias, NULL);
}

bool js_module_was_replaced(const js_module *module) {
    return module->path[js_path_length_without_deleted(module->path)];
}

const char *js_module_file(js_target *target, const js_module *module, uint64_t *bias) {
    const js_module_state *state = js_module_state_of(module);
    return js_module_elf_if_present(target, module, bias) && state->has_file ? state->local_path : NULL;
}

js_module_memo *js_module_memo_of(const js_module *module) {
    return &js_module_state_of(module)->memo;
}

void js_module_close(js_module_state *state) {
    js_arena_deinit(&state->memo.arena);
    dwfl_end(state->dwfl);
    elf_end(state->elf);
    js_close_descriptor(&state->descriptor);
    js_buffer_deinit(&state->image);
    js_file_unmap(&state->debug_sections);
    free(state->symbols.symbols.items);
    js_map_deinit(&state->places);
}

bool js_module_section(js_target *target, const js_module *module, const char *name, GElf_Shdr *header) {
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (strcmp(js_section_name(elf, section), name) == 0 && gelf_getshdr(section, header)) {
            header->sh_addr += bias;
            return true;
        }
    }
    return false;
}
