/* Naming the functions of a runtime that has no symbols, from the tables by which it binds them. */
#include "runtime/coreclr/naming/naming.h"

#include "support/text.h"
#include "target/imports.h"

enum { HELPER_TABLE_GLOBAL = 6, DYNAMIC_TABLE_GLOBAL = 7, HELPER_LIMIT = 1024, SECTION_LIMIT = 64 << 20 };
enum { FCALL_END = 1, FCALL_HAS_SIGNATURE = 2, FCALL_LIMIT = 1024 };

/* A copy of one section of a library, as it is in the target. */
typedef struct section {
    uint64_t address;
    js_buffer bytes;
} section;

static void free_section(section *copy) {
    js_buffer_deinit(&copy->bytes);
}
#define AUTO_SECTION JS_CLEANUP(free_section) section

/* A section, and the kind of segment that holds it. */
typedef struct library_part {
    const char *name;
    uint32_t type, flags;
} library_part;

static const library_part texts_part = {".rodata", PT_LOAD, PF_R},
                          code_part = {".text", PT_LOAD, PF_R | PF_X},
                          data_part = {".data", PT_LOAD, PF_R | PF_W},
                          pointers_part = {".data.rel.ro", PT_GNU_RELRO, PF_R};

/* A library that is read from memory has no sections, so the last such segment stands in. */
static bool find_part(js_target *target, const js_module *module, library_part part, GElf_Shdr *header) {
    if (js_module_section(target, module, part.name, header))
        return true;
    uint64_t bias;
    Elf *elf = js_module_elf(target, module, &bias, NULL);
    GElf_Phdr segment;
    *header = (GElf_Shdr){0};
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == part.type && segment.p_flags == part.flags)
            *header = (GElf_Shdr){.sh_addr = segment.p_vaddr + bias, .sh_size = segment.p_filesz};
    return header->sh_size;
}

static section read_section(js_target *target, const js_module *module, library_part part) {
    GElf_Shdr header;
    section copy = {0};
    if (!find_part(target, module, part, &header) || header.sh_size > SECTION_LIMIT)
        return copy;
    copy.address = header.sh_addr;
    void *data = js_buffer_extend(&copy.bytes, header.sh_size);
    if (data)
        js_buffer_truncate(&copy.bytes, js_target_read_some(target, copy.address, data, header.sh_size));
    return copy;
}

/* A core may take a library's constant pointers from its file, where they have not been relocated. */
static section read_pointers(js_target *target, const js_module *module) {
    section copy = read_section(target, module, pointers_part);
    GElf_Shdr header;
    uint64_t bias = 0;
    Elf *elf = js_module_section(target, module, ".rela.dyn", &header)
                   ? js_module_elf(target, module, &bias, NULL)
                   : NULL;
    Elf_Data *relocations =
        elf ? elf_getdata_rawchunk(elf, (int64_t)header.sh_offset, header.sh_size, ELF_T_RELA) : NULL;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t offset = relocation.r_offset + bias - copy.address;
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if ((type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE) && offset < copy.bytes.size &&
            copy.bytes.size - offset >= JS_CLR_WORD)
            js_buffer_patch(&copy.bytes, offset, bias + relocation.r_addend, JS_CLR_WORD);
    }
    return copy;
}

/* 0 and NULL outside the section. */
static uint64_t word_in(const section *copy, uint64_t address) {
    js_cursor cursor = js_cursor_at(
        (js_bytes){(const uint8_t *)js_buffer_text(&copy->bytes), copy->bytes.size}, address - copy->address);
    return js_cursor_u64(&cursor);
}

static const char *text_in(const section *copy, uint64_t address) {
    return address - copy->address < copy->bytes.size ? copy->bytes.data + (address - copy->address) : NULL;
}

static uint64_t find_in(const section *copy, const void *wanted, size_t size) {
    const char *found = memmem(js_buffer_text(&copy->bytes), copy->bytes.size, wanted, size);
    return found ? copy->address + (found - copy->bytes.data) : 0;
}

/* Functions that the linker merged take the first of their names. */
static void add_name(js_clr_naming *self, js_map *names, uint64_t address, const char *name) {
    if (address && name && !js_map_get(names, address))
        self->namer->failed |= !js_map_put(names, address, (void *)name);
}

typedef struct helper_tables {
    js_clr_naming *naming;
    const section *pointers; /* the runtime's */
    uint64_t entries; /* for each helper: its address, or a small number, one more than its cell's index */
    uint64_t cells;
    uint64_t method_ids; /* for each cell, the binder's number for its managed method; 0 if not needed */
    uint64_t methods;    /* the MethodDescs that the binder has loaded, by those numbers */
} helper_tables;

/* The binder numbers the methods of CoreLib that the runtime uses, from 1. */
static uint32_t bound_method_id(const helper_tables *self, const section *texts, uint64_t binder,
                                const char *wanted) {
    enum { DESCRIPTIONS = 40, METHOD_COUNT = 58, DESCRIPTION_SIZE = 24, DESCRIPTION_NAME = 8 };
    uint64_t descriptions = js_clr_word(self->naming, binder + DESCRIPTIONS);
    uint16_t count = js_clr_word(self->naming, binder + METHOD_COUNT);
    for (uint64_t i = 0; i < count; i++) {
        const char *name =
            text_in(texts, word_in(self->pointers, descriptions + DESCRIPTION_SIZE * i + DESCRIPTION_NAME));
        if (name && strcmp(name, wanted) == 0)
            return i + 1;
    }
    return 0;
}

/* From .NET 11 code calls most managed helpers like any method, and their cells stay empty. The table that
 * leads to those methods has no symbol, so it is found by the helpers at `range_check` and just after. */
static void find_managed_helpers(helper_tables *self, uint64_t range_check) {
    enum { BINDER_METHODS = 16 };
    static const char *const neighbours[] = {"ThrowIndexOutOfRangeException", "ThrowOverflowException",
                                             "ThrowDivideByZeroException"};
    const js_coreclr *clr = self->naming->clr;
    uint64_t binder;
    if (clr->layout.major < 11 ||
        !js_coreclr_descriptor_global(clr->target, &clr->layout, "CoreLib", &binder))
        return;
    AUTO_SECTION texts = read_section(clr->target, clr->library, texts_part);
    uint32_t ids[JS_COUNT(neighbours)];
    for (size_t i = 0; i < JS_COUNT(neighbours); i++)
        if (!(ids[i] = htole32(bound_method_id(self, &texts, binder, neighbours[i]))))
            return;
    uint64_t found = find_in(&texts, ids, sizeof ids);
    uint64_t cell = word_in(self->pointers, self->entries + JS_CLR_WORD * range_check) - 1;
    self->method_ids = found ? found - sizeof *ids * cell : 0;
    self->methods = js_clr_word(self->naming, binder + BINDER_METHODS);
}

static uint64_t managed_helper(const helper_tables *self, uint64_t cell) {
    uint32_t id = self->method_ids ? js_clr_word(self->naming, self->method_ids + sizeof id * cell) : 0;
    return id ? js_clr_word(self->naming, self->methods + (uint64_t)JS_CLR_WORD * id) : 0;
}

static void add_helper(const helper_tables *tables, uint64_t index, const char *jit_name) {
    js_clr_naming *self = tables->naming;
    /* Renamed in .NET 10. */
    bool is_renamed = strcmp(jit_name, JS_HELPER_PREFIX "NEWARR_1_OBJ") == 0;
    const char *name =
        js_arena_string(&self->namer->arena, is_renamed ? JS_HELPER_PREFIX "NEWARR_1_PTR" : jit_name);
    uint64_t entry = word_in(tables->pointers, tables->entries + JS_CLR_WORD * index);
    if (entry && entry < HELPER_LIMIT) {
        uint64_t cell = tables->cells + JS_CLR_WORD * (entry - 1);
        add_name(self, &self->helpers, cell, name);
        add_name(self, &self->helpers, managed_helper(tables, entry - 1), name);
        entry = js_clr_word(self, cell);
    }
    js_method *method = js_runtime_method_at(self->namer->runtime, entry, NULL);
    uint64_t desc = js_clr_precode_method(self, entry);
    if (!desc && method && !method->code.is_stub)
        desc = method->code.handle;
    add_name(self, &self->helpers, desc ? desc : entry, name);
}

/* The JIT has the helpers' names, in the order of the runtime's table. */
static bool read_helpers(js_clr_naming *self, const js_module *jit) {
    static const char first_name[] = JS_HELPER_PREFIX "UNDEF";
    AUTO_SECTION texts = read_section(self->namer->target, jit, texts_part);
    AUTO_SECTION pointers = read_pointers(self->namer->target, jit);
    AUTO_SECTION runtime_pointers = read_pointers(self->namer->target, self->clr->library);
    uint64_t first = htole64(find_in(&texts, first_name, sizeof first_name));
    uint64_t names = first ? find_in(&pointers, &first, sizeof first) : 0;
    const char *found[HELPER_LIMIT];
    size_t count = 0;
    uint64_t globals = self->clr->layout.dac_table;
    helper_tables tables = {
        .naming = self,
        .pointers = &runtime_pointers,
        .entries = js_clr_word(self, globals + (uint64_t)JS_CLR_WORD * HELPER_TABLE_GLOBAL),
        .cells = js_clr_word(self, globals + (uint64_t)JS_CLR_WORD * DYNAMIC_TABLE_GLOBAL),
    };
    for (; names && count < HELPER_LIMIT; count++) {
        found[count] = text_in(&texts, word_in(&pointers, names + JS_CLR_WORD * count));
        if (!found[count] || !js_text_starts_with(found[count], JS_HELPER_PREFIX))
            break;
        if (!tables.methods && strcmp(found[count], JS_HELPER_PREFIX "RNGCHKFAIL") == 0)
            find_managed_helpers(&tables, count);
    }
    for (size_t i = 0; i < count; i++)
        add_helper(&tables, i, found[i]);
    return names != 0;
}

static const js_module *find_jit(js_target *target) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++)
        if (strstr(js_path_base(module->path), "clrjit"))
            return module;
    uint64_t address;
    return js_native_export(target, "jitStartup", &address);
}

const char *js_clr_helper(js_clr_naming *self, uint64_t address) {
    if (!self->has_helpers) {
        self->has_helpers = true;
        /* A single-file program has the JIT and the runtime in one module. */
        const js_module *jit = find_jit(self->namer->target);
        if (!read_helpers(self, jit ? jit : self->clr->library))
            js_target_note(self->namer->target,
                           "the JIT library's names for the runtime's helpers cannot be read");
    }
    return js_map_get(&self->helpers, address);
}

typedef struct call_tables {
    js_clr_naming *naming;
    const section *texts, *pointers;
    GElf_Shdr code;
} call_tables;

static bool is_code(const call_tables *self, uint64_t address) {
    return address - self->code.sh_addr < self->code.sh_size;
}

/* A class's FCalls are records of flags, entry point, name and perhaps a signature. */
static void add_fcalls(const call_tables *self, const char *type_namespace, const char *type,
                       uint64_t record) {
    for (unsigned count = 0; count < FCALL_LIMIT; count++) {
        uint64_t flags = word_in(self->pointers, record),
                 entry = word_in(self->pointers, record + JS_CLR_WORD);
        const char *name = text_in(self->texts, word_in(self->pointers, record + (uint64_t)JS_CLR_WORD * 2));
        if ((flags & FCALL_END) || !name)
            return;
        add_name(self->naming, &self->naming->internal_calls, entry,
                 js_arena_format(&self->naming->namer->arena, "%s.%s.%s", type_namespace, type, name));
        record += (uint64_t)JS_CLR_WORD * (flags & FCALL_HAS_SIGNATURE ? 4 : 3);
    }
}

static bool is_qcall(const call_tables *self, uint64_t record) {
    return text_in(self->texts, word_in(self->pointers, record)) &&
           is_code(self, word_in(self->pointers, record + JS_CLR_WORD));
}

/* A few FCalls are bound as the runtime starts. They have an array of their own, in which the string
 * allocator comes just before the constructors of strings. */
static void add_string_allocator(const call_tables *self) {
    js_clr_naming *naming = self->naming;
    AUTO_SECTION data = read_section(naming->namer->target, naming->clr->library, data_part);
    for (uint64_t at = data.address; at < data.address + data.bytes.size; at += JS_CLR_WORD) {
        uint64_t entry = word_in(&data, at), next = word_in(&data, at + JS_CLR_WORD);
        js_coreclr_method_desc desc;
        JS_AUTO_BUFFER name = {0};
        if (is_code(self, entry) && next && !is_code(self, next) &&
            js_coreclr_read_method_desc(naming->clr, js_clr_precode_method(naming, next), &desc, NULL) &&
            js_coreclr_method_name(naming->clr, &desc, &name, NULL, NULL) &&
            strcmp(js_buffer_text(&name), "System.String.Ctor") == 0)
            add_name(naming, &naming->internal_calls, entry, "System.String.FastAllocateString");
    }
}

/* Neither table has a symbol, so both are found by their shapes: a class is two names and its FCalls, and the
 * QCalls are a long run of names and entry points. */
static void read_internal_calls(js_clr_naming *naming) {
    enum { PAIR = 2 * JS_CLR_WORD, LONG_RUN = 32 };
    js_target *target = naming->namer->target;
    AUTO_SECTION texts = read_section(target, naming->clr->library, texts_part);
    AUTO_SECTION pointers = read_pointers(target, naming->clr->library);
    call_tables self = {.naming = naming, .texts = &texts, .pointers = &pointers};
    if (!find_part(target, naming->clr->library, code_part, &self.code))
        return;
    for (uint64_t at = pointers.address; at < pointers.address + pointers.bytes.size; at += JS_CLR_WORD) {
        const char *first = text_in(&texts, word_in(&pointers, at));
        if (!first)
            continue;
        const char *second = text_in(&texts, word_in(&pointers, at + JS_CLR_WORD));
        if (second && js_text_starts_with(second, "System"))
            add_fcalls(&self, second, first, word_in(&pointers, at + PAIR));
        uint64_t end = at;
        while (is_qcall(&self, end))
            end += PAIR;
        if (end - at < (uint64_t)LONG_RUN * PAIR)
            continue;
        for (; at < end; at += PAIR)
            add_name(naming, &naming->internal_calls, word_in(&pointers, at + JS_CLR_WORD),
                     js_arena_string(&naming->namer->arena, text_in(&texts, word_in(&pointers, at))));
        at -= JS_CLR_WORD;
    }
    add_string_allocator(&self);
}

const char *js_clr_internal_call(js_clr_naming *self, uint64_t address) {
    if (!self->has_internal_calls)
        read_internal_calls(self);
    self->has_internal_calls = true;
    return js_map_get(&self->internal_calls, address);
}
