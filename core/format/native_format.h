/* The variable-length numbers, sparse arrays and hash tables that ReadyToRun's and NativeAOT's sections
 * are made of. */
#ifndef JS_FORMAT_NATIVE_FORMAT_H
#define JS_FORMAT_NATIVE_FORMAT_H

#include "format/lazy_bytes.h"

/* A cursor over one section, which fetches what it reads. Failure is sticky. */
typedef struct js_native_reader {
    js_cursor cursor;
    js_lazy_bytes *lazy;
    js_error *error; /* gets the cause if a page cannot be fetched */
    bool is_unreadable;
} js_native_reader;

void js_native_seek(js_native_reader *reader, uint64_t offset);
uint32_t js_native_unsigned(js_native_reader *reader);
int64_t js_native_signed(js_native_reader *reader);
bool js_native_check(const js_native_reader *reader, const char *what);

typedef struct js_native_array {
    uint32_t count;
    size_t base, index_size;
} js_native_array;

js_native_array js_native_array_open(js_native_reader *reader);
/* If the element is there, leaves the reader on it. */
bool js_native_array_seek(js_native_reader *reader, const js_native_array *array, uint32_t index);

/* Visits the entries of a hash table, in no useful order. */
typedef struct js_native_table {
    size_t base, next, end;
} js_native_table;

js_native_table js_native_table_open(js_native_reader *reader);
/* If there is another entry, leaves the reader on it. */
bool js_native_table_next(js_native_reader *reader, js_native_table *table);

#endif
