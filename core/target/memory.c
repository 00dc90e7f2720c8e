/* Reading a target's memory through a page cache of fixed size. */
#include "target/target_state.h"

enum { PAGE = 4096, SETS = 2048, WAYS = 4, BULK = 4 * PAGE };

typedef struct page_tag {
    uint64_t address;
    uint32_t epoch; /* its low half */
    uint16_t readable;
    uint16_t slot; /* from 1; slots are handed out in order in each epoch, so that a small job touches little
                      memory */
} page_tag;

struct js_page_cache {
    page_tag tags[SETS][WAYS];
    uint64_t epoch; /* of `used_slots` */
    unsigned victim, used_slots;
    uint8_t data[SETS * WAYS][PAGE];
};

struct js_page_cache *js_page_cache_create(void) {
    return calloc(1, sizeof(struct js_page_cache));
}

static bool is_unmapped(js_target *target, uint64_t address) {
    return target->ops->has_only_mappings && target->has_mappings &&
           !js_mappings_find(&target->mappings, address);
}

/* `way` is the first free one among `tags`, or WAYS. */
__attribute__((noinline)) static js_bytes load_page(js_target *target, uint64_t address, page_tag *tags,
                                                    unsigned way) {
    struct js_page_cache *cache = target->pages;
    if (is_unmapped(target, address))
        return (js_bytes){0};
    uint64_t epoch = target->epoch;
    if (cache->epoch != epoch)
        cache->used_slots = 0;
    cache->epoch = epoch;
    bool is_full = way == WAYS;
    if (is_full)
        way = cache->victim++ % WAYS;
    unsigned slot = is_full ? tags[way].slot : ++cache->used_slots;
    tags[way] = (page_tag){.slot = slot};
    size_t readable = target->ops->read(target->source, address, cache->data[slot - 1], PAGE);
    tags[way] = (page_tag){address, epoch, readable, slot};
    return (js_bytes){cache->data[slot - 1], readable};
}

static inline js_bytes page_at(js_target *target, uint64_t address) {
    struct js_page_cache *cache = target->pages;
    size_t set = (address * UINT64_C(0x9e3779b97f4a7c15)) >> 40 & (SETS - 1);
    page_tag *tags = cache->tags[set];
    /* Ways fill in order, so the first one of an older epoch ends the search. */
    unsigned way = 0;
    for (; way < WAYS && tags[way].epoch == (uint32_t)target->epoch; way++)
        if (tags[way].address == address)
            return (js_bytes){cache->data[tags[way].slot - 1], tags[way].readable};
    return load_page(target, address, tags, way);
}

size_t js_target_read_some(js_target *target, uint64_t address, void *buffer, size_t size) {
    if (address + size < address)
        size = -address;
    size_t done = size >= BULK ? target->ops->read(target->source, address, buffer, size) : 0;
    while (done < size) {
        uint64_t next = address + done;
        size_t offset = next % PAGE, wanted = JS_MIN(size - done, PAGE - offset);
        js_bytes page = page_at(target, next - offset);
        uint8_t *destination = (uint8_t *)buffer + done;
        if (offset + wanted <= page.size) {
            memcpy(destination, page.data + offset, wanted);
            done += wanted;
            continue;
        }
        if (!page.data)
            break;
        /* A source need not hold whole pages. */
        size_t got = target->ops->read(target->source, next, destination, wanted);
        done += got;
        if (got < wanted)
            break;
    }
    return done;
}

size_t js_target_append_some(js_target *target, uint64_t address, size_t size, js_buffer *out) {
    size_t start = out->size;
    void *space = js_buffer_extend(out, size);
    size_t done = space ? js_target_read_some(target, address, space, size) : 0;
    js_buffer_truncate(out, start + done);
    return done;
}

static bool fail_at(js_target *target, uint64_t address, js_error *error) {
    js_error_set(error, JS_UNREADABLE, "cannot read memory at 0x%" PRIx64, address);
    if (error && target->ops->explain)
        target->ops->explain(target->source, address, error);
    return false;
}

bool js_target_read(js_target *target, uint64_t address, void *buffer, size_t size, js_error *error) {
    size_t done = js_target_read_some(target, address, buffer, size);
    return done == size || fail_at(target, address + done, error);
}

bool js_target_read_u64(js_target *target, uint64_t address, uint64_t *value, js_error *error) {
    uint8_t word[8];
    if (!js_target_read(target, address, word, sizeof word, error))
        return false;
    *value = js_le64(word);
    return true;
}

bool js_target_read_string(js_target *target, uint64_t address, size_t limit, js_buffer *out,
                           js_error *error) {
    for (size_t done = 0; done <= limit;) {
        char chunk[128];
        size_t got = js_target_read_some(target, address + done, chunk, sizeof chunk);
        size_t length = strnlen(chunk, got);
        if (done + length > limit)
            break;
        js_buffer_append(out, chunk, length);
        if (length < got)
            return js_buffer_check(out, error);
        done += got;
        if (got < sizeof chunk)
            return fail_at(target, address + done, error);
    }
    return js_fail(error, JS_LIMIT, "the string at 0x%" PRIx64 " is longer than %zu bytes", address, limit);
}

uint64_t js_peek_integer(js_peek *peek, uint64_t address, size_t size) {
    if (peek->failed)
        return 0;
    js_bytes page = page_at(peek->target, address / PAGE * PAGE);
    if (address % PAGE + sizeof(uint64_t) <= page.size && size)
        return js_le64(page.data + address % PAGE) & UINT64_MAX >> 8 * (sizeof(uint64_t) - size);
    uint8_t word[8] = {0};
    if (page.data && js_target_read_some(peek->target, address, word, size) == size)
        return js_le64(word);
    peek->failed = true;
    peek->fault = address;
    return 0;
}

bool js_peek_check(const js_peek *peek, const char *what, js_error *error) {
    if (!peek->failed)
        return true;
    fail_at(peek->target, peek->fault, error);
    return js_fail_within(error, "%s", what);
}
