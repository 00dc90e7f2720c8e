#include "runtime/coreclr/importer.h"

#include "support/chain.h"
#include "support/map.h"

enum { TABLE_COUNT = JS_TABLE_GENERIC_PARAM_CONSTRAINT + 1, HEAP_COUNT = 4, EMITTED_LIMIT = 256 << 20 };

/* A pool of bytes is a chain of segments, the first of which lies inside it. */
enum { POOL_SEGMENT = 8, SEGMENT_DATA = 0, SEGMENT_NEXT = 8, SEGMENT_USED = 20 };

/* MDInternalRO, the same in .NET 8 to 10. */
enum { FIXED_ROW_COUNTS = 48, FIXED_TABLES = 976 };
static const uint16_t fixed_heaps[HEAP_COUNT] = {1336, 1368, 1400, 1432};

/* MDInternalRW and its CMiniMdRW, in .NET 8. */
enum {
    EMITTED_STORE = 16,
    STORE_ROW_COUNTS = 32,
    STORE_SHAPES = 224,
    STORE_TABLES = 1368,
    TABLE_POOL_SIZE = 80
};
enum { SHAPE_COLUMNS = 0, SHAPE_COLUMN_COUNT = 8, SHAPE_ROW_SIZE = 10, SHAPE_SIZE = 16 };
enum { COLUMN_OFFSET = 1, COLUMN_SIZE = 3 };
static const uint16_t store_heaps[HEAP_COUNT] = {5328, 5456, 5576, 5696};

/* The importer may read another view of the file than the one that runs, so places count from `origin`, its
 * address for the first table. */
static bool heap_agrees(js_peek *peek, uint64_t pool, uint64_t origin, const js_metadata *metadata,
                        js_bytes heap) {
    enum { PADDING = 3 }; /* which the runtime may trim */
    uint64_t expected = origin + (heap.data - metadata->tables[JS_TABLE_MODULE].data);
    return js_peek_u64(peek, pool + POOL_SEGMENT + SEGMENT_DATA) == expected &&
           heap.size - js_peek_u32(peek, pool + POOL_SEGMENT + SEGMENT_USED) <= PADDING;
}

bool js_clr_importer_agrees(js_target *target, uint64_t importer, const js_assembly *assembly) {
    js_peek peek = {.target = target};
    const js_metadata *metadata = &assembly->metadata;
    /* Hot reload swaps in the other kind of importer, which does not have its one Module row here. */
    if (js_peek_u32(&peek, importer + FIXED_ROW_COUNTS) != 1)
        return true;
    for (size_t table = 0; table < TABLE_COUNT; table++)
        if (js_peek_u32(&peek, importer + FIXED_ROW_COUNTS + 4 * table) != js_metadata_rows(metadata, table))
            return peek.failed;

    uint64_t origin = js_peek_u64(&peek, importer + FIXED_TABLES);
    const js_bytes heaps[HEAP_COUNT] = {metadata->strings, metadata->blobs, metadata->user_strings,
                                        metadata->guids};
    for (size_t i = 0; i < HEAP_COUNT; i++)
        if (heaps[i].size && !heap_agrees(&peek, importer + fixed_heaps[i], origin, metadata, heaps[i]))
            return peek.failed;
    /* The tables come after the IL, so their place in this view moves with its size. */
    uint64_t offset = origin - assembly->address;
    return peek.failed || offset >= assembly->pe.bytes.size ||
           assembly->pe.bytes.data + offset == metadata->tables[JS_TABLE_MODULE].data;
}

static bool read_pool(js_peek *peek, uint64_t pool, js_arena *memory, size_t *budget, js_bytes *bytes,
                      js_error *error) {
    JS_AUTO_BUFFER joined = {0};
    uint64_t segment = pool + POOL_SEGMENT;
    for (js_chain chain = {0}; segment; segment = js_peek_u64(peek, segment + SEGMENT_NEXT)) {
        size_t size = js_peek_u32(peek, segment + SEGMENT_USED);
        if (js_chain_repeats(&chain, segment) || size > *budget)
            return js_fail(error, JS_LIMIT, "it is larger than %d MB, or corrupt", EMITTED_LIMIT >> 20);
        *budget -= size;
        void *part = js_buffer_extend(&joined, size);
        if (!js_buffer_check(&joined, error) ||
            !js_target_read(peek->target, js_peek_u64(peek, segment + SEGMENT_DATA), part, size, error))
            return false;
    }
    *bytes = (js_bytes){js_arena_copy(memory, joined.data, joined.size, 1), joined.size};
    return bytes->data || js_fail_memory(error);
}

/* Columns widen as the tables grow, so the importer keeps a description of them. */
static bool read_shape(js_peek *peek, uint64_t store, js_table number, js_metadata_table *table) {
    uint64_t shape = store + STORE_SHAPES + (uint64_t)SHAPE_SIZE * number;
    uint64_t columns = js_peek_u64(peek, shape + SHAPE_COLUMNS);
    unsigned count = js_metadata_column_count(number);
    table->row_size = js_peek_u8(peek, shape + SHAPE_ROW_SIZE);
    for (uint64_t next = 1; next <= count; next++) {
        table->offsets[next] =
            next < count ? js_peek_u8(peek, columns + COLUMN_SIZE * next + COLUMN_OFFSET) : table->row_size;
        int width = table->offsets[next] - table->offsets[next - 1];
        if (width != 2 && width != 4)
            return false;
    }
    return js_peek_u8(peek, shape + SHAPE_COLUMN_COUNT) == count;
}

static bool read_store(js_peek *peek, uint64_t store, js_metadata *metadata, js_arena *memory,
                       js_error *error) {
    size_t budget = EMITTED_LIMIT;
    for (unsigned number = 0; number < TABLE_COUNT; number++) {
        js_metadata_table *table = &metadata->tables[number];
        uint32_t rows = js_peek_u32(peek, store + STORE_ROW_COUNTS + 4 * (uint64_t)number);
        js_bytes bytes;
        if (!rows)
            continue;
        if (!read_shape(peek, store, number, table))
            return js_peek_check(peek, "its tables", error) &&
                   js_fail(error, JS_CORRUPT, "table %#x has unexpected columns", number);
        if (!read_pool(peek, store + STORE_TABLES + (uint64_t)TABLE_POOL_SIZE * number, memory, &budget,
                       &bytes, error))
            return false;
        table->data = bytes.data;
        table->rows = JS_MIN(JS_MIN(rows, JS_ROW_MASK), bytes.size / table->row_size);
    }
    js_bytes *heaps[HEAP_COUNT] = {&metadata->strings, &metadata->blobs, &metadata->user_strings,
                                   &metadata->guids};
    for (size_t i = 0; i < HEAP_COUNT; i++)
        if (!read_pool(peek, store + store_heaps[i], memory, &budget, heaps[i], error))
            return false;
    return js_peek_check(peek, "its tables", error);
}

js_assembly *js_clr_importer_open_emitted(js_target *target, uint64_t importer, js_error *error) {
    js_peek peek = {.target = target};
    js_metadata metadata = {0};
    js_arena memory = {0};
    js_assembly *assembly = NULL;
    if (read_store(&peek, js_peek_u64(&peek, importer + EMITTED_STORE), &metadata, &memory, error))
        assembly = js_assembly_adopt(target, &metadata, memory, error);
    else
        js_arena_deinit(&memory);
    if (!assembly)
        js_error_prefix(error, "the metadata of a dynamic assembly");
    return assembly;
}

uint64_t js_clr_importer_emitted_stamp(js_target *target, uint64_t importer) {
    js_peek peek = {.target = target};
    uint32_t rows[TABLE_COUNT] = {0};
    js_target_read_some(target, js_peek_u64(&peek, importer + EMITTED_STORE) + STORE_ROW_COUNTS, rows,
                        sizeof rows);
    return js_hash(rows, sizeof rows, importer);
}
