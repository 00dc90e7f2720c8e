#include "target/symbol_index.h"

#include "support/search.h"
#include "target/module_state.h"

static unsigned rank_of(const GElf_Sym *symbol) {
    unsigned binding = GELF_ST_BIND(symbol->st_info);
    return binding == STB_LOCAL ? 0 : binding == STB_WEAK ? 1 : 2;
}

static bool names_a_place(const GElf_Sym *symbol, const char *name) {
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    return name && *name && symbol->st_shndx != SHN_UNDEF && type != STT_SECTION && type != STT_FILE &&
           type != STT_TLS;
}

/* Of those at one address, the best comes last. */
static int compare_symbols(const void *left, const void *right) {
    const js_indexed_symbol *a = left, *b = right;
    if (a->start != b->start)
        return JS_COMPARE(a->start, b->start);
    if (a->size != b->size)
        return a->size && b->size ? JS_COMPARE(b->size, a->size) : JS_COMPARE(a->size, b->size);
    return a->rank != b->rank ? JS_COMPARE(a->rank, b->rank) : JS_COMPARE(b->number, a->number);
}

static uint64_t end_of(const js_indexed_symbol *symbol) {
    return symbol->start + symbol->size;
}

static bool build(js_symbol_index *index, Dwfl_Module *module) {
    int count = dwfl_module_getsymtab(module);
    if (count > 0 && !js_vector_reserve(&index->symbols, (size_t)count))
        return false;
    js_indexed_symbol *symbols = index->symbols.items;
    for (int number = 0; number < count; number++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, number, &symbol, &start, NULL, NULL, NULL);
        if (names_a_place(&symbol, name))
            symbols[index->symbols.count++] =
                (js_indexed_symbol){start, symbol.st_size, number, rank_of(&symbol), 0};
    }
    js_vector_sort(&index->symbols, compare_symbols);
    for (uint32_t i = 1; i < index->symbols.count; i++) {
        uint32_t enclosing = i;
        while (enclosing && end_of(&symbols[enclosing - 1]) <= end_of(&symbols[i]))
            enclosing = symbols[enclosing - 1].enclosing;
        symbols[i].enclosing = enclosing;
    }
    return true;
}

/* The innermost symbol that holds the address, or else one without a size that comes just before it. */
static const js_indexed_symbol *find(const js_symbol_index *index, uint64_t address) {
    const js_indexed_symbol *symbols = index->symbols.items;
    size_t nearest = js_count_up_to(symbols, index->symbols.count, start, address), holder = nearest;
    while (holder && address - symbols[holder - 1].start >= symbols[holder - 1].size)
        holder = symbols[holder - 1].enclosing;
    if (holder)
        return &symbols[holder - 1];
    const js_indexed_symbol *label = nearest ? &symbols[nearest - 1] : NULL;
    return label && !label->size && !label->enclosing ? label : NULL;
}

const char *js_symbol_index_find(js_symbol_index *index, Dwfl_Module *module, uint64_t address,
                                 uint64_t slack, uint64_t *start) {
    index->is_built = index->is_built || build(index, module);
    const js_indexed_symbol *found = find(index, address - slack);
    GElf_Sym symbol;
    GElf_Word section;
    GElf_Shdr header;
    Elf *elf;
    Dwarf_Addr bias;
    const char *name =
        found ? dwfl_module_getsym_info(module, found->number, &symbol, start, &section, &elf, &bias) : NULL;
    if (!name || address == found->start || address - found->start < found->size)
        return name;
    bool may_run_on = GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                      js_section_of_type(elf, SHT_SYMTAB, &header) &&
                      gelf_getshdr(elf_getscn(elf, section), &header);
    return may_run_on && address - slack - bias - header.sh_addr < header.sh_size ? name : NULL;
}
