#include "target/debug_file.h"

#include "support/file.h"
#include "target/debug_sections.h"
#include "target/module_state.h"

#include <elfutils/libdwelf.h>

typedef struct search {
    js_target *target;
    js_bytes build_id;
    char **found_name;
} search;

static int open_if_same_build(const search *self, const js_buffer *path) {
    int descriptor = js_file_open(js_buffer_text(path), NULL);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const void *found;
    bool is_same = elf && self->build_id.size &&
                   dwelf_elf_gnu_build_id(elf, &found) == (ssize_t)self->build_id.size &&
                   memcmp(found, self->build_id.data, self->build_id.size) == 0;
    elf_end(elf);
    if (is_same)
        *self->found_name = strdup(js_buffer_text(path));
    else
        js_close_descriptor(&descriptor);
    return is_same ? descriptor : -1;
}

/* A container or a sysroot has debug packages of its own. */
static int find_in_targets_root(const search *self, const char *path) {
    JS_AUTO_BUFFER local_path = {0};
    js_target_locate(self->target, path, &local_path);
    return open_if_same_build(self, &local_path);
}

static int find_by_build_id(const search *self) {
    JS_AUTO_BUFFER path = {0};
    js_buffer_put(&path, "/usr/lib/debug/.build-id/");
    for (size_t i = 0; i < self->build_id.size; i++)
        js_buffer_printf(&path, "%02x%s", self->build_id.data[i], i ? "" : "/");
    js_buffer_put(&path, ".debug");
    return find_in_targets_root(self, js_buffer_text(&path));
}

static int find_by_link(const search *self, const char *file_name, const char *link) {
    if (link[0] == '/')
        return find_in_targets_root(self, link);
    const char *slash = file_name ? strrchr(file_name, '/') : NULL;
    if (!slash)
        return -1;
    JS_AUTO_BUFFER beside = {0};
    js_buffer_printf(&beside, "%.*s/%s", (int)(slash - file_name), file_name, link);
    return open_if_same_build(self, &beside);
}

/* libdw asks for the shared file once the module has DWARF. */
static bool wants_shared_file(Dwfl_Module *module) {
    Dwarf_Addr bias;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    return bias != (Dwarf_Addr)-1;
}

static js_bytes wanted_build_id(Dwfl_Module *module, bool is_shared) {
    const void *shared = NULL;
    const unsigned char *own = NULL;
    Dwarf_Addr ignored;
    ssize_t size = is_shared ? dwelf_dwarf_gnu_debugaltlink(dwfl_module_getdwarf(module, &ignored),
                                                            &(const char *){0}, &shared)
                             : dwfl_module_build_id(module, &own, &ignored);
    return (js_bytes){is_shared ? shared : own, JS_MAX(size, 0)};
}

static bool check_file(int descriptor, js_error *error) {
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool is_sound = !elf || js_check_debug_sections(elf, error);
    elf_end(elf);
    return is_sound;
}

int js_find_debug_file(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
                       const char *file_name, const char *link, GElf_Word crc, char **found_name) {
    /* This machine's own debug packages are trusted. */
    int descriptor =
        dwfl_build_id_find_debuginfo(module, userdata, name, base, file_name, link, crc, found_name);
    if (descriptor >= 0)
        return descriptor;

    js_module_state *state = *userdata;
    bool is_shared = wants_shared_file(module);
    search self = {state->target, wanted_build_id(module, is_shared), found_name};
    if ((descriptor = find_by_build_id(&self)) < 0 && link)
        descriptor = find_by_link(&self, file_name, link);
    js_error error;
    if (descriptor >= 0 && check_file(descriptor, &error))
        return descriptor;
    if (descriptor >= 0) {
        js_target_note(state->target, "cannot read the debug file of %s: %s", name, error.message);
        close(descriptor);
        free(*found_name);
        *found_name = NULL;
    }

    /* Else libdw would later open this path by itself, unchecked. It lies in a private copy of the file. */
    if (is_shared && link)
        *(char *)link = '\0';
    if (!is_shared && !js_mini_symbols_show(&state->mini_symbols, &error))
        js_target_note(state->target, "cannot read the symbols of %s: %s", name, error.message);
    return -1;
}
