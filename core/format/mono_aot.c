#include "format/mono_aot.h"

#include "format/metadata.h"
#include "isa/arm64_encoding.h"

enum {
    HAS_GENERIC_INFO = 1,
    HAS_CLAUSES = 4,
    HAS_SEQUENCE_POINTS = 8,
    FROM_LLVM = 16,
    HAS_HOLES = 32,
    HAS_EPILOG = 128,
};

enum { VALUES_PER_HOLE = 3, VALUES_PER_FIXED_CONTEXT = 3 };

/* The leading bits of a packed integer's first byte give its length. */
enum { TWO_BYTES = 0x80, FOUR_BYTES = 0xc0, FULL_WORD = 0xff, TWO_BYTE_MASK = 0x3f, FOUR_BYTE_MASK = 0x1f };

uint32_t js_mono_aot_value(js_cursor *cursor) {
    uint32_t value = js_cursor_u8(cursor);
    if (value < TWO_BYTES)
        return value;
    unsigned more = value < FOUR_BYTES ? 1 : value < FULL_WORD ? 3 : 4;
    value &= more == 1 ? TWO_BYTE_MASK : more == 3 ? FOUR_BYTE_MASK : 0;
    while (more--)
        value = value << 8 | js_cursor_u8(cursor);
    return value;
}

js_bytes js_mono_aot_bytes(js_cursor *cursor) {
    return js_cursor_take(cursor, js_mono_aot_value(cursor));
}

static void skip_values(js_cursor *cursor, uint64_t count) {
    for (; count && !cursor->failed; count--)
        js_mono_aot_value(cursor);
}

unsigned js_mono_aot_call_size(const js_cpu *cpu) {
    return cpu == &js_cpu_arm64 ? JS_ARM64_INSTRUCTION_SIZE : 1 + sizeof(int32_t);
}

static bool read_x64_call(js_cursor *cursor, int64_t *target) {
    enum { CALL = 0xe8 };
    bool is_call = js_cursor_u8(cursor) == CALL;
    int32_t distance = (int32_t)js_cursor_u32(cursor);
    *target = (int64_t)cursor->offset + distance;
    return is_call;
}

static bool read_arm64_call(js_cursor *cursor, int64_t *target) {
    *target = (int64_t)cursor->offset;
    uint32_t word = js_cursor_u32(cursor);
    *target += js_arm64_jump_offset(word);
    return js_arm64_is_call(word);
}

bool js_mono_aot_method_offset(const js_cpu *cpu, js_bytes table, uint32_t index, int64_t *offset,
                               js_error *error) {
    js_cursor cursor = js_cursor_at(table, (uint64_t)index * js_mono_aot_call_size(cpu));
    if (!(cpu == &js_cpu_arm64 ? read_arm64_call : read_x64_call)(&cursor, offset))
        return js_fail(error, JS_CORRUPT, "entry %" PRIu32 " of the AOT method table is not a call", index);
    return js_cursor_check(&cursor, "the AOT method table", error);
}

/* Entries come in groups, each a first value and then differences. An index says where each group is. */
bool js_mono_aot_blob_offset(js_bytes table, uint32_t index, uint32_t *offset, js_error *error) {
    static const char what[] = "an AOT offset table";
    js_cursor cursor = js_cursor_at(table, 0);
    uint32_t count = js_cursor_u32(&cursor), group_size = js_cursor_u32(&cursor);
    uint64_t groups = js_cursor_u32(&cursor), width = js_cursor_u32(&cursor);
    if (index >= count || !group_size || index / group_size >= groups || (width != 2 && width != 4))
        return js_fail(error, JS_CORRUPT, "%s has no entry %" PRIu32, what, index);

    js_cursor slot = js_cursor_at(js_cursor_take(&cursor, groups * width), index / group_size * width);
    js_cursor_take(&cursor, width == 2 ? js_cursor_u16(&slot) : js_cursor_u32(&slot));
    *offset = 0;
    for (uint32_t i = 0; i <= index % group_size && !cursor.failed; i++)
        *offset += js_mono_aot_value(&cursor);
    return js_cursor_check(&cursor, what, error);
}

bool js_mono_aot_extra_offset(js_bytes table, uint32_t index, uint32_t *offset, js_error *error) {
    enum { PAIR_SIZE = 8 };
    js_cursor cursor = js_cursor_at(table, 0);
    js_bytes pairs = js_cursor_take(&cursor, (uint64_t)js_cursor_u32(&cursor) * PAIR_SIZE);
    if (!js_cursor_check(&cursor, "an AOT image's table of extra methods", error))
        return false;
    size_t low = 0, high = pairs.size / PAIR_SIZE;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *pair = pairs.data + middle * PAIR_SIZE;
        *offset = js_le32(pair + sizeof index);
        if (js_le32(pair) == index)
            return true;
        if (js_le32(pair) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return js_fail(error, JS_NOT_FOUND, "method %" PRIu32 " is not an extra one", index);
}

/* A class with type arguments is always a reference to elsewhere in the blob. */
static void skip_class(js_cursor *cursor) {
    enum { OWN_TYPE = 1, FOREIGN_TYPE = 2, TYPE_SPEC = 3, ELSEWHERE = 7 };
    uint32_t kind = js_mono_aot_value(cursor);
    cursor->failed |= kind != OWN_TYPE && kind != FOREIGN_TYPE && kind != TYPE_SPEC && kind != ELSEWHERE;
    skip_values(cursor, kind == FOREIGN_TYPE ? 2 : 1);
}

js_mono_reference js_mono_aot_reference(js_bytes bytes) {
    enum { FIRST_SPECIAL = 240, WRAPPER = 252, INSTANCE, ANY_TOKEN, ELSEWHERE };
    js_cursor cursor = js_cursor_at(bytes, 0);
    uint32_t first = js_mono_aot_value(&cursor), form = first >> JS_ROW_BITS;
    js_mono_reference reference = {0};
    if (form < FIRST_SPECIAL) {
        reference = (js_mono_reference){JS_MONO_REFERENCE_TOKEN, js_token(JS_TABLE_METHOD_DEF, first), form};
    } else if (form == WRAPPER || form == ELSEWHERE) {
        reference.kind = form == WRAPPER ? JS_MONO_REFERENCE_WRAPPER : JS_MONO_REFERENCE_ELSEWHERE;
        reference.value = js_mono_aot_value(&cursor);
    } else if (form == INSTANCE || form == ANY_TOKEN) {
        if (form == INSTANCE)
            skip_class(&cursor);
        reference.kind = JS_MONO_REFERENCE_TOKEN;
        reference.image = js_mono_aot_value(&cursor);
        reference.value = js_mono_aot_value(&cursor);
        if (form == INSTANCE)
            reference.value = js_token(JS_TABLE_METHOD_DEF, reference.value);
    }
    return cursor.failed ? (js_mono_reference){0} : reference;
}

typedef struct record_head {
    uint32_t flags, unwind_offset, hole_count, code_size;
} record_head;

static record_head read_head(js_cursor *cursor) {
    record_head head = {.flags = js_mono_aot_value(cursor)};
    head.unwind_offset = js_mono_aot_value(cursor);
    head.hole_count = head.flags & HAS_HOLES ? js_mono_aot_value(cursor) : 0;
    head.code_size = head.flags & HAS_EPILOG ? js_mono_aot_value(cursor) : 0;
    return head;
}

uint32_t js_mono_aot_code_size(js_bytes record) {
    js_cursor cursor = js_cursor_at(record, 0);
    record_head head = read_head(&cursor);
    return cursor.failed ? 0 : head.code_size;
}

static js_mono_clause read_clause(js_cursor *cursor) {
    js_mono_clause clause = {.kind = js_mono_aot_value(cursor)};
    if (clause.kind != JS_MONO_CATCH)
        js_mono_aot_value(cursor); /* where the exception is kept in the frame */
    if (clause.kind == JS_MONO_FILTER || clause.kind == JS_MONO_FINALLY)
        clause.detail = js_mono_aot_value(cursor);
    else
        js_mono_aot_bytes(cursor); /* the class that is caught */
    clause.try_start = js_mono_aot_value(cursor);
    clause.try_end = js_mono_aot_value(cursor);
    clause.handler_start = js_mono_aot_value(cursor);
    return clause;
}

/* Where shared generic code keeps its context: one fixed place, or a list of places by code offset. */
static void skip_generic_info(js_cursor *cursor) {
    uint32_t places = js_mono_aot_value(cursor);
    if (!places)
        skip_values(cursor, VALUES_PER_FIXED_CONTEXT);
    for (uint32_t i = 0; i < places && !cursor->failed; i++) {
        bool in_register = js_mono_aot_value(cursor), has_start = i > 0;
        js_mono_aot_value(cursor);                         /* the register */
        skip_values(cursor, !in_register + has_start + 1); /* the offset from it, the start and the end */
    }
    js_mono_aot_bytes(cursor); /* the method */
    js_mono_aot_value(cursor); /* whether it is shared by value types too */
}

bool js_mono_aot_decode_method(js_bytes record, js_mono_aot_method *method, js_mono_clauses *clauses,
                               js_error *error) {
    js_cursor cursor = js_cursor_at(record, 0);
    record_head head = read_head(&cursor);
    if (head.flags & FROM_LLVM)
        return js_fail(error, JS_UNSUPPORTED, "AOT code that LLVM compiled is not supported");
    *method = (js_mono_aot_method){.unwind_offset = head.unwind_offset, .code_size = head.code_size};

    uint32_t clause_count = head.flags & HAS_CLAUSES ? js_mono_aot_value(&cursor) : 0;
    for (; clause_count && !cursor.failed; clause_count--)
        if (!js_vector_push(clauses, read_clause(&cursor)))
            return js_fail_memory(error);
    skip_values(&cursor, (uint64_t)head.hole_count * VALUES_PER_HOLE);
    if (head.flags & HAS_EPILOG) {
        js_mono_aot_value(&cursor); /* the frame's size */
        method->epilog_size = js_mono_aot_value(&cursor);
    }
    if (head.flags & HAS_GENERIC_INFO)
        skip_generic_info(&cursor);
    if (head.flags & HAS_SEQUENCE_POINTS) {
        method->sequence_points.extended = js_cursor_uleb(&cursor);
        method->sequence_points.records = js_cursor_take(&cursor, js_cursor_uleb(&cursor));
    }
    method->debug_record = js_mono_aot_bytes(&cursor);
    return js_cursor_check(&cursor, "a method's record in Mono's AOT image", error);
}
