#include "format/native_format.h"

#include "support/vector.h"

enum { LONGEST_NUMBER = 5, BLOCK_SIZE = 16, HAS_LEFT = 1, HAS_RIGHT = 2 };

void js_native_seek(js_native_reader *reader, uint64_t offset) {
    if (!reader->cursor.failed)
        reader->cursor = js_cursor_at(reader->cursor.bytes, offset);
}

static void fetch_number(js_native_reader *reader) {
    js_cursor *cursor = &reader->cursor;
    if (!reader->lazy || !js_cursor_remaining(cursor))
        return;
    js_bytes next = {cursor->bytes.data + cursor->offset,
                     JS_MIN(js_cursor_remaining(cursor), LONGEST_NUMBER)};
    if (!js_lazy_fetch(reader->lazy, next, reader->error))
        cursor->failed = reader->is_unreadable = true;
}

static uint32_t read_fixed(js_native_reader *reader, size_t size) {
    fetch_number(reader);
    js_cursor *cursor = &reader->cursor;
    return size == 1 ? js_cursor_u8(cursor) : size == 2 ? js_cursor_u16(cursor) : js_cursor_u32(cursor);
}

/* The low one bits of the first byte count the bytes that follow. `width` gets the number of value bits. */
static uint32_t read_number(js_native_reader *reader, unsigned *width) {
    uint32_t value = read_fixed(reader, 1);
    unsigned length = __builtin_ctz(~value) + 1;
    if (length >= LONGEST_NUMBER) {
        reader->cursor.failed |= length > LONGEST_NUMBER;
        *width = 32;
        return js_cursor_u32(&reader->cursor);
    }
    for (unsigned i = 1; i < length; i++)
        value |= (uint32_t)js_cursor_u8(&reader->cursor) << 8 * i;
    *width = 7 * length;
    return value >> length;
}

uint32_t js_native_unsigned(js_native_reader *reader) {
    js_cursor *cursor = &reader->cursor;
    /* Most numbers are one byte. */
    if (!reader->lazy && js_cursor_remaining(cursor) && !(cursor->bytes.data[cursor->offset] & 1))
        return cursor->bytes.data[cursor->offset++] >> 1;
    unsigned width;
    return read_number(reader, &width);
}

int64_t js_native_signed(js_native_reader *reader) {
    unsigned width;
    int64_t value = read_number(reader, &width);
    return value >> (width - 1) ? value - (INT64_C(1) << width) : value;
}

bool js_native_check(const js_native_reader *reader, const char *what) {
    return !reader->is_unreadable && js_cursor_check(&reader->cursor, what, reader->error);
}

js_native_array js_native_array_open(js_native_reader *reader) {
    uint32_t header = js_native_unsigned(reader);
    js_native_array array = {header >> 2, reader->cursor.offset, (size_t)1 << (header & 3)};
    reader->cursor.failed |=
        array.count / BLOCK_SIZE * array.index_size > js_cursor_remaining(&reader->cursor);
    return reader->cursor.failed ? (js_native_array){0} : array;
}

/* Each block of 16 elements is a binary tree. A node with neither child stands for one element, and says
 * which. */
bool js_native_array_seek(js_native_reader *reader, const js_native_array *array, uint32_t index) {
    if (index >= array->count)
        return false;
    js_native_seek(reader, array->base + index / BLOCK_SIZE * array->index_size);
    js_native_seek(reader, array->base + read_fixed(reader, array->index_size));
    for (unsigned bit = BLOCK_SIZE / 2; bit; bit /= 2) {
        size_t start = reader->cursor.offset;
        uint32_t node = js_native_unsigned(reader);
        if (!(node & (index & bit ? HAS_RIGHT : HAS_LEFT)))
            return node == index % BLOCK_SIZE << 2 && !reader->cursor.failed;
        if (index & bit)
            js_native_seek(reader, start + (node >> 2));
    }
    return !reader->cursor.failed;
}

js_native_table js_native_table_open(js_native_reader *reader) {
    uint32_t header = read_fixed(reader, 1);
    size_t index_size = (size_t)1 << (header & 3), bucket_bits = JS_MIN(header >> 2, 32);
    /* The buckets' entries lie end to end, so the first and the last offset bound them all. */
    js_native_table table = {.base = reader->cursor.offset};
    table.next = table.base + read_fixed(reader, index_size);
    js_native_seek(reader, table.base + (index_size << bucket_bits));
    table.end = table.base + read_fixed(reader, index_size);
    return table;
}

bool js_native_table_next(js_native_reader *reader, js_native_table *table) {
    if (table->next >= table->end)
        return false;
    size_t start = table->next + 1; /* past the low byte of the hash */
    js_native_seek(reader, start);
    int64_t distance = js_native_signed(reader);
    table->next = reader->cursor.offset;
    js_native_seek(reader, start + distance);
    return !reader->cursor.failed;
}
