#include "target/core_file.h"

#include "support/file.h"
#include "support/search.h"
#include "support/text.h"
#include "target/core_link_map.h"
#include "target/core_notes.h"
#include "target/elf_header.h"
#include "target/target_state.h"

#include <gelf.h>
#include <sys/stat.h>

enum { NOTES_LIMIT = 256 << 20 };

typedef struct segment {
    uint64_t start, end, offset;
    uint64_t dumped; /* how many of the leading bytes the core was meant to hold */
    unsigned flags;
} segment;

typedef struct mapped_file {
    int descriptor;
    js_error failure;
    bool is_listed;
} mapped_file;

typedef struct core {
    int descriptor;
    Elf *elf;
    uint64_t size;
    bool is_truncated;
    JS_VECTOR(segment) segments;
    js_core_notes notes;
    js_map files; /* mapped_file by a hash of the path */
    js_arena arena;
    const char *sysroot, *executable, *named_executable;
} core;

static const segment *segment_at(const core *self, uint64_t address) {
    const segment *segments = self->segments.items;
    size_t begun = js_count_up_to(segments, self->segments.count, start, address);
    return begun && address < segments[begun - 1].end ? &segments[begun - 1] : NULL;
}

static bool was_dumped(const segment *holder, uint64_t address) {
    return holder && address - holder->start < holder->dumped;
}

static size_t read_at(int descriptor, void *buffer, uint64_t size, uint64_t offset) {
    ssize_t got = pread(descriptor, buffer, size, (off_t)offset);
    return got < 0 ? 0 : got;
}

static size_t read_dumped(const core *self, uint64_t address, void *buffer, size_t size) {
    const segment *holder = segment_at(self, address);
    if (!was_dumped(holder, address))
        return 0;
    uint64_t skip = address - holder->start;
    return read_at(self->descriptor, buffer, JS_MIN(size, holder->dumped - skip), holder->offset + skip);
}

/* A published program is one folder, so what lay beside the program lies beside its stand-in. */
static bool locate_beside_executable(const core *self, const char *path, js_buffer *local_path) {
    if (!self->executable || !self->named_executable)
        return false;
    size_t folder = js_path_base(self->named_executable) - self->named_executable;
    if (strncmp(path, self->named_executable, folder) != 0)
        return false;
    js_buffer_append(local_path, self->executable, js_path_base(self->executable) - self->executable);
    js_buffer_append(local_path, path + folder, js_path_length_without_deleted(path + folder));
    return access(js_buffer_text(local_path), F_OK) == 0;
}

static void locate(void *source, const char *path, js_buffer *local_path) {
    const core *self = source;
    if (self->executable && self->named_executable && strcmp(path, self->named_executable) == 0) {
        js_buffer_put(local_path, self->executable);
        return;
    }
    JS_AUTO_BUFFER beside = {0};
    if (locate_beside_executable(self, path, &beside)) {
        js_buffer_put(local_path, beside.data);
        return;
    }
    js_buffer_put(local_path, self->sysroot);
    js_buffer_append(local_path, path, js_path_length_without_deleted(path));
}

/* Its headers hold a time stamp, or a hash of the contents. */
static bool is_other_assembly(js_bytes dumped, int descriptor) {
    enum { THROUGH_TIME_STAMP = 140 };
    uint8_t headers[THROUGH_TIME_STAMP];
    return dumped.size >= sizeof headers && memcmp(dumped.data, "MZ", strlen("MZ")) == 0 &&
           (read_at(descriptor, headers, sizeof headers, 0) != sizeof headers ||
            memcmp(headers, dumped.data, sizeof headers) != 0);
}

/* The core keeps the first page of each ELF file and of some assemblies, and that tells one build from
 * another. */
static bool matches_core(const core *self, const char *path, int descriptor) {
    for (size_t i = 0; i < self->notes.files.count; i++) {
        const js_mapping *file = &self->notes.files.items[i];
        if (file->file_offset != 0 || strcmp(file->path, path) != 0)
            continue;
        uint8_t page[JS_ELF_HEADER_PAGE];
        js_elf_header header;
        size_t size = read_dumped(self, file->start, page, sizeof page);
        return js_elf_header_parse((js_bytes){page, size}, &header)
                   ? js_elf_file_has_identity(descriptor, header.identity)
                   : !is_other_assembly((js_bytes){page, size}, descriptor);
    }
    return true;
}

static mapped_file *open_mapped(core *self, const char *path) {
    uint64_t key = js_hash(path, strlen(path), 0);
    mapped_file *file = js_map_get(&self->files, key);
    if (file)
        return file;
    JS_AUTO_BUFFER local_path = {0};
    locate(self, path, &local_path);
    file = js_arena_alloc(&self->arena, 1, sizeof *file);
    if (!file || local_path.failed || !js_map_put(&self->files, key, file))
        return NULL;
    file->descriptor = js_file_open(local_path.data, &file->failure);
    if (file->descriptor >= 0 && !matches_core(self, path, file->descriptor)) {
        close(file->descriptor);
        file->descriptor = -1;
        js_error_set(&file->failure, JS_MISMATCH, "%s is not the build that the core recorded",
                     local_path.data);
    }
    return file;
}

static size_t read_mapped(core *self, uint64_t address, void *buffer, size_t size) {
    /* Data that was dumped and then cut off may have differed from the file. Code does not. */
    const segment *holder = segment_at(self, address);
    if (was_dumped(holder, address) && !(holder->flags & JS_MAP_EXECUTE))
        return 0;
    const js_mapping *mapping = js_mappings_find(&self->notes.files, address);
    const mapped_file *file = mapping ? open_mapped(self, mapping->path) : NULL;
    if (!file || file->descriptor < 0)
        return 0;
    /* One page at a time, since the core may hold the next. */
    uint64_t end = JS_MIN(mapping->end - 1, address | (JS_ELF_HEADER_PAGE - 1));
    return read_at(file->descriptor, buffer, JS_MIN(size, end - address + 1),
                   mapping->file_offset + (address - mapping->start));
}

static size_t read_memory(void *source, uint64_t address, void *buffer, size_t size) {
    size_t done = 0;
    while (done < size) {
        uint8_t *rest = (uint8_t *)buffer + done;
        size_t got = read_dumped(source, address + done, rest, size - done);
        if (!got && !(got = read_mapped(source, address + done, rest, size - done)))
            break;
        done += got;
    }
    return done;
}

static void explain(void *source, uint64_t address, js_error *error) {
    core *self = source;
    const js_mapping *mapping = js_mappings_find(&self->notes.files, address);
    const mapped_file *file = mapping ? open_mapped(self, mapping->path) : NULL;
    if (was_dumped(segment_at(self, address), address))
        js_error_set(error, JS_UNREADABLE, "the core is truncated and lacks address 0x%" PRIx64, address);
    else if (file && file->descriptor < 0)
        js_error_set(error, JS_UNREADABLE, "the core lacks address 0x%" PRIx64 ", and %s", address,
                     file->failure.message);
    else
        js_error_set(error, JS_UNREADABLE, "the core lacks address 0x%" PRIx64, address);
}

/* Other mapped files, such as locales, hold nothing that jitscope reads. */
static bool holds_code(const core *self, const js_mapping *mapping) {
    char magic[SELFMAG];
    size_t size = read_dumped(self, mapping->start, magic, sizeof magic);
    return strstr(js_path_base(mapping->path), ".dll") ||
           (size == sizeof magic && memcmp(magic, ELFMAG, SELFMAG) == 0);
}

static size_t list_lacking(void *source, js_buffer *names) {
    core *self = source;
    size_t count = 0;
    for (size_t i = 0; i < self->notes.files.count; i++) {
        const js_mapping *mapping = &self->notes.files.items[i];
        mapped_file *file = holds_code(self, mapping) ? open_mapped(self, mapping->path) : NULL;
        if (!file || file->descriptor >= 0 || file->is_listed)
            continue;
        file->is_listed = true;
        js_buffer_printf(names, "%s%s%s", count++ ? ", " : "", mapping->path,
                         file->failure.status == JS_MISMATCH ? " (another build is there)" : "");
    }
    return count;
}

static bool list_threads(void *source, js_threads *threads, js_error *error) {
    const core *self = source;
    for (size_t i = 0; i < self->notes.threads.count; i++)
        if (!js_vector_push(threads, self->notes.threads.items[i]))
            return js_fail_memory(error);
    return true;
}

static bool list_mappings(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    (void)paths;
    const core *self = source;
    for (size_t i = 0; i < self->notes.files.count; i++) {
        js_mapping file = self->notes.files.items[i];
        const segment *holder = segment_at(self, file.start);
        file.flags = holder ? holder->flags : 0;
        if (!js_vector_push(mappings, file))
            return js_fail_memory(error);
    }
    for (size_t i = 0; i < self->segments.count; i++) {
        const segment *part = &self->segments.items[i];
        js_mapping anonymous = {part->start, part->end, 0, part->flags,
                                part->start == self->notes.vdso ? "[vdso]" : ""};
        if (!js_mappings_find(&self->notes.files, part->start) && !js_vector_push(mappings, anonymous))
            return js_fail_memory(error);
    }
    return true;
}

static void close_core(void *source) {
    core *self = source;
    for (size_t i = 0; i < self->files.capacity; i++) {
        const mapped_file *file = self->files.slots[i].value;
        if (file)
            js_close_descriptor(&file->descriptor);
    }
    js_map_deinit(&self->files);
    js_core_notes_deinit(&self->notes);
    free(self->segments.items);
    js_arena_deinit(&self->arena);
    elf_end(self->elf);
    js_close_descriptor(&self->descriptor);
    free(self);
}

static const js_target_ops core_ops = {
    .read = read_memory,
    .threads = list_threads,
    .mappings = list_mappings,
    .locate = locate,
    .explain = explain,
    .list_lacking = list_lacking,
    .close = close_core,
};

static bool add_segment(core *self, const GElf_Phdr *header, js_error *error) {
    segment part = {header->p_vaddr, header->p_vaddr + header->p_memsz, header->p_offset,
                    JS_MIN(header->p_filesz, header->p_memsz),
                    (header->p_flags & PF_R ? JS_MAP_READ : 0) | (header->p_flags & PF_W ? JS_MAP_WRITE : 0) |
                        (header->p_flags & PF_X ? JS_MAP_EXECUTE : 0)};
    return part.end <= part.start || js_vector_push(&self->segments, part) || js_fail_memory(error);
}

static int compare_segments(const void *a, const void *b) {
    return JS_COMPARE(((const segment *)a)->start, ((const segment *)b)->start);
}

static bool read_segments(core *self, const js_cpu *cpu, js_error *error) {
    uint64_t note_bytes = 0;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(self->elf, i, &header); i++) {
        uint64_t present = header.p_offset < self->size ? self->size - header.p_offset : 0;
        self->is_truncated |= header.p_filesz > present;
        present = JS_MIN(present, header.p_filesz);
        if (header.p_type == PT_LOAD && !add_segment(self, &header, error))
            return false;
        if (header.p_type != PT_NOTE || !present)
            continue;
        if ((note_bytes += present) > NOTES_LIMIT)
            return js_fail(error, JS_LIMIT, "its notes exceed %d MiB", NOTES_LIMIT >> 20);
        Elf_Data *notes = elf_getdata_rawchunk(self->elf, (int64_t)header.p_offset, present, ELF_T_NHDR);
        if (!notes)
            return js_fail(error, JS_CORRUPT, "cannot read its notes: %s", elf_errmsg(-1));
        if (!js_core_notes_read(&self->notes, cpu, notes, error))
            return false;
    }
    js_vector_sort(&self->segments, compare_segments);
    js_mappings_sort(&self->notes.files);
    const js_mapping *program = js_mappings_find(&self->notes.files, self->notes.entry_point);
    self->named_executable = program ? program->path : NULL;
    if (!self->notes.files.count && self->executable &&
        !js_core_files_from_link_map(&self->notes, self->executable, &self->named_executable, &core_ops, self,
                                     &self->arena, error))
        return false;
    return self->notes.threads.count ||
           js_fail(error, JS_CORRUPT, "it records no thread%s",
                   self->is_truncated || !self->segments.count ? ", because it is truncated" : "");
}

static const js_cpu *read_core(core *self, js_error *error) {
    struct stat status;
    GElf_Ehdr header;
    elf_version(EV_CURRENT);
    self->elf = elf_begin(self->descriptor, ELF_C_READ, NULL);
    if (fstat(self->descriptor, &status) != 0 || !gelf_getehdr(self->elf, &header) ||
        header.e_type != ET_CORE) {
        js_error_set(error, JS_USAGE, "not an ELF core file");
        return NULL;
    }
    self->size = status.st_size;
    const js_cpu *cpu = js_cpu_of_elf_machine(header.e_machine);
    if (!cpu || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
        js_error_set(error, JS_UNSUPPORTED,
                     "only 64-bit little-endian cores of x86-64, arm64 and IA-64 are supported");
        return NULL;
    }
    return read_segments(self, cpu, error) ? cpu : NULL;
}

static const js_cpu *open_core(core *self, const char *path, js_error *error) {
    JS_AUTO_CLOSE int executable = self->executable ? js_file_open(self->executable, error) : -1;
    if ((self->executable && executable < 0) || (self->descriptor = js_file_open(path, error)) < 0)
        return NULL;
    const js_cpu *cpu = read_core(self, error);
    if (!cpu)
        js_error_prefix(error, "%s", path);
    return cpu;
}

js_target *js_core_file_open(const char *path, const char *executable, const char *sysroot, js_error *error) {
    core *self = calloc(1, sizeof *self);
    if (!self) {
        js_fail_memory(error);
        return NULL;
    }
    self->descriptor = -1;
    self->sysroot = js_arena_string(&self->arena, sysroot ? sysroot : "");
    self->executable = executable ? js_arena_string(&self->arena, executable) : NULL;
    bool copied = (self->sysroot && (self->executable || !executable)) || js_fail_memory(error);
    const js_cpu *cpu = copied ? open_core(self, path, error) : NULL;
    if (!cpu) {
        close_core(self);
        return NULL;
    }
    js_target *target = js_target_create(cpu, &core_ops, self, error);
    if (target && self->is_truncated)
        js_target_note(target, "%s is truncated; check `ulimit -c` and the free space where it was written",
                       path);
    return target;
}

js_bytes js_core_file_auxv(const js_target *target) {
    const core *self = target->source;
    return self->notes.auxv;
}
