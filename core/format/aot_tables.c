#include "format/aot_tables.h"

enum { RELATIVE_SIZE = 4, POINTER_SIZE = 8, HYDRATED_LIMIT = 256 << 20 };

uint64_t js_aot_fixup(js_aot_blob fixups, uint32_t index) {
    js_cursor cursor = js_cursor_at(fixups.bytes, (uint64_t)index * RELATIVE_SIZE);
    uint64_t target = js_aot_relative(fixups, &cursor);
    return cursor.failed ? 0 : target;
}

enum { COPY, ZERO, LISTED_RELATIVE, LISTED_POINTER, INLINE_RELATIVES, INLINE_POINTERS };

/* The low three bits say what to do. The others are its operand, or say how many bytes add to that. */
static unsigned read_instruction(js_cursor *cursor, uint32_t *operand) {
    enum { OPERATION_BITS = 3, LARGEST_SHORT = 28 };
    uint8_t first = js_cursor_u8(cursor);
    uint32_t field = first >> OPERATION_BITS;
    *operand = JS_MIN(field, (uint32_t)LARGEST_SHORT);
    for (uint32_t i = 0; LARGEST_SHORT + i < field; i++)
        *operand += (uint32_t)js_cursor_u8(cursor) << 8 * i;
    return first & ((1U << OPERATION_BITS) - 1);
}

static void put_pointer(js_buffer *data, uint64_t base, uint64_t target, bool is_relative) {
    js_buffer_integer(data, is_relative ? target - (base + data->size) : target,
                      is_relative ? RELATIVE_SIZE : POINTER_SIZE);
}

bool js_aot_hydrate(js_aot_blob packed, size_t size, size_t header_size, uint64_t *address, js_buffer *data,
                    js_error *error) {
    js_cursor rest = js_cursor_at(packed.bytes, 0), cursor = js_cursor_at(js_cursor_take(&rest, size), 0);
    js_aot_blob fixups = {packed.address + size, js_cursor_take(&rest, js_cursor_remaining(&rest))};
    *address = js_aot_relative(packed, &cursor);
    js_cursor_take(&cursor, header_size - RELATIVE_SIZE);
    while (js_cursor_remaining(&cursor) && !data->failed) {
        uint32_t operand;
        unsigned operation = read_instruction(&cursor, &operand);
        if (data->size + operand > HYDRATED_LIMIT)
            return js_fail(error, JS_LIMIT, "the program has over %d MB of packed data",
                           HYDRATED_LIMIT >> 20);
        if (operation == COPY) {
            js_bytes bytes = js_cursor_take(&cursor, operand);
            js_buffer_append(data, bytes.data, bytes.size);
        } else if (operation == ZERO) {
            void *zeros = js_buffer_extend(data, operand);
            if (zeros)
                memset(zeros, 0, operand);
        } else if (operation == LISTED_RELATIVE || operation == LISTED_POINTER) {
            put_pointer(data, *address, js_aot_fixup(fixups, operand), operation == LISTED_RELATIVE);
        } else {
            cursor.failed |= operation > INLINE_POINTERS;
            for (; operand && !cursor.failed; operand--)
                put_pointer(data, *address, js_aot_relative(packed, &cursor), operation == INLINE_RELATIVES);
        }
    }
    return js_buffer_check(data, error) && js_cursor_check(&cursor, "NativeAOT's packed data", error);
}

/* Each entry says what differs from the one before. */
bool js_aot_read_stack_trace_map(const js_aot_metadata *metadata, js_aot_blob map, js_aot_named_codes *codes,
                                 js_error *error) {
    enum { NEW_OWNER = 1, NEW_NAME = 2, NEW_SIGNATURE = 4, NEW_GENERIC_SIGNATURE = 8 };
    js_native_reader reader = {.cursor = js_cursor_at(map.bytes, 0)};
    js_cursor *cursor = &reader.cursor;
    js_aot_method method = {0};
    for (uint32_t count = map.bytes.size ? js_cursor_u32(cursor) : 0; count && !cursor->failed; count--) {
        uint8_t changes = js_cursor_u8(cursor);
        if (changes & NEW_OWNER)
            method.owner = js_aot_handle_of_token(metadata, js_cursor_u32(cursor));
        if (changes & NEW_NAME)
            method.name = js_native_unsigned(&reader);
        if (changes & (NEW_SIGNATURE | NEW_GENERIC_SIGNATURE)) {
            method.signature = js_native_unsigned(&reader);
            method.parameter_names = changes & NEW_GENERIC_SIGNATURE ? js_native_unsigned(&reader) : 0;
        }
        js_aot_named_code code = {.address = js_aot_relative(map, cursor), .method = method};
        /* A method that stack traces hide is listed without a name. */
        if (method.owner.offset && !cursor->failed && !js_vector_push(codes, code))
            return js_fail_memory(error);
    }
    return js_cursor_check(cursor, "NativeAOT's table of method names", error);
}

bool js_aot_read_invoke_map(js_bytes map, js_aot_blob fixups, bool marks_records, js_aot_named_codes *codes,
                            js_error *error) {
    enum { HAS_RECORD = 0x04, HAS_CODE = 0x20 };
    if (!map.size)
        return true;
    uint32_t wanted = HAS_CODE | (marks_records ? HAS_RECORD : 0);
    js_native_reader reader = {.cursor = js_cursor_at(map, 0), .error = error};
    for (js_native_table table = js_native_table_open(&reader); js_native_table_next(&reader, &table);) {
        if ((js_native_unsigned(&reader) & wanted) != wanted)
            continue;
        js_aot_named_code code = {.method.record = js_native_unsigned(&reader)};
        code.owner_table = js_aot_fixup(fixups, js_native_unsigned(&reader));
        code.address = js_aot_fixup(fixups, js_native_unsigned(&reader));
        if (!reader.cursor.failed && !js_vector_push(codes, code))
            return js_fail_memory(error);
    }
    return js_native_check(&reader, "NativeAOT's table of methods for reflection");
}

bool js_aot_read_function(js_aot_blob data, js_aot_function *function, js_error *error) {
    enum { FUNCLET_KIND = 0x03, HAS_CLAUSES = 0x04, HAS_ASSOCIATED_DATA = 0x10 };
    js_cursor cursor = js_cursor_at(data.bytes, 0);
    uint8_t flags = js_cursor_u8(&cursor);
    *function = (js_aot_function){.is_funclet = flags & FUNCLET_KIND};
    if (flags & HAS_ASSOCIATED_DATA)
        js_cursor_take(&cursor, RELATIVE_SIZE);
    if (flags & HAS_CLAUSES)
        function->clauses = js_aot_relative(data, &cursor);
    function->gc_info = data.address + cursor.offset;
    return js_cursor_check(&cursor, "a NativeAOT method's header", error);
}

bool js_aot_read_clauses(js_bytes bytes, uint32_t code_size, js_aot_clauses *clauses, js_error *error) {
    enum { KIND_BITS = 2 };
    js_native_reader reader = {.cursor = js_cursor_at(bytes, 0), .error = error};
    for (uint32_t count = js_native_unsigned(&reader); count && !reader.cursor.failed; count--) {
        uint32_t start = js_native_unsigned(&reader), packed = js_native_unsigned(&reader);
        uint32_t size = packed >> KIND_BITS, kind = packed & ((1U << KIND_BITS) - 1);
        js_aot_clause clause = {kind, start, start + size, js_native_unsigned(&reader), 0};
        if (kind == JS_AOT_CATCH)
            js_cursor_take(&reader.cursor, RELATIVE_SIZE); /* the type */
        if (kind == JS_AOT_FILTER)
            clause.filter_start = js_native_unsigned(&reader);
        if (kind > JS_AOT_FILTER || (uint64_t)start + size > code_size || clause.handler_start >= code_size ||
            clause.filter_start >= code_size)
            return js_fail(error, JS_CORRUPT, "an exception clause does not fit its method");
        /* An empty clause only parts two that have the same range but come from different blocks. */
        if (size && !js_vector_push(clauses, clause))
            return js_fail_memory(error);
    }
    return js_native_check(&reader, "a method's exception clauses");
}

static const char *document_at(js_bytes documents, int64_t index) {
    js_cursor cursor = js_cursor_at(documents, (uint64_t)(uint32_t)index * sizeof(uint32_t));
    uint32_t offset = js_cursor_u32(&cursor);
    if (!cursor.failed)
        cursor = js_cursor_at(documents, offset);
    const char *name = js_cursor_string(&cursor);
    return cursor.failed ? NULL : name;
}

/* Rows are distances from the one before. A distance of 0 in the code announces another file. */
bool js_aot_read_lines(js_native_reader *entry, js_bytes documents, js_aot_lines *lines, js_error *error) {
    uint32_t count = js_native_unsigned(entry);
    js_aot_line row = {.file = document_at(documents, js_native_signed(entry))};
    for (uint32_t i = 0; i < count && !entry->cursor.failed; i++) {
        int64_t distance = js_native_signed(entry);
        if (i && !distance) {
            row.file = document_at(documents, js_native_signed(entry));
            distance = js_native_signed(entry);
        }
        entry->cursor.failed |= !row.file || distance < 0 || row.offset + distance > UINT32_MAX;
        row.offset += distance;
        row.line += js_native_signed(entry);
        if (!js_vector_push(lines, row))
            return js_fail_memory(error);
    }
    return js_cursor_check(&entry->cursor, "NativeAOT's table of lines", error);
}
