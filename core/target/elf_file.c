#include "target/elf_file.h"

#include "support/file.h"
#include "target/elf_header.h"

#include <gelf.h>

typedef struct elf_file {
    js_bytes contents;
    char *path;
    js_mappings segments;
    JS_VECTOR(uint64_t) stored_ends; /* for each segment, where its bytes in the file give way to zeros */
} elf_file;

static size_t read_memory(void *source, uint64_t address, void *buffer, size_t size) {
    const elf_file *file = source;
    for (size_t i = file->segments.count; i-- > 0;) {
        const js_mapping *segment = &file->segments.items[i];
        if (address < segment->start || address >= segment->end)
            continue;
        uint64_t stored_end = JS_MAX(file->stored_ends.items[i], address);
        size_t wanted = JS_MIN(size, segment->end - address), stored = JS_MIN(wanted, stored_end - address);
        js_cursor cursor = js_cursor_at(file->contents, segment->file_offset + (address - segment->start));
        js_bytes bytes = js_cursor_take(&cursor, JS_MIN(stored, js_cursor_remaining(&cursor)));
        if (bytes.size)
            memcpy(buffer, bytes.data, bytes.size);
        if (bytes.size < stored)
            return bytes.size;
        memset((uint8_t *)buffer + stored, 0, wanted - stored);
        return wanted;
    }
    return 0;
}

static bool list_mappings(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    (void)paths;
    const elf_file *file = source;
    for (size_t i = 0; i < file->segments.count; i++)
        if (!js_vector_push(mappings, file->segments.items[i]))
            return js_fail_memory(error);
    return true;
}

static void close_file(void *source) {
    elf_file *file = source;
    js_file_unmap(&file->contents);
    free(file->segments.items);
    free(file->stored_ends.items);
    free(file->path);
    free(file);
}

static bool add_segment(elf_file *file, const GElf_Phdr *header) {
    uint64_t lead = header->p_vaddr % JS_ELF_HEADER_PAGE;
    js_mapping segment = {
        .start = header->p_vaddr - lead,
        .end = header->p_vaddr + header->p_memsz,
        .file_offset = header->p_offset - lead,
        .flags = JS_MAP_READ | (header->p_flags & PF_W ? JS_MAP_WRITE : 0) |
                 (header->p_flags & PF_X ? JS_MAP_EXECUTE : 0),
        .path = file->path,
    };
    js_mapping none = {0},
               *last = file->segments.count ? &file->segments.items[file->segments.count - 1] : &none;
    if (header->p_type != PT_LOAD || segment.end <= segment.start ||
        (last != &none && segment.start <= last->start))
        return true;
    last->end = JS_MIN(last->end, segment.start);
    return js_vector_push(&file->stored_ends, header->p_vaddr + header->p_filesz) &&
           js_vector_push(&file->segments, segment);
}

static const js_cpu *read_headers(elf_file *file, const char *path, js_error *error) {
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file->contents.data, file->contents.size);
    GElf_Ehdr header;
    GElf_Phdr segment;
    bool has_header = gelf_getehdr(elf, &header), has_memory = true;
    for (int i = 0; has_header && has_memory && gelf_getphdr(elf, i, &segment); i++)
        has_memory = add_segment(file, &segment);
    elf_end(elf);
    const js_cpu *cpu = has_header ? js_cpu_of_elf_machine(header.e_machine) : NULL;
    if (!has_memory)
        (void)js_fail_memory(error);
    else if (has_header && header.e_type == ET_CORE)
        js_error_set(error, JS_USAGE, "%s is a core file: give it with --core", path);
    else if (!file->segments.count)
        js_error_set(error, JS_UNSUPPORTED, "%s is not a whole ELF program or shared library", path);
    else if (!cpu)
        js_error_set(error, JS_UNSUPPORTED, "%s is for a CPU that jitscope does not know", path);
    else
        return cpu;
    return NULL;
}

js_target *js_elf_file_open(const char *path, js_error *error) {
    static const js_target_ops ops = {.read = read_memory, .mappings = list_mappings, .close = close_file};
    elf_file *file = calloc(1, sizeof *file);
    if (!file) {
        (void)js_fail_memory(error);
        return NULL;
    }
    const js_cpu *cpu = NULL;
    if (!(file->path = realpath(path, NULL)))
        js_error_set_errno(error, "cannot open %s", path);
    else if (js_file_map(path, &file->contents, error))
        cpu = read_headers(file, path, error);
    if (cpu)
        return js_target_create(cpu, &ops, file, error);
    close_file(file);
    return NULL;
}
