/* Walking the runtime's lists of modules and types. What cannot be read ends a walk, and stays unnamed. */
#include "runtime/coreclr/naming/naming.h"

#include "support/chain.h"

enum { MAP_NEXT = 0, MAP_ITEMS = 8, MAP_COUNT = 16, MAP_FLAGS = 3 };
enum { HASH_BUCKETS = 16, BUCKETS_RESERVED = 3, ENTRY_NEXT = 8, END_TAG = 1 };
enum { ID_BUCKET_SIZE = 64, ID_BUCKET_KEYS = 4, ID_FIRST = 2 };
enum { TYPE_LIMIT = 1 << 22 };

void js_clr_read_modules(js_clr_naming *self) {
    if (!self->has_modules)
        js_coreclr_list_modules(self->clr, &self->modules, NULL);
    self->has_modules = true;
}

bool js_clr_is_module(js_clr_naming *self, uint64_t address) {
    js_clr_read_modules(self);
    for (size_t i = 0; i < self->modules.count; i++)
        if (self->modules.items[i] == address)
            return true;
    return false;
}

uint64_t js_clr_type_of_row(js_clr_naming *self, uint64_t module, uint32_t row) {
    uint64_t map = module + self->layout.module_types;
    for (js_chain chain = {0}; map && !js_chain_repeats(&chain, map);
         map = js_clr_word(self, map + MAP_NEXT)) {
        uint32_t count = (uint32_t)js_clr_word(self, map + MAP_COUNT);
        if (row < count)
            return js_clr_word(self, js_clr_word(self, map + MAP_ITEMS) + (uint64_t)JS_CLR_WORD * row) &
                   ~(uint64_t)MAP_FLAGS;
        row -= count;
    }
    return 0;
}

static void visit_definitions(js_clr_naming *self, uint64_t module, size_t *budget,
                              js_clr_type_visitor *visit) {
    js_peek peek = {.target = self->namer->target};
    js_chain chain = {0};
    for (uint64_t map = module + self->layout.module_types; map && *budget && !js_chain_repeats(&chain, map);
         map = js_peek_u64(&peek, map + MAP_NEXT)) {
        uint64_t items = js_peek_u64(&peek, map + MAP_ITEMS), count = js_peek_u32(&peek, map + MAP_COUNT);
        for (uint64_t row = 0; --*budget && row < count && !peek.failed; row++) {
            uint64_t type = js_peek_u64(&peek, items + JS_CLR_WORD * row) & ~(uint64_t)MAP_FLAGS;
            if (type)
                visit(self, module, type);
        }
    }
}

static void visit_instantiations(js_clr_naming *self, uint64_t module, size_t *budget,
                                 js_clr_type_visitor *visit) {
    js_peek peek = {.target = self->namer->target};
    uint64_t buckets =
        js_peek_u64(&peek, js_peek_u64(&peek, module + self->layout.module_instantiations) + HASH_BUCKETS);
    uint64_t count = js_peek_u64(&peek, buckets);
    for (uint64_t i = 0; i < count && *budget && !peek.failed; i++) {
        uint64_t entry = js_peek_u64(&peek, buckets + JS_CLR_WORD * (BUCKETS_RESERVED + i));
        for (js_chain chain = {0};
             --*budget && entry && !(entry & END_TAG) && !js_chain_repeats(&chain, entry);
             entry = js_peek_u64(&peek, entry + ENTRY_NEXT)) {
            uint64_t type = js_peek_u64(&peek, entry) & ~(uint64_t)END_TAG;
            if (type && !(type & JS_CLR_TYPE_DESC_TAG))
                visit(self, module, type);
        }
    }
}

void js_clr_visit_types(js_clr_naming *self, bool instantiations, js_clr_type_visitor *visit) {
    js_clr_read_modules(self);
    size_t budget = TYPE_LIMIT;
    for (size_t i = 0; i < self->modules.count; i++)
        (instantiations ? visit_instantiations : visit_definitions)(self, self->modules.items[i], &budget,
                                                                    visit);
}

/* A bucket has its keys and then its values, each shifted right to make room for a flag at the top. */
void js_clr_read_type_ids(js_clr_naming *self, uint16_t table, uint64_t tag, js_map *types) {
    js_peek peek = {.target = self->namer->target};
    uint64_t buckets = js_peek_u64(&peek, self->domain + table), count = js_peek_u64(&peek, buckets);
    for (uint64_t i = 1; i <= count && i < TYPE_LIMIT && !peek.failed; i++)
        for (uint64_t n = 0; n < ID_BUCKET_KEYS; n++) {
            uint64_t key = buckets + ID_BUCKET_SIZE * i + JS_CLR_WORD * n, id = js_peek_u64(&peek, key);
            uint64_t type = js_peek_u64(&peek, key + (uint64_t)JS_CLR_WORD * ID_BUCKET_KEYS) << 1;
            if (id >= ID_FIRST && type)
                js_clr_map_address(self, types, tag + id, type);
        }
}

js_metadata *js_clr_metadata_of_type(js_clr_naming *self, uint64_t type, uint32_t *token) {
    js_peek peek = {.target = self->namer->target};
    *token = js_coreclr_type_token(self->clr, &peek, type);
    js_assembly *assembly =
        js_coreclr_assembly(self->clr, js_coreclr_type_module(self->clr, &peek, type), NULL);
    return assembly ? &assembly->metadata : NULL;
}

uint64_t js_clr_class_of(const js_clr_naming *self, uint64_t type) {
    uint64_t class = js_clr_word(self, type + JS_CLR_TABLE_CLASS);
    return class & JS_CLR_CANONICAL_TAG ? js_clr_word(self, class - JS_CLR_CANONICAL_TAG + JS_CLR_TABLE_CLASS)
                                        : class;
}
