#include "runtime/snapshot.h"
#include "runtime/snapshot_format.h"
#include "support/file.h"

#include <zstd.h>
#include <zstd_errors.h>

/* The sticky failure of a cursor also stands for a value that is out of range. */
typedef struct reader {
    js_snapshot *snapshot;
    js_bytes strings;
    js_buffer items; /* the table that is being read */
} reader;

static uint32_t take_at_most(js_cursor *cursor, uint64_t limit) {
    uint64_t value = js_cursor_uleb(cursor);
    cursor->failed |= value > limit;
    return cursor->failed ? 0 : (uint32_t)value;
}

static const char *take_string(const reader *in, js_cursor *cursor) {
    uint32_t number = take_at_most(cursor, in->strings.size);
    return number ? (const char *)in->strings.data + number - 1 : NULL;
}

static js_cursor take_record(js_cursor *cursor, uint64_t *tag) {
    *tag = js_cursor_uleb(cursor);
    js_cursor record = js_cursor_at(js_cursor_take(cursor, js_cursor_uleb(cursor)), 0);
    record.failed = cursor->failed;
    return record;
}

/* Moves the items that were gathered to where they last. */
static const void *keep_items(reader *in, size_t item_size, size_t *count) {
    const void *items = js_arena_copy(&in->snapshot->arena, in->items.data, in->items.size, 1);
    *count = items ? in->items.size / item_size : 0;
    js_buffer_truncate(&in->items, 0);
    in->items.failed |= !items;
    return items;
}

static void take_targets(reader *in, js_cursor *cursor, const js_body *body, js_reference *reference) {
    uint32_t count = take_at_most(cursor, js_cursor_remaining(cursor));
    uint32_t *targets = count ? js_arena_alloc(&in->snapshot->arena, count, sizeof *targets) : NULL;
    if (!targets) {
        in->items.failed |= count != 0;
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        targets[i] = take_at_most(cursor, body->code.size);
    reference->targets = targets;
    reference->target_count = count;
}

static void take_references(reader *in, js_cursor *cursor, js_body *body) {
    for (uint32_t offset = 0; js_cursor_remaining(cursor);) {
        offset += take_at_most(cursor, body->code.size - offset);
        js_reference reference = {.offset = offset};
        reference.place = take_at_most(cursor, JS_AT_MEMORY);
        uint64_t kind = js_cursor_uleb(cursor);
        /* A kind from a later release cannot be compared here. */
        reference.kind = kind < JS_REFERENT_KIND_COUNT ? kind : JS_REFERENT_UNKNOWN;
        reference.name = take_string(in, cursor);
        take_targets(in, cursor, body, &reference);
        bool needs_name = reference.kind != JS_REFERENT_UNKNOWN && reference.kind != JS_REFERENT_LABEL &&
                          reference.kind != JS_REFERENT_TABLE;
        cursor->failed |= offset == body->code.size || kind == JS_REFERENT_NUMBER ||
                          (needs_name && !reference.name) ||
                          (kind == JS_REFERENT_LABEL && !reference.target_count);
        js_buffer_append(&in->items, &reference, sizeof reference);
    }
    body->references = keep_items(in, sizeof(js_reference), &body->reference_count);
}

static void take_gaps(reader *in, js_cursor *cursor, js_body *body) {
    for (uint32_t end = 0; js_cursor_remaining(cursor);) {
        js_gap gap = {.offset = take_at_most(cursor, body->code.size)};
        gap.size = take_at_most(cursor, body->code.size - gap.offset);
        uint64_t kind = js_cursor_uleb(cursor);
        gap.kind = kind <= JS_GAP_PADDING ? kind : JS_GAP_UNKNOWN;
        cursor->failed |= gap.offset < end || !gap.size;
        end = gap.offset + gap.size;
        js_buffer_append(&in->items, &gap, sizeof gap);
    }
    body->gaps = keep_items(in, sizeof(js_gap), &body->gap_count);
}

static void take_clauses(reader *in, js_cursor *cursor, js_body *body) {
    while (js_cursor_remaining(cursor)) {
        js_clause clause = {.kind = take_at_most(cursor, JS_FAULT)};
        clause.try_start = take_at_most(cursor, body->code.size);
        clause.try_end = take_at_most(cursor, body->code.size);
        clause.handler_start = take_at_most(cursor, body->code.size);
        clause.handler_end = take_at_most(cursor, body->code.size);
        clause.filter_start = take_at_most(cursor, body->code.size);
        js_buffer_append(&in->items, &clause, sizeof clause);
    }
    body->clauses.items = keep_items(in, sizeof(js_clause), &body->clauses.count);
}

static void take_funclets(reader *in, js_cursor *cursor, js_body *body) {
    while (js_cursor_remaining(cursor)) {
        uint32_t start = take_at_most(cursor, body->code.size);
        js_buffer_append(&in->items, &start, sizeof start);
    }
    body->funclets.starts = keep_items(in, sizeof(uint32_t), &body->funclets.count);
}

static void take_lines(reader *in, js_cursor *cursor, js_body *body) {
    body->lines.prolog_end = take_at_most(cursor, body->code.size);
    while (js_cursor_remaining(cursor)) {
        js_line_row row = {.offset = take_at_most(cursor, body->code.size)};
        row.line = take_at_most(cursor, UINT32_MAX);
        row.column = take_at_most(cursor, UINT32_MAX);
        row.file = take_string(in, cursor);
        cursor->failed |= row.line && !row.file;
        js_buffer_append(&in->items, &row, sizeof row);
    }
    body->lines.rows = keep_items(in, sizeof(js_line_row), &body->lines.count);
}

static void take_gc_info(reader *in, js_cursor *cursor, js_body *body) {
    (void)in;
    body->gc_format = take_at_most(cursor, UINT32_MAX);
    body->gc_info = js_cursor_take(cursor, js_cursor_remaining(cursor));
}

static void take_body(reader *in, js_cursor *cursor) {
    static void (*const parts[])(reader *, js_cursor *, js_body *) = {
        [JS_RECORD_REFERENCES] = take_references, [JS_RECORD_GAPS] = take_gaps,
        [JS_RECORD_CLAUSES] = take_clauses,       [JS_RECORD_FUNCLETS] = take_funclets,
        [JS_RECORD_LINES] = take_lines,           [JS_RECORD_GC] = take_gc_info,
    };
    js_body body = {0};
    body.identity.name = take_string(in, cursor);
    body.identity.signature = take_string(in, cursor);
    body.identity.assembly = take_string(in, cursor);
    body.identity.tier = take_string(in, cursor);
    body.address = js_cursor_uleb(cursor);
    body.code = js_cursor_take(cursor, js_cursor_uleb(cursor));
    cursor->failed |= !body.identity.name;
    while (js_cursor_remaining(cursor)) {
        uint64_t tag;
        js_cursor part = take_record(cursor, &tag);
        if (tag < JS_COUNT(parts) && parts[tag])
            parts[tag](in, &part, &body);
        cursor->failed |= part.failed;
    }
    in->items.failed |= !js_vector_push(&in->snapshot->bodies, body);
}

static void take_fact(reader *in, js_cursor *cursor) {
    js_fact fact = {.name = take_string(in, cursor)};
    fact.value = take_string(in, cursor);
    cursor->failed |= !fact.name || !fact.value;
    in->items.failed |= !js_vector_push(&in->snapshot->facts, fact);
}

static bool take_records(reader *in, js_bytes contents, js_error *error) {
    js_cursor cursor = js_cursor_at(contents, 0);
    while (js_cursor_remaining(&cursor)) {
        size_t start = cursor.offset;
        uint64_t tag;
        js_cursor record = take_record(&cursor, &tag);
        if (tag == JS_RECORD_CPU) {
            in->snapshot->elf_machine = take_at_most(&record, UINT16_MAX);
        } else if (tag == JS_RECORD_STRINGS) {
            in->strings = record.bytes;
            record.failed |= in->strings.size && in->strings.data[in->strings.size - 1] != '\0';
            if (!js_snapshot_check_strings(in->strings, error))
                return false;
        } else if (tag == JS_RECORD_FACT) {
            take_fact(in, &record);
        } else if (tag == JS_RECORD_BODY) {
            take_body(in, &record);
        }
        if (!js_buffer_check(&in->items, error) || !js_snapshot_check_counts(in->snapshot, error))
            return false;
        if (record.failed)
            return js_fail(error, JS_CORRUPT,
                           "the snapshot is damaged: its record at offset %zu is malformed", start);
    }
    for (size_t i = 0; i < in->snapshot->bodies.count; i++)
        if (!js_snapshot_check_body(&in->snapshot->bodies.items[i], error))
            return false;
    return in->snapshot->elf_machine ||
           js_fail(error, JS_CORRUPT, "the snapshot is damaged: it names no CPU");
}

static bool decompress(js_bytes frame, js_arena *arena, js_bytes *contents, js_error *error) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN ||
        ZSTD_findFrameCompressedSize(frame.data, frame.size) != frame.size)
        return js_fail(error, JS_CORRUPT, "the snapshot is damaged: it is cut short or garbled");
    if (!js_snapshot_check_size(size, frame.size, error))
        return false;
    uint8_t *data = js_arena_alloc(arena, size, 1);
    if (!data)
        return js_fail_memory(error);
    size_t result = ZSTD_decompress(data, size, frame.data, frame.size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return js_fail_memory(error);
    if (ZSTD_isError(result))
        return js_fail(error, JS_CORRUPT, "the snapshot is damaged: %s", ZSTD_getErrorName(result));
    *contents = (js_bytes){data, result};
    return true;
}

bool js_snapshot_has_magic(js_bytes file) {
    return file.size >= JS_SNAPSHOT_MAGIC_SIZE &&
           memcmp(file.data, JS_SNAPSHOT_MAGIC, JS_SNAPSHOT_MAGIC_SIZE) == 0;
}

bool js_snapshot_decode(js_bytes file, js_snapshot *snapshot, js_error *error) {
    if (!js_snapshot_has_magic(file))
        return js_fail(error, JS_UNSUPPORTED, "not a jitscope snapshot");
    js_cursor cursor = js_cursor_at(file, JS_SNAPSHOT_MAGIC_SIZE);
    uint32_t version = js_cursor_u32(&cursor);
    if (version > JS_SNAPSHOT_VERSION)
        return js_fail(error, JS_UNSUPPORTED,
                       "the snapshot has format version %" PRIu32
                       ", and this jitscope reads up to version %d; use a newer jitscope",
                       version, JS_SNAPSHOT_VERSION);
    if (!version)
        return js_fail(error, JS_CORRUPT, "the snapshot is damaged: it has no version");
    js_bytes contents;
    if (!decompress(js_cursor_take(&cursor, js_cursor_remaining(&cursor)), &snapshot->arena, &contents,
                    error))
        return false;
    reader in = {.snapshot = snapshot};
    bool done = take_records(&in, contents, error);
    js_buffer_deinit(&in.items);
    return done;
}

bool js_snapshot_load(const char *path, js_snapshot *snapshot, js_error *error) {
    JS_CLEANUP(js_file_unmap) js_bytes file = {0};
    return js_file_map(path, &file, error) &&
           (js_snapshot_decode(file, snapshot, error) || js_fail_within(error, "%s", path));
}
