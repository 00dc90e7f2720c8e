#include "runtime/snapshot_format.h"

enum {
    SIZE_LIMIT = 1 << 30,
    /* Real code shrinks to about a quarter, so what expands far more is meant to exhaust memory. */
    RATIO_LIMIT = 256,
    ANY_RATIO_SIZE = 64 << 20,
    BODY_LIMIT = 2000000,
    FACT_LIMIT = 1 << 16,
    CODE_LIMIT = 16 << 20,
    STRING_LIMIT = 1 << 20,
};

bool js_snapshot_check_size(uint64_t size, uint64_t packed, js_error *error) {
    if (size > SIZE_LIMIT)
        return js_fail(error, JS_LIMIT, "the snapshot holds more than the limit of %d GiB", SIZE_LIMIT >> 30);
    return size <= ANY_RATIO_SIZE || size / RATIO_LIMIT <= packed ||
           js_fail(error, JS_LIMIT, "the snapshot expands more than %d times", RATIO_LIMIT);
}

bool js_snapshot_check_strings(js_bytes table, js_error *error) {
    for (size_t start = 0; table.size - start > STRING_LIMIT;) {
        const uint8_t *end = memrchr(table.data + start, 0, STRING_LIMIT + 1);
        if (!end)
            return js_fail(error, JS_LIMIT, "the snapshot has a string of more than %d MiB",
                           STRING_LIMIT >> 20);
        start = end + 1 - table.data;
    }
    return true;
}

bool js_snapshot_check_counts(const js_snapshot *snapshot, js_error *error) {
    if (snapshot->bodies.count > BODY_LIMIT)
        return js_fail(error, JS_LIMIT, "the snapshot has more than %d methods", BODY_LIMIT);
    return snapshot->facts.count <= FACT_LIMIT ||
           js_fail(error, JS_LIMIT, "the snapshot has more than %d facts", FACT_LIMIT);
}

bool js_snapshot_check_body(const js_body *body, js_error *error) {
    return body->code.size <= CODE_LIMIT ||
           js_fail(error, JS_LIMIT, "the snapshot has a method of more than %d MiB", CODE_LIMIT >> 20);
}
