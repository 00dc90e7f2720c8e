/* The unwind tables of IA-64 files and cores. */
#include "command/unwindinfo/ia64_words.h"
#include "command/unwindinfo/listings.h"
#include "support/file.h"
#include "support/numbers.h"
#include "target/native.h"
#include "unwind/ia64/table.h"
#include "unwind/ia64/walk.h"

#include <fnmatch.h>

typedef struct listing {
    js_output *out;
    bool json;
    const char *where;
    bool by_address;
    uint64_t address;
    size_t printed;

    js_ia64_memory memory;
    js_ia64_table table;
    js_map names; /* by address */
    js_buffer bytes;
    js_ia64_workspace workspace;
} listing;

static listing begin_listing(js_invocation *invocation, const char *where) {
    listing self = {.out = &invocation->out, .json = invocation->json, .where = where};
    self.by_address = js_parse_hex(where, &self.address);
    return self;
}

static void release_listing(listing *self) {
    js_map_deinit(&self->names);
    js_buffer_deinit(&self->bytes);
    js_ia64_workspace_deinit(&self->workspace);
}

static bool read_names(listing *self, Elf *elf, uint64_t bias) {
    js_map_deinit(&self->names);
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                !js_map_put(&self->names, symbol.st_value + bias, name))
                return false;
        }
    }
    return true;
}

/* The padding would read as empty prologues. */
static bool only_padding_remains(const js_ia64_reader *reader) {
    const js_cursor *cursor = &reader->cursor;
    size_t offset = cursor->offset;
    if (cursor->bytes.size - offset > sizeof(uint64_t))
        return false;
    while (offset < cursor->bytes.size && !cursor->bytes.data[offset])
        offset++;
    return offset == cursor->bytes.size;
}

/* Appends to `list` if there is one, and prints otherwise. */
static bool list_descriptors(listing *self, js_bytes bytes, json_t *list, js_error *error) {
    for (js_ia64_reader reader = {.cursor.bytes = bytes}; !only_padding_remains(&reader);) {
        js_ia64_descriptor descriptor = {0};
        if (!js_ia64_read_descriptor(&reader, &descriptor, error))
            return false;
        if (list) {
            self->out->pending.failed |=
                json_array_append_new(list, js_ia64_descriptor_json(&descriptor)) != 0;
            continue;
        }
        /* What describes a region is indented under it. */
        char lead[] = "        ";
        memcpy(lead + 2, descriptor.format, strlen(descriptor.format));
        js_buffer_append(&self->out->pending, lead, sizeof lead - 1 - (*descriptor.format == 'R' ? 2 : 0));
        js_ia64_descriptor_text(&self->out->pending, &descriptor);
        js_buffer_byte(&self->out->pending, '\n');
    }
    return true;
}

static bool find_rule(listing *self, const js_ia64_entry *entry, js_bytes bytes, js_ia64_rule *rule,
                      js_error *error) {
    return js_ia64_rule_at(&self->workspace, bytes, js_ia64_time_of(entry, self->address), 0, rule, error);
}

static void print_procedure(listing *self, const js_ia64_entry *entry, const char *name) {
    js_output *out = self->out;
    if (self->printed)
        js_output_printf(out, "\n");
    js_output_safe(out, JS_STYLE_FUNCTION, name ? name : "(no name)");
    js_output_styled(out, JS_STYLE_ADDRESS, "  0x%" PRIx64 "-0x%" PRIx64, entry->start, entry->end);
    js_ia64_info info = {0};
    js_ia64_rule rule;
    js_error failure;
    bool is_sound = js_ia64_read_info(&self->memory, &self->table, entry, &self->bytes, &info, &failure);
    js_output_printf(out, ", info at 0x%" PRIx64 "%s\n", entry->info,
                     info.flags & (JS_IA64_EXCEPTION_HANDLER | JS_IA64_UNWIND_HANDLER)
                         ? ", with a personality routine"
                         : "");
    if (!is_sound || !list_descriptors(self, info.descriptors, NULL, &failure) ||
        (self->by_address && !find_rule(self, entry, info.descriptors, &rule, &failure))) {
        js_output_line(out, JS_STYLE_WARNING, "  %s", failure.message);
    } else if (self->by_address) {
        js_output_printf(out, "At 0x%" PRIx64 " (slot %" PRIu64 "%s): ", self->address,
                         js_ia64_time_of(entry, self->address),
                         rule.consulted ? ", if no predicate is set" : "");
        js_ia64_rule_text(&out->pending, &rule);
        js_output_printf(out, "\n");
    }
}

static void print_procedure_json(listing *self, const js_ia64_entry *entry, const char *name) {
    js_ia64_info info = {0};
    js_ia64_rule rule;
    js_error failure;
    json_t *descriptors = json_array();
    bool is_sound = descriptors &&
                    js_ia64_read_info(&self->memory, &self->table, entry, &self->bytes, &info, &failure) &&
                    list_descriptors(self, info.descriptors, descriptors, &failure) &&
                    (!self->by_address || find_rule(self, entry, info.descriptors, &rule, &failure));
    js_output_printf(self->out, "%s\n", self->printed ? "," : "{\"procedures\": [");
    js_output_json_part(
        self->out, json_pack("{so so so so si so so so}", "name", js_json_text(name), "start",
                             js_json_hex(entry->start), "end", js_json_hex(entry->end), "info",
                             js_json_hex(entry->info), "flags", info.flags, "descriptors", descriptors,
                             "rule", is_sound && self->by_address ? js_ia64_rule_json(&rule) : json_null(),
                             "error", js_json_text(is_sound || !descriptors ? NULL : failure.message)));
}

static void print_if_wanted(listing *self, const js_ia64_entry *entry) {
    const char *name = js_map_get(&self->names, entry->start);
    if (self->where && !self->by_address && !(name && fnmatch(self->where, name, 0) == 0))
        return;
    (self->json ? print_procedure_json : print_procedure)(self, entry, name);
    self->printed++;
}

/* The memory's host and the table are set. A corrupt entry is noted, and the others are still listed. */
static bool list_table(listing *self, js_output *messages, js_error *error) {
    js_ia64_entry entry;
    if (self->by_address) {
        if (!js_ia64_table_search(&self->memory, &self->table, self->address, &entry, error))
            return false;
        if (entry.end)
            print_if_wanted(self, &entry);
        return true;
    }
    for (uint64_t i = 0; i < js_ia64_table_size(&self->table); i++) {
        js_error failure;
        if (js_ia64_table_entry(&self->memory, &self->table, i, &entry, &failure)) {
            print_if_wanted(self, &entry);
            continue;
        }
        if (failure.status != JS_CORRUPT && !self->printed)
            return js_fail_as(error, &failure);
        js_output_printf(messages, "jitscope: %s\n", failure.message);
        if (failure.status != JS_CORRUPT)
            break;
    }
    return true;
}

static bool end_listing(const listing *self, js_error *error) {
    if (!self->printed && self->by_address)
        return js_fail(error, JS_NOT_FOUND, "no unwind entry covers 0x%" PRIx64 "; any code there is a leaf",
                       self->address);
    if (!self->printed && self->where)
        return js_fail(error, JS_NOT_FOUND, "no procedure with an unwind entry is called %s", self->where);
    if (self->json)
        js_output_printf(self->out, "%s]}\n", self->printed ? "" : "{\"procedures\": [");
    else if (!self->printed)
        js_output_printf(self->out, "There are no unwind entries.\n");
    return true;
}

typedef struct elf_file {
    js_bytes contents;
    Elf *elf;
} elf_file;

static size_t read_segments(void *context, uint64_t address, void *buffer, size_t size) {
    const elf_file *file = context;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t skip = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || skip >= segment.p_filesz)
            continue;
        js_cursor cursor = js_cursor_at(file->contents, segment.p_offset + skip);
        js_bytes bytes = js_cursor_take(
            &cursor, JS_MIN(JS_MIN(size, segment.p_filesz - skip), js_cursor_remaining(&cursor)));
        if (bytes.size)
            memcpy(buffer, bytes.data, bytes.size);
        return bytes.size;
    }
    return 0;
}

static bool list_file(js_invocation *invocation, elf_file *file, const char *where, js_error *error) {
    JS_CLEANUP(release_listing) listing self = begin_listing(invocation, where);
    const char *identity = elf_getident(file->elf, NULL);
    self.memory.host =
        (js_ia64_host){file, identity && identity[EI_DATA] == ELFDATA2MSB, .read = read_segments};
    return js_ia64_table_of_elf(&self.memory.host, file->elf, 0, &self.table, error) &&
           (read_names(&self, file->elf, 0) || js_fail_memory(error)) &&
           list_table(&self, &invocation->messages, error) && end_listing(&self, error);
}

bool js_list_ia64_file(js_invocation *invocation, const char *path, const char *where, js_error *error) {
    JS_AUTO_CLOSE int descriptor = js_file_open(path, error);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    elf_file file = {.elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL)};
    file.contents.data = (const uint8_t *)elf_rawfile(file.elf, &file.contents.size);
    bool listed = list_file(invocation, &file, where, error);
    elf_end(file.elf);
    return listed || js_fail_within(error, "%s", path);
}

static bool list_module(listing *self, js_invocation *invocation, js_target *target, const js_module *module,
                        js_error *error) {
    uint64_t bias = 0;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    return js_ia64_table_of_image(&self->memory.host, module->start, &self->table, error) &&
           (read_names(self, elf, bias) || js_fail_memory(error)) &&
           list_table(self, &invocation->messages, error);
}

bool js_list_ia64_target(js_invocation *invocation, js_target *target, const char *where, js_error *error) {
    js_ia64_walker *walker = js_ia64_walker_create(target, error);
    if (!walker)
        return false;
    JS_CLEANUP(release_listing) listing self = begin_listing(invocation, where);
    self.memory.host = *js_ia64_walker_host(walker);
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++) {
        js_error failure;
        bool is_wanted = !self.by_address || module == js_module_at(target, self.address);
        if (is_wanted && !list_module(&self, invocation, target, module, &failure))
            js_target_note(target, "%s: %s", module->path, failure.message);
    }
    js_ia64_walker_destroy(walker);
    return end_listing(&self, error);
}
