/* The copies of a core's modules that LLDB will load: the same sections marked as x86-64, with CFI for the
 * code that is on a stack. */
#include "command/ia64/lldb_layout.h"
#include "support/text.h"
#include "support/utf8.h"
#include "target/target_state.h"

#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

enum { WORD = sizeof(uint64_t), BUNDLE = 16 };

/* A function that is on a stack. */
typedef struct code {
    const js_module *module; /* NULL where no file can be had */
    uint64_t start, end;
    bool is_signal;
} code;

typedef JS_VECTOR(code) codes;

typedef struct copy {
    Elf *source, *elf; /* the first may be NULL */
    uint64_t bias;
    const code *codes;
    size_t code_count;
    js_buffer names, cfi;
    js_arena *arena;
} copy;

static code code_of(js_target *target, const js_served_frame *frame) {
    uint64_t address = js_served_place(frame), bundle = address - address % BUNDLE;
    js_native_place place = js_native_symbol(target, address);
    uint64_t start = place.function ? place.function_start : frame->end ? frame->start : bundle;
    bool has_file = place.module && js_module_dwfl(target, place.module, NULL);
    return (code){has_file ? place.module : NULL, JS_MIN(start, bundle), JS_MAX(frame->end, bundle + BUNDLE),
                  frame->is_signal};
}

static int compare_codes(const void *a, const void *b) {
    const code *x = a, *y = b;
    if (!x->module != !y->module)
        return JS_COMPARE(!x->module, !y->module);
    return JS_COMPARE(x->start, y->start);
}

/* Sorted and without overlaps, so that each module's are together. */
static bool list_code(js_served_core *core, codes *list) {
    JS_CLEANUP(js_map_deinit) js_map seen = {0};
    for (size_t thread = 0; thread < core->threads->count; thread++) {
        const js_served_stack *stack = js_served_stack_of(core, thread);
        for (size_t i = 0; stack && i < stack->frames.count; i++) {
            const js_served_frame *frame = &stack->frames.items[i];
            if (!js_map_get(&seen, js_served_place(frame)) &&
                !(js_map_put(&seen, js_served_place(frame), list) &&
                  js_vector_push(list, code_of(core->target, frame))))
                return false;
        }
    }
    js_vector_sort(list, compare_codes);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        code next = list->items[i], *last = kept ? &list->items[kept - 1] : NULL;
        if (last && last->module == next.module && next.start < last->end)
            last->end = JS_MAX(last->end, next.end);
        else
            list->items[kept++] = next;
    }
    list->count = kept;
    return true;
}

static size_t begin_entry(js_buffer *cfi) {
    js_buffer_integer(cfi, 0, sizeof(uint32_t));
    return cfi->size;
}

static void end_entry(js_buffer *cfi, size_t start) {
    while (cfi->size % WORD && !cfi->failed)
        js_buffer_byte(cfi, DW_CFA_nop);
    js_buffer_patch(cfi, start - sizeof(uint32_t), cfi->size - start, sizeof(uint32_t));
}

static void write_register_rule(js_buffer *cfi, unsigned number) {
    js_buffer_byte(cfi, number == JS_LLDB_RECORD || number == JS_LLDB_PC ? DW_CFA_offset_extended
                                                                         : DW_CFA_expression);
    js_buffer_uleb(cfi, number);
    if (number == JS_LLDB_RECORD || number == JS_LLDB_PC) {
        js_buffer_uleb(cfi, number == JS_LLDB_PC ? 1 : 2);
        return;
    }
    const uint8_t shift[] = {DW_OP_lit0 + JS_LLDB_PAGES_SHIFT, DW_OP_shl, DW_OP_const8u};
    js_buffer_uleb(cfi, sizeof shift + WORD + 1);
    js_buffer_append(cfi, shift, sizeof shift);
    js_buffer_integer(cfi, JS_LLDB_PAGES + (uint64_t)number * JS_LLDB_PAGE, WORD);
    js_buffer_byte(cfi, DW_OP_plus);
}

/* Gives its offset. The CFA is the caller's record. */
static size_t write_cie(js_buffer *cfi, const char *augmentation) {
    enum { VERSION = 1 };
    size_t offset = cfi->size, start = begin_entry(cfi);
    js_buffer_integer(cfi, 0, sizeof(uint32_t));
    js_buffer_byte(cfi, VERSION);
    js_buffer_append(cfi, augmentation, strlen(augmentation) + 1);
    js_buffer_uleb(cfi, 1);
    js_buffer_sleb(cfi, -WORD);
    js_buffer_byte(cfi, JS_LLDB_PC);
    js_buffer_uleb(cfi, 1);
    js_buffer_byte(cfi, DW_EH_PE_absptr);
    js_buffer_byte(cfi, DW_CFA_def_cfa);
    js_buffer_uleb(cfi, JS_LLDB_RECORD);
    js_buffer_uleb(cfi, JS_LLDB_RECORD_SIZE);
    for (unsigned number = 0; number < JS_LLDB_REGISTER_COUNT; number++)
        write_register_rule(cfi, number);
    end_entry(cfi, start);
    return offset;
}

static void write_cfi(copy *self) {
    js_buffer *cfi = &self->cfi;
    size_t for_calls = write_cie(cfi, "zR"), for_signals = write_cie(cfi, "zRS");
    for (const code *each = self->codes; each < self->codes + self->code_count; each++) {
        size_t start = begin_entry(cfi);
        js_buffer_integer(cfi, start - (each->is_signal ? for_signals : for_calls), sizeof(uint32_t));
        js_buffer_integer(cfi, each->start - self->bias, WORD);
        js_buffer_integer(cfi, each->end - each->start, WORD);
        js_buffer_uleb(cfi, 0);
        end_entry(cfi, start);
    }
    js_buffer_integer(cfi, 0, sizeof(uint32_t));
}

static bool add_section(copy *self, const char *name, GElf_Shdr header, const void *bytes) {
    Elf_Scn *section = elf_newscn(self->elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return false;
    header.sh_name = (GElf_Word)self->names.size;
    js_buffer_append(&self->names, name, strlen(name) + 1);
    *data = (Elf_Data){
        .d_buf = (void *)bytes, .d_size = header.sh_size, .d_align = WORD, .d_version = EV_CURRENT};
    header.sh_addralign = WORD;
    return gelf_update_shdr(section, &header);
}

/* The assembler often makes a function's symbol too short, and then LLDB would not name its last bundles. */
static const void *lengthen_symbols(copy *self, const Elf_Data *data) {
    Elf64_Sym *symbols = js_arena_copy(self->arena, data->d_buf, 1, data->d_size);
    for (size_t i = 0; symbols && i < data->d_size / sizeof *symbols; i++) {
        code key = {self->codes->module, .start = le64toh(symbols[i].st_value) + self->bias};
        const code *found = bsearch(&key, self->codes, self->code_count, sizeof key, compare_codes);
        if (found && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
            symbols[i].st_size = htole64(JS_MAX(le64toh(symbols[i].st_size), found->end - found->start));
    }
    return symbols;
}

/* Every section keeps its index, which symbols refer to. Those that LLDB would misread are left empty. */
static bool copy_section(copy *self, Elf_Scn *section, size_t names_index) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    const char *name = elf_strptr(self->source, names_index, header.sh_name);
    const Elf_Data *data = elf_rawdata(section, NULL);
    unsigned type = header.sh_type;
    bool is_symbols = type == SHT_SYMTAB || type == SHT_DYNSYM;
    bool is_plain = type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_STRTAB || is_symbols;
    if (!name || !data || !is_plain || strstr(name, "_frame") || strstr(name, ".gnu_debuglink") ||
        (!data->d_buf && type != SHT_NOBITS))
        return add_section(self, "", (GElf_Shdr){.sh_type = SHT_PROGBITS}, NULL);
    const void *bytes = is_symbols && self->code_count ? lengthen_symbols(self, data) : data->d_buf;
    header.sh_size = type == SHT_NOBITS ? header.sh_size : data->d_size;
    return (bytes || type == SHT_NOBITS) && add_section(self, name, header, bytes);
}

static bool has_section_at(Elf *elf, uint64_t address) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
            address - header.sh_addr < header.sh_size)
            return true;
    return false;
}

static bool add_sections(copy *self) {
    size_t names_index = 0;
    elf_getshdrstrndx(self->source, &names_index);
    js_buffer_byte(&self->names, 0);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(self->source, section));)
        if (!copy_section(self, section, names_index))
            return false;
    for (const code *each = self->codes; each < self->codes + self->code_count; each++) {
        GElf_Shdr stand_in = {.sh_type = SHT_NOBITS,
                              .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                              .sh_addr = each->start - self->bias,
                              .sh_size = each->end - each->start};
        if (!has_section_at(self->source, stand_in.sh_addr) && !add_section(self, ".text", stand_in, NULL))
            return false;
    }
    write_cfi(self);
    if (!add_section(self, ".eh_frame", (GElf_Shdr){.sh_type = SHT_PROGBITS, .sh_size = self->cfi.size},
                     self->cfi.data))
        return false;
    /* The one byte more is for this last section's own, empty name. */
    const char *names = js_arena_copy(self->arena, self->names.data, 1, self->names.size + 1);
    return names && !self->names.failed && !self->cfi.failed &&
           add_section(self, "", (GElf_Shdr){.sh_type = SHT_STRTAB, .sh_size = self->names.size + 1}, names);
}

static bool write_copy(copy *self, const js_lldb_image *image, js_error *error) {
    JS_AUTO_CLOSE int descriptor = open(image->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    if (descriptor < 0)
        return js_fail_errno(error, "cannot create %s", image->path);
    self->elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
    Elf64_Ehdr *header = elf64_newehdr(self->elf);
    size_t count = 0;
    bool written = header && add_sections(self) && elf_getshdrnum(self->elf, &count) == 0;
    if (written) {
        header->e_ident[EI_DATA] = ELFDATA2LSB;
        header->e_ident[EI_OSABI] = ELFOSABI_LINUX;
        header->e_type = image->is_program ? ET_EXEC : ET_DYN;
        header->e_machine = EM_X86_64;
        header->e_version = EV_CURRENT;
        header->e_shstrndx = (Elf64_Half)(count - 1);
        written = elf_update(self->elf, ELF_C_WRITE) >= 0;
    }
    elf_end(self->elf);
    return written || js_fail(error, JS_SYSTEM, "cannot write %s: %s", image->path, elf_errmsg(-1));
}

/* A separate debug file has the symbols and the lines, and the stub has the memory. */
static Elf *best_source(js_target *target, const js_module *module, uint64_t *bias) {
    Dwfl_Module *opened = module ? js_module_dwfl(target, module, NULL) : NULL;
    Dwarf *dwarf = opened ? dwfl_module_getdwarf(opened, bias) : NULL;
    if (dwarf)
        return dwarf_getelf(dwarf);
    *bias = 0;
    return opened ? dwfl_module_getelf(opened, bias) : NULL;
}

/* LLDB shows the base name in each frame, so each copy has a folder of its own. */
static const char *make_path(js_arena *arena, const char *folder, size_t index, const js_module *module) {
    const char *base = module ? js_path_base(module->path) : "[unknown]";
    JS_AUTO_BUFFER name = {0};
    js_text_printable(&name, base, js_path_length_without_deleted(base));
    for (size_t i = 0; i < name.size; i++)
        if (strchr("\"\\`", name.data[i]))
            name.data[i] = '_';
    const char *own = js_arena_format(arena, "%s/%zu", folder, index);
    return own && mkdir(own, S_IRWXU) == 0 ? js_arena_format(arena, "%s/%s", own, js_buffer_text(&name))
                                           : NULL;
}

static bool add_image(js_served_core *core, const js_module *module, copy self, const char *folder,
                      js_lldb_images *images, js_error *error) {
    self.source = best_source(core->target, module, &self.bias);
    js_lldb_image image = {make_path(self.arena, folder, images->count, module), self.bias,
                           module && module == js_served_program(core)};
    bool added =
        image.path ? write_copy(&self, &image, error) : js_fail_errno(error, "cannot write in %s", folder);
    js_buffer_deinit(&self.names);
    js_buffer_deinit(&self.cfi);
    return added && (js_vector_push(images, image) || js_fail_memory(error));
}

bool js_lldb_write_images(js_served_core *core, const char *folder, js_arena *arena, js_lldb_images *images,
                          js_error *error) {
    JS_AUTO_FREE codes list = {0};
    if (!list_code(core, &list))
        return js_fail_memory(error);
    const js_module *program = js_served_program(core);
    for (size_t first = 0, end; first < list.count; first = end) {
        const js_module *module = list.items[first].module;
        for (end = first; end < list.count && list.items[end].module == module;)
            end++;
        copy self = {.codes = list.items + first, .code_count = end - first, .arena = arena};
        if (!add_image(core, module, self, folder, images, error))
            return false;
        program = module == program ? NULL : program;
    }
    /* The program is wanted for its variables, even if it is on no stack. */
    return !program || add_image(core, program, (copy){.arena = arena}, folder, images, error);
}
