#include "runtime/mono/jit_table.h"

#include "runtime/mono/memory.h"

enum { CHUNK_CAPACITY = 64, CHUNK_LIMIT = 1 << 20, CLAUSE_COUNT_BITS = 15, UNWIND_PROGRAM_LIMIT = 1 << 16 };

static const char table_name[] = "Mono's table of code";

static js_mono_entry peek_entry(const js_mono *mono, js_peek *peek, uint64_t address) {
    const js_mono_layout *layout = &mono->layout;
    return (js_mono_entry){
        .address = address,
        .owner = js_peek_u64(peek, address + layout->entry.owner),
        .code = js_peek_u64(peek, address + layout->entry.code),
        .code_size = js_peek_u32(peek, address + layout->entry.code_size),
        .unwind_index = js_peek_u32(peek, address + layout->entry.unwind_index),
        .is_trampoline = js_mono_bits(peek, address, layout->entry.trampoline_bit, 1),
        .is_aot = js_mono_bits(peek, address, layout->entry.aot_bit, 1),
    };
}

static bool check_entry(const js_peek *peek, const js_mono_entry *entry, js_error *error) {
    if (!js_peek_check(peek, table_name, error))
        return false;
    return (entry->code_size <= JS_MONO_CODE_LIMIT && entry->code + entry->code_size >= entry->code) ||
           js_fail(error, JS_CORRUPT, "%s has an impossible entry at 0x%" PRIx64, table_name, entry->address);
}

bool js_mono_entry_read(js_mono *mono, uint64_t address, js_mono_entry *entry, js_error *error) {
    js_peek peek = {.target = mono->target};
    *entry = peek_entry(mono, &peek, address);
    return check_entry(&peek, entry, error);
}

static uint32_t clause_count(const js_mono *mono, js_peek *peek, const js_mono_entry *entry) {
    return js_mono_bits(peek, entry->address, mono->layout.entry.clause_count_bits, CLAUSE_COUNT_BITS);
}

bool js_mono_entry_clauses(js_mono *mono, const js_mono_entry *entry, js_mono_clauses *clauses,
                           js_error *error) {
    const js_mono_layout *layout = &mono->layout;
    js_peek peek = {.target = mono->target};
    uint64_t address = entry->address + layout->entry.clauses;
    for (uint32_t left = clause_count(mono, &peek, entry); left; left--, address += layout->clause.size) {
        uint32_t kind = js_peek_u32(&peek, address + layout->clause.kind);
        uint64_t try_start = js_peek_u64(&peek, address + layout->clause.try_start) - entry->code;
        uint64_t try_end = js_peek_u64(&peek, address + layout->clause.try_end) - entry->code;
        uint64_t handler = js_peek_u64(&peek, address + layout->clause.handler_start) - entry->code;
        uint64_t detail = js_peek_u64(&peek, address + layout->clause.detail) - entry->code;
        if (!js_peek_check(&peek, "a method's exception clauses", error))
            return false;
        if (try_start > entry->code_size || try_end > entry->code_size || handler > entry->code_size)
            return js_fail(error, JS_CORRUPT, "an exception clause lies outside the method at 0x%" PRIx64,
                           entry->code);
        js_mono_clause clause = {kind, try_start, try_end, handler, detail <= entry->code_size ? detail : 0};
        if (!js_vector_push(clauses, clause))
            return js_fail_memory(error);
    }
    return js_peek_check(&peek, table_name, error);
}

/* The parts that follow an entry's header are each there only if a flag says so. */
bool js_mono_entry_epilog_size(js_mono *mono, const js_mono_entry *entry, uint32_t *size, js_error *error) {
    enum { HOLES_HEADER_SIZE = 4, HOLE_SIZE = 8, EPILOG_SIZE = 4 };
    const js_mono_layout *layout = &mono->layout;
    js_peek peek = {.target = mono->target};
    uint64_t part = entry->address + layout->entry.clauses;
    part += (uint64_t)clause_count(mono, &peek, entry) * layout->clause.size;
    if (js_mono_bits(&peek, entry->address, layout->entry.generic_bit, 1))
        part += layout->generic_info.size;
    if (js_mono_bits(&peek, entry->address, layout->entry.holes_bit, 1))
        part += HOLES_HEADER_SIZE + js_peek_u16(&peek, part) * HOLE_SIZE;
    bool has_epilog = js_mono_bits(&peek, entry->address, layout->entry.epilog_bit, 1);
    *size = has_epilog ? js_peek_u32(&peek, part + EPILOG_SIZE) : 0;
    if (!js_peek_check(&peek, table_name, error))
        return false;
    return !has_epilog || (*size > 0 && *size <= entry->code_size) ||
           js_fail(error, JS_CORRUPT, "the epilog lies outside the method at 0x%" PRIx64, entry->code);
}

/* The cache is an array of pointers to {length, bytes}, or in later sources of {length, pointer}. */
bool js_mono_cached_unwind_program(const js_mono *mono, uint64_t cache, uint32_t index, uint64_t *address,
                                   uint32_t *size) {
    uint64_t record;
    if (mono->has_inline_unwind_cache) {
        record = cache + (uint64_t)index * 2 * JS_MONO_WORD;
        *size = js_mono_u32(mono, record);
        *address = js_mono_word(mono, record + JS_MONO_WORD);
    } else {
        record = js_mono_word(mono, cache + (uint64_t)index * JS_MONO_WORD);
        *size = js_mono_is_pointer(record) ? js_mono_u32(mono, record) : 0;
        *address = record + sizeof *size;
    }
    return *size > 0 && *size <= UNWIND_PROGRAM_LIMIT;
}

uint64_t js_mono_table_of(const js_mono *mono, uint64_t domain) {
    return js_mono_word(mono, domain + mono->layout.domain.jit_table);
}

typedef struct reader {
    const js_mono *mono;
    js_peek peek;
    uint64_t table;
    uint32_t chunk_count;
} reader;

static bool check_count(const reader *self, uint32_t count, uint32_t limit, js_error *error) {
    return js_peek_check(&self->peek, table_name, error) &&
           (count <= limit || js_fail(error, JS_CORRUPT, "%s at 0x%" PRIx64 " has an impossible size",
                                      table_name, self->table));
}

static bool open_table(const js_mono *mono, uint64_t table, reader *self, js_error *error) {
    *self = (reader){.mono = mono, .peek = {.target = mono->target}, .table = table};
    if (table)
        self->chunk_count = js_peek_u32(&self->peek, table + mono->layout.table.chunk_count);
    return check_count(self, self->chunk_count, CHUNK_LIMIT, error);
}

static uint64_t chunk_at(reader *self, uint64_t index) {
    return js_peek_u64(&self->peek, self->table + self->mono->layout.table.chunks + index * JS_MONO_WORD);
}

static bool open_chunk(reader *self, uint32_t index, uint64_t *chunk, uint32_t *count, js_error *error) {
    *chunk = chunk_at(self, index);
    *count = js_peek_u32(&self->peek, *chunk + self->mono->layout.chunk.count);
    return check_count(self, *count, CHUNK_CAPACITY, error);
}

static js_mono_entry entry_at(reader *self, uint64_t chunk, uint64_t index) {
    uint64_t slot = chunk + self->mono->layout.chunk.entries + index * JS_MONO_WORD;
    return peek_entry(self->mono, &self->peek, js_peek_u64(&self->peek, slot));
}

static uint32_t first_chunk_ending_after(reader *self, uint64_t address) {
    uint32_t low = 0, high = self->chunk_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (js_peek_u64(&self->peek, chunk_at(self, middle) + self->mono->layout.chunk.code_end) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    /* A chunk's end is updated last, so a stop in the middle of an insertion can leave it too low. */
    return low == self->chunk_count && low ? low - 1 : low;
}

static uint32_t first_entry_ending_after(reader *self, uint64_t chunk, uint32_t count, uint64_t address) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        js_mono_entry entry = entry_at(self, chunk, middle);
        if (entry.code + entry.code_size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where no entry covers the address, found->address is 0. An entry without an owner is what remains of freed
 * code, and may overlap the code that took its place. */
static bool find_in_table(js_mono *mono, uint64_t table, uint64_t address, js_mono_entry *found,
                          js_error *error) {
    reader self;
    *found = (js_mono_entry){0};
    if (!open_table(mono, table, &self, error))
        return false;
    for (uint32_t index = first_chunk_ending_after(&self, address); index < self.chunk_count; index++) {
        uint64_t chunk;
        uint32_t count;
        if (!open_chunk(&self, index, &chunk, &count, error))
            return false;
        for (uint32_t i = first_entry_ending_after(&self, chunk, count, address); i < count; i++) {
            js_mono_entry entry = entry_at(&self, chunk, i);
            if (!check_entry(&self.peek, &entry, error))
                return false;
            if (entry.owner && address - entry.code < entry.code_size)
                *found = entry;
            if (entry.owner && address < entry.code + entry.code_size)
                return true;
        }
    }
    return js_peek_check(&self.peek, table_name, error);
}

bool js_mono_table_visit(js_mono *mono, uint64_t table, js_mono_entry_visitor *visit, void *context,
                         js_error *error) {
    reader self;
    if (!open_table(mono, table, &self, error))
        return false;
    /* An insertion repeats one entry while it shifts the others, and 4.8 enters some trampolines twice. */
    uint64_t previous = 0;
    for (uint32_t index = 0; index < self.chunk_count; index++) {
        uint64_t chunk;
        uint32_t count;
        if (!open_chunk(&self, index, &chunk, &count, error))
            return false;
        for (uint32_t i = 0; i < count; i++) {
            js_mono_entry entry = entry_at(&self, chunk, i);
            if (!check_entry(&self.peek, &entry, error))
                return false;
            if (!entry.owner || !entry.code_size || entry.code == previous)
                continue;
            if (!visit(context, &entry, error))
                return false;
            previous = entry.code;
        }
    }
    return true;
}

bool js_mono_find_entry(js_mono *mono, uint64_t address, js_mono_entry *entry, uint64_t *domain,
                        js_error *error) {
    *entry = (js_mono_entry){0};
    if (!js_mono_refresh(mono, error))
        return false;
    for (size_t i = 0; i < mono->domains.count && !entry->address; i++) {
        uint64_t table = js_mono_table_of(mono, mono->domains.items[i]);
        if (!find_in_table(mono, table, address, entry, error))
            return false;
        if (domain)
            *domain = mono->domains.items[i];
    }
    return true;
}
