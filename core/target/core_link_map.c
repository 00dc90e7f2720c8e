#include "target/core_link_map.h"

#include "support/file.h"
#include "support/text.h"
#include "target/target_state.h"

#include <gelf.h>
#include <limits.h>

enum { PAGE = 4096, NAME_PIECE = 256, LIBRARY_LIMIT = 4096, DYNAMIC_LIMIT = 1024 };
enum { DEBUG_FIRST_LINK = 8, LINK_BIAS = 0, LINK_NAME = 8, LINK_NEXT = 24 };

typedef struct search {
    js_core_notes *notes;
    const js_target_ops *ops;
    void *source;
    js_arena *arena;
    js_mappings files;
    uint64_t dynamic; /* the program's */
} search;

/* Zero if the core lacks it. */
static uint64_t word_at(const search *self, uint64_t address) {
    uint8_t word[sizeof(uint64_t)];
    return self->ops->read(self->source, address, word, sizeof word) == sizeof word ? js_le64(word) : 0;
}

/* The program's bias follows from its entry point, so `bias` is NULL for it. */
static bool add_segments(search *self, const char *path, Elf *elf, const GElf_Ehdr *header,
                         const uint64_t *bias) {
    uint64_t shift = bias ? *bias : self->notes->entry_point - header->e_entry;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        uint64_t start = shift + segment.p_vaddr, end = start + segment.p_filesz + PAGE - 1;
        js_mapping file = {start - start % PAGE, end - end % PAGE, segment.p_offset - start % PAGE,
                           .path = path};
        if (segment.p_type == PT_DYNAMIC && !bias)
            self->dynamic = start;
        if (segment.p_type == PT_LOAD && file.start < file.end && !js_vector_push(&self->files, file))
            return false;
    }
    return true;
}

/* A library that is not on this machine gets one page, so that it can be named as missing. */
static bool add_file(search *self, const char *path, const char *local_path, const uint64_t *bias) {
    JS_AUTO_CLOSE int descriptor = js_file_open(local_path, NULL);
    Elf *elf = descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool added = gelf_getehdr(elf, &header)
                     ? add_segments(self, path, elf, &header, bias)
                     : !bias || js_vector_push(&self->files, (js_mapping){*bias, *bias + PAGE, .path = path});
    elf_end(elf);
    return added;
}

static uint64_t first_link(const search *self) {
    for (unsigned i = 0; self->dynamic && i < DYNAMIC_LIMIT; i++) {
        uint64_t entry = self->dynamic + i * sizeof(Elf64_Dyn), tag = word_at(self, entry);
        if (tag == DT_DEBUG)
            return word_at(self, word_at(self, entry + offsetof(Elf64_Dyn, d_un)) + DEBUG_FIRST_LINK);
        if (tag == DT_NULL)
            break;
    }
    return 0;
}

static bool add_library(search *self, uint64_t link) {
    char name[PATH_MAX] = {0};
    /* A debugger gives all that it is asked for or nothing, and the next page may not be there. */
    uint64_t address = word_at(self, link + LINK_NAME);
    for (size_t size = 0, got = 1; got && size == strlen(name) && size < sizeof name - NAME_PIECE;
         size += got)
        got = self->ops->read(self->source, address + size, name + size,
                              NAME_PIECE - (address + size) % NAME_PIECE);
    /* The program has no name here, and the kernel's image has no folder. */
    if (name[0] != '/')
        return true;
    uint64_t bias = word_at(self, link + LINK_BIAS);
    const char *path = js_arena_string(self->arena, name);
    JS_AUTO_BUFFER local_path = {0};
    self->ops->locate(self->source, name, &local_path);
    return path && !local_path.failed && add_file(self, path, js_buffer_text(&local_path), &bias);
}

static bool publish_files(search *self) {
    js_mappings *files = &self->notes->files;
    for (; self->files.count; self->files.count--)
        if (!js_vector_push(files, self->files.items[self->files.count - 1]))
            return false;
    js_mappings_sort(files);
    return true;
}

bool js_core_files_from_link_map(js_core_notes *notes, const char *executable, const char **name,
                                 const js_target_ops *ops, void *source, js_arena *arena, js_error *error) {
    search self = {.notes = notes, .ops = ops, .source = source, .arena = arena};
    elf_version(EV_CURRENT);
    *name = *executable == '/' ? executable : js_arena_format(arena, "/%s", js_path_base(executable));
    /* The program comes first, since the loader's name is read from its text. */
    bool added = *name && add_file(&self, *name, executable, NULL) && publish_files(&self);
    uint64_t link = first_link(&self);
    for (unsigned count = 0; added && link && count < LIBRARY_LIMIT; count++) {
        added = add_library(&self, link);
        link = word_at(&self, link + LINK_NEXT);
    }
    added = added && publish_files(&self);
    free(self.files.items);
    return added || js_fail_memory(error);
}
