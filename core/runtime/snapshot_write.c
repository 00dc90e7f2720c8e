#include "runtime/snapshot_write.h"

#include "runtime/snapshot_format.h"

#include <zstd.h>

/* Higher levels save a tenth of the file, at several times the wait. */
enum { COMPRESSION_LEVEL = 1 };

typedef js_snapshot_writer writer;

void js_snapshot_writer_deinit(js_snapshot_writer *out) {
    js_buffer_deinit(&out->strings);
    js_map_deinit(&out->string_numbers);
    js_buffer_deinit(&out->bodies);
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
    js_recent_string *recent = &out->recent[(uintptr_t)text / sizeof text % JS_COUNT(out->recent)];
    if (recent->text != text)
        *recent = (js_recent_string){text, string_number(out, text)};
    js_buffer_uleb(buffer, recent->number);
}

/* An empty record is left out. */
static void put_record_head(js_buffer *buffer, unsigned tag, const js_buffer *contents) {
    buffer->failed |= contents->failed;
    if (!contents->size)
        return;
    js_buffer_uleb(buffer, tag);
    js_buffer_uleb(buffer, contents->size);
}

/* Moves `contents` into a record at the end of `buffer`. */
static void put_record(js_buffer *buffer, unsigned tag, js_buffer *contents) {
    put_record_head(buffer, tag, contents);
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

bool js_snapshot_write_body(js_snapshot_writer *out, const js_body *body, js_error *error) {
    if (!js_snapshot_check_body(body, error))
        return false;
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
    put_record(&out->bodies, JS_RECORD_BODY, &out->record);
    return js_buffer_check(&out->bodies, error);
}

static void free_compressor(ZSTD_CCtx **compressor) {
    ZSTD_freeCCtx(*compressor);
}

/* One frame of all the `parts`, which are too large to be joined first. */
static bool compress(const js_buffer *const *parts, size_t count, js_buffer *file, js_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!js_buffer_check(parts[i], error))
            return false;
        size += parts[i]->size;
    }
    JS_CLEANUP(free_compressor) ZSTD_CCtx *compressor = ZSTD_createCCtx();
    size_t start = file->size, room = ZSTD_compressBound(size);
    ZSTD_outBuffer frame = {js_buffer_extend(file, room), room, 0};
    if (!compressor || !frame.dst)
        return js_fail_memory(error);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(compressor, size);
    for (size_t i = 0; i < count; i++) {
        ZSTD_inBuffer part = {parts[i]->data, parts[i]->size, 0};
        size_t left;
        do {
            left =
                ZSTD_compressStream2(compressor, &frame, &part, i + 1 < count ? ZSTD_e_continue : ZSTD_e_end);
            if (ZSTD_isError(left))
                return js_fail(error, JS_NO_MEMORY, "cannot compress the snapshot: %s",
                               ZSTD_getErrorName(left));
        } while (part.pos < part.size || (left && i + 1 == count));
    }
    js_buffer_truncate(file, start + frame.pos);
    return js_snapshot_check_size(size, frame.pos, error);
}

bool js_snapshot_write_file(js_snapshot_writer *out, const js_snapshot *snapshot, js_buffer *file,
                            js_error *error) {
    JS_AUTO_BUFFER facts = {0};
    for (size_t i = 0; i < snapshot->facts.count; i++) {
        put_string(out, &out->record, snapshot->facts.items[i].name);
        put_string(out, &out->record, snapshot->facts.items[i].value);
        put_record(&facts, JS_RECORD_FACT, &out->record);
    }
    if (!js_snapshot_check_counts(snapshot, error) ||
        !js_snapshot_check_strings(js_buffer_bytes(&out->strings), error))
        return false;

    JS_AUTO_BUFFER head = {0};
    js_buffer_uleb(&out->record, snapshot->elf_machine);
    put_record(&head, JS_RECORD_CPU, &out->record);
    put_record_head(&head, JS_RECORD_STRINGS, &out->strings);

    js_buffer_put(file, JS_SNAPSHOT_MAGIC);
    js_buffer_integer(file, JS_SNAPSHOT_VERSION, sizeof(uint32_t));
    const js_buffer *const parts[] = {&head, &out->strings, &facts, &out->bodies};
    return compress(parts, JS_COUNT(parts), file, error);
}

bool js_snapshot_encode(const js_snapshot *snapshot, js_buffer *file, js_error *error) {
    JS_AUTO_SNAPSHOT_WRITER out = {0};
    for (size_t i = 0; i < snapshot->bodies.count; i++)
        if (!js_snapshot_write_body(&out, &snapshot->bodies.items[i], error))
            return false;
    return js_snapshot_write_file(&out, snapshot, file, error);
}
