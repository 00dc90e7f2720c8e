/* The symbols of the program or of its .dbg file. Unlike target/symbol_index.h, this knows which of them are
 * mere marks, and lets data without a size run on. */
#include "runtime/nativeaot/nativeaot.h"
#include "support/search.h"
#include "support/text.h"

/* Of several names for one address, a function's and then the longest is the most telling. The others mark
 * sections, exports and single instructions. */
static int compare_symbols(const void *left, const void *right) {
    const js_aot_symbol *a = left, *b = right;
    if (a->address != b->address)
        return JS_COMPARE(a->address, b->address);
    if (a->is_function != b->is_function)
        return JS_COMPARE(b->is_function, a->is_function);
    int order = JS_COMPARE(strlen(b->name), strlen(a->name));
    return order ? order : strcmp(a->name, b->name);
}

static bool is_useful(const GElf_Sym *symbol, const char *name) {
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    return (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE) && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx < SHN_LORESERVE && name && *name && *name != '$' &&
           !js_text_starts_with(name, "_lsda") && !js_text_starts_with(name, "__start_") &&
           !js_text_starts_with(name, "__stop_") && !strstr(name, "CellSection_") &&
           strcmp(name, "_GLOBAL_OFFSET_TABLE_") != 0;
}

static uint64_t room_in_section(Elf *elf, const GElf_Sym *symbol) {
    GElf_Shdr section;
    bool is_inside = gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
                     symbol->st_value - section.sh_addr < section.sh_size;
    return is_inside ? section.sh_addr + section.sh_size - symbol->st_value : 0;
}

static void read_symbols(js_aot *aot) {
    aot->has_symbols = true;
    Dwfl_Module *module = js_module_dwfl(aot->target, aot->module, NULL);
    bool has_managed = false, has_room = true;
    for (int i = 0, count = module ? dwfl_module_getsymtab(module) : 0; i < count && has_room; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        Elf *elf;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, &elf, NULL);
        if (!name || !is_useful(&symbol, name))
            continue;
        uint64_t size = symbol.st_size ? symbol.st_size : room_in_section(elf, &symbol);
        has_managed = has_managed || js_text_starts_with(name, "S_P_CoreLib_");
        has_room =
            !size || js_vector_push(&aot->symbols, (js_aot_symbol){address, address + size, name,
                                                                   GELF_ST_TYPE(symbol.st_info) == STT_FUNC});
    }
    if (!has_room)
        js_aot_note(aot, &(js_error){JS_NO_MEMORY, "out of memory for its symbols"});
    if (!has_managed || !has_room)
        aot->symbols.count = 0;
    js_vector_sort(&aot->symbols, compare_symbols);
}

bool js_aot_has_symbols(js_aot *aot) {
    if (!aot->has_symbols)
        read_symbols(aot);
    return aot->symbols.count;
}

const js_aot_symbol *js_aot_symbol_at(js_aot *aot, uint64_t address) {
    if (!js_aot_has_symbols(aot))
        return NULL;
    const js_aot_symbol *symbols = aot->symbols.items;
    size_t count = js_count_up_to(symbols, aot->symbols.count, address, address);
    if (!count || !symbols[count - 1].address)
        return NULL;
    const js_aot_symbol *first =
        symbols + js_count_up_to(symbols, count, address, symbols[count - 1].address - 1);
    return address < first->end ? first : NULL;
}

static void index_types(js_aot *aot) {
    aot->has_type_symbols = true;
    for (size_t i = 0; js_aot_has_symbols(aot) && i < aot->symbols.count; i++) {
        const char *type = js_aot_symbol_type(aot->symbols.items[i].name);
        if (type && !js_map_put(&aot->type_symbols, js_hash(type, strlen(type), 0), &aot->symbols.items[i]))
            js_aot_note(aot, &(js_error){JS_NO_MEMORY, "out of memory for its types"});
    }
}

static bool find_type(void *context, const char *mangled, size_t size, js_buffer *raw_name) {
    js_aot *aot = context;
    if (!aot->has_type_symbols)
        index_types(aot);
    const js_aot_symbol *symbol = js_map_get(&aot->type_symbols, js_hash(mangled, size, 0));
    const char *type = symbol ? js_aot_symbol_type(symbol->name) : NULL;
    js_aot_handle handle;
    return type && strncmp(type, mangled, size) == 0 && !type[size] &&
           js_aot_type_handle(aot, symbol->address, &handle) &&
           js_aot_raw_name(&aot->metadata, handle, raw_name, NULL);
}

const js_aot_demangler *js_aot_demangler_of(js_aot *aot) {
    js_error failure;
    if (aot->demangler.context)
        return &aot->demangler;
    if (aot->metadata.bytes.size && !js_aot_list_assemblies(&aot->metadata, &aot->assemblies, &failure))
        js_aot_note(aot, &failure);
    aot->demangler = (js_aot_demangler){js_buffer_bytes(&aot->assemblies), find_type, aot};
    return &aot->demangler;
}
