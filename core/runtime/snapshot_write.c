#include "runtime/snapshot.h"
#include "runtime/snapshot_format.h"

#include <zstd.h>

/* Higher levels save a tenth of the file, at several times the wait. */
enum { COMPRESSION_LEVEL = 1 };

typedef struct writer {
    js_buffer strings;
    js_map string_numbers; /* by hash */
    js_buffer records, record, part;
} writer;

static void writer_deinit(writer *out) {
    js_buffer_deinit(&out->strings);
    js_map_deinit(&out->string_numbers);
    js_buffer_deinit(&out->records);
    js_buffer_deinit(&out->record);
    js_buffer_deinit(&out->part);
}

/* One more than the string's offset in the table, and 0 for none. */
static uintptr_t string_number(writer *out, const char *text) {
    if (!text || out->strings.failed)
        return 0;
    size_t size = strlen(text) + 1;
    uint64_t hash = js_hash(text, size, 0);
    uintptr_t number = (uintptr_t)js_map_get(&out->string_numbers, hash);
    if (number && strcmp(out->strings.data + number - 1, text) == 0)
        return number;
    number = out->strings.size + 1;
    js_buffer_append(&out->strings, text, size);
    out->strings.failed |= !js_map_put(&out->string_numbers, hash, (void *)number);
    return number;
}

static void put_string(writer *out, js_buffer *buffer, const char *text) {
    js_buffer_uleb(buffer, string_number(out, text));
}

/* Moves `contents` into a record at the end of `buffer`. An empty record is left out. */
static void put_record(js_buffer *buffer, unsigned tag, js_buffer *contents) {
    buffer->failed |= contents->failed;
    if (!contents->size)
        return;
    js_buffer_uleb(buffer, tag);
    js_buffer_uleb(buffer, contents->size);
    js_buffer_append(buffer, contents->data, contents->size);
    js_buffer_truncate(contents, 0);
}

static void put_references(writer *out, const js_body *body) {
    uint32_t previous = 0;
    for (size_t i = 0; i < body->reference_count; i++) {
        const js_reference *reference = &body->references[i];
        js_buffer_uleb(&out->part, reference->offset - previous);
        js_buffer_uleb(&out->part, reference->place);
        js_buffer_uleb(&out->part, reference->kind);
        put_string(out, &out->part, reference->name);
        js_buffer_uleb(&out->part, reference->target_count);
        for (size_t j = 0; j < reference->target_count; j++)
            js_buffer_uleb(&out->part, reference->targets[j]);
        previous = reference->offset;
    }
    put_record(&out->record, JS_RECORD_REFERENCES, &out->part);
}

static void put_gaps(writer *out, const js_body *body) {
    for (size_t i = 0; i < body->gap_count; i++) {
        js_buffer_uleb(&out->part, body->gaps[i].offset);
        js_buffer_uleb(&out->part, body->gaps[i].size);
        js_buffer_uleb(&out->part, body->gaps[i].kind);
    }
    put_record(&out->record, JS_RECORD_GAPS, &out->part);
}

static void put_regions(writer *out, const js_body *body) {
    for (size_t i = 0; i < body->clauses.count; i++) {
        const js_clause *clause = &body->clauses.items[i];
        js_buffer_uleb(&out->part, clause->kind);
        const uint32_t offsets[] = {clause->try_start, clause->try_end, clause->handler_start,
                                    clause->handler_end, clause->filter_start};
        /* The reader refuses an offset past the end, and one odd clause must not cost the whole file. */
        for (size_t j = 0; j < JS_COUNT(offsets); j++)
            js_buffer_uleb(&out->part, JS_MIN(offsets[j], body->code.size));
    }
    put_record(&out->record, JS_RECORD_CLAUSES, &out->part);
    for (size_t i = 0; i < body->funclets.count; i++)
        js_buffer_uleb(&out->part, JS_MIN(body->funclets.starts[i], body->code.size));
    put_record(&out->record, JS_RECORD_FUNCLETS, &out->part);
}

static void put_lines(writer *out, const js_body *body) {
    if (!body->lines.count)
        return;
    js_buffer_uleb(&out->part, JS_MIN(body->lines.prolog_end, body->code.size));
    for (size_t i = 0; i < body->lines.count; i++) {
        const js_line_row *row = &body->lines.rows[i];
        js_buffer_uleb(&out->part, JS_MIN(row->offset, body->code.size));
        js_buffer_uleb(&out->part, row->line);
        js_buffer_uleb(&out->part, row->column);
        put_string(out, &out->part, row->file);
    }
    put_record(&out->record, JS_RECORD_LINES, &out->part);
}

static void put_body(writer *out, const js_body *body) {
    put_string(out, &out->record, body->identity.name);
    put_string(out, &out->record, body->identity.signature);
    put_string(out, &out->record, body->identity.assembly);
    put_string(out, &out->record, body->identity.tier);
    js_buffer_uleb(&out->record, body->address);
    js_buffer_uleb(&out->record, body->code.size);
    js_buffer_append(&out->record, body->code.data, body->code.size);
    put_references(out, body);
    put_gaps(out, body);
    put_regions(out, body);
    put_lines(out, body);
    if (body->gc_info.size) {
        js_buffer_uleb(&out->part, body->gc_format);
        js_buffer_append(&out->part, body->gc_info.data, body->gc_info.size);
        put_record(&out->record, JS_RECORD_GC, &out->part);
    }
    put_record(&out->records, JS_RECORD_BODY, &out->record);
}

static void free_compressor(ZSTD_CCtx **compressor) {
    ZSTD_freeCCtx(*compressor);
}

static bool compress(const js_buffer *contents, js_buffer *file, js_error *error) {
    JS_CLEANUP(free_compressor) ZSTD_CCtx *compressor = ZSTD_createCCtx();
    size_t start = file->size, room = ZSTD_compressBound(contents->size);
    void *frame = js_buffer_extend(file, room);
    if (!compressor || !frame)
        return js_fail_memory(error);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(compressor, frame, room, contents->data, contents->size);
    if (ZSTD_isError(size))
        return js_fail(error, JS_NO_MEMORY, "cannot compress the snapshot: %s", ZSTD_getErrorName(size));
    js_buffer_truncate(file, start + size);
    return js_snapshot_check_size(contents->size, size, error);
}

bool js_snapshot_encode(const js_snapshot *snapshot, js_buffer *file, js_error *error) {
    JS_CLEANUP(writer_deinit) writer out = {0};
    for (size_t i = 0; i < snapshot->facts.count; i++) {
        put_string(&out, &out.record, snapshot->facts.items[i].name);
        put_string(&out, &out.record, snapshot->facts.items[i].value);
        put_record(&out.records, JS_RECORD_FACT, &out.record);
    }
    for (size_t i = 0; i < snapshot->bodies.count; i++) {
        if (!js_snapshot_check_body(&snapshot->bodies.items[i], error))
            return false;
        put_body(&out, &snapshot->bodies.items[i]);
    }
    if (!js_snapshot_check_counts(snapshot, error) ||
        !js_snapshot_check_strings(js_buffer_bytes(&out.strings), error))
        return false;

    JS_AUTO_BUFFER contents = {.failed = out.records.failed};
    js_buffer_uleb(&out.record, snapshot->elf_machine);
    put_record(&contents, JS_RECORD_CPU, &out.record);
    put_record(&contents, JS_RECORD_STRINGS, &out.strings);
    js_buffer_append(&contents, js_buffer_text(&out.records), out.records.size);
    if (!js_buffer_check(&contents, error))
        return false;

    js_buffer_put(file, JS_SNAPSHOT_MAGIC);
    js_buffer_integer(file, JS_SNAPSHOT_VERSION, sizeof(uint32_t));
    return compress(&contents, file, error);
}
