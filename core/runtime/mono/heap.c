#include "runtime/mono/heap.h"

#include "runtime/mono/globals.h"
#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/threads.h"
#include "support/chain.h"

enum { PAGE = 4096, SGEN_SMALL_LIMIT = 8000, SGEN_BLOCK = 16384 };

static bool covers(const js_mono_object *object, uint64_t address) {
    return address - object->start < object->size;
}

static js_object_verdict object_in_slot(js_mono *mono, uint64_t slot, uint64_t slot_size,
                                        js_mono_object *object) {
    return js_mono_read_object(mono, slot, object) && object->size <= slot_size ? JS_OBJECT_VALID
                                                                                : JS_OBJECT_INVALID;
}

/* Boehm has a header for each page, in a list of tables. A small number in its place counts the pages back
 * to the start of a large object. */
static uint64_t boehm_header(js_mono *mono, uint64_t tables, uint64_t page) {
    enum { TABLE_PAGES = 1024, NEXT = TABLE_PAGES * JS_MONO_WORD, KEY = NEXT + 2 * JS_MONO_WORD };
    uint64_t table = js_mono_word(mono, tables);
    for (js_chain chain = {0}; table && !js_chain_repeats(&chain, table);
         table = js_mono_word(mono, table + NEXT))
        if (js_mono_word(mono, table + KEY) == page / TABLE_PAGES)
            return js_mono_word(mono, table + page % TABLE_PAGES * JS_MONO_WORD);
    return 0;
}

static js_object_verdict find_in_boehm(js_mono *mono, uint64_t tables, uint64_t address,
                                       js_mono_object *object) {
    uint64_t page = address / PAGE, header;
    while ((header = boehm_header(mono, tables, page)) && header < PAGE && header < page)
        page -= header;
    uint64_t size = header ? js_mono_word(mono, header) * JS_MONO_WORD : 0;
    if (!size)
        return JS_OBJECT_OUTSIDE;
    return object_in_slot(mono, address - (address - page * PAGE) % size, size, object);
}

static bool is_nursery_bits(js_mono *mono, uint64_t address, unsigned size) {
    enum { FEWEST = 16, MOST = 35 };
    (void)size;
    uint32_t bits = js_mono_u32(mono, address);
    return bits >= FEWEST && bits <= MOST;
}

static bool is_nursery_start(js_mono *mono, uint64_t address, unsigned size) {
    (void)size;
    uint64_t start = js_mono_word(mono, address);
    return js_mono_is_pointer(start) && start % SGEN_BLOCK == 0;
}

bool js_mono_nursery(js_mono *mono, uint64_t *start, unsigned *size_bits) {
    static const char user[] = "mono_gc_get_generation";
    if (!mono->boehm_tables && js_mono_static_is_due(mono, &mono->nursery_start)) {
        mono->nursery_bits = js_mono_static_used_by(mono, user, is_nursery_bits);
        mono->nursery_start.address =
            mono->nursery_bits ? js_mono_static_used_by(mono, user, is_nursery_start) : 0;
    }
    *start = js_mono_word(mono, mono->nursery_start.address);
    *size_bits = js_mono_u32(mono, mono->nursery_bits);
    return mono->nursery_start.address && is_nursery_bits(mono, mono->nursery_bits, 0);
}

/* The nursery keeps no record of where its objects start, but none of them is large. */
static js_object_verdict find_in_nursery(js_mono *mono, uint64_t start, uint64_t address,
                                         js_mono_object *object) {
    for (uint64_t at = address - address % JS_MONO_WORD; at >= start && address - at <= SGEN_SMALL_LIMIT;
         at -= JS_MONO_WORD)
        if (js_mono_read_object(mono, at, object))
            return covers(object, address) ? JS_OBJECT_VALID : JS_OBJECT_INVALID;
    return JS_OBJECT_INVALID;
}

/* A block of the major heap has a header, and then slots of one size. Gives that size, or 0. */
static uint32_t block_slot_size(js_mono *mono, uint64_t block) {
    enum { SIZE_INDEX = 2, STATE = 4, FREE_LIST = 16, SIZE_INDEX_LIMIT = 64, STATE_LIMIT = 8 };
    js_peek peek = {.target = mono->target};
    uint32_t size = js_peek_u16(&peek, block);
    uint64_t free_list = js_peek_u64(&peek, block + FREE_LIST);
    bool is_block = size >= JS_MONO_OBJECT_HEADER && size < SGEN_BLOCK / 2 && size % JS_MONO_WORD == 0 &&
                    js_peek_u16(&peek, block + SIZE_INDEX) < SIZE_INDEX_LIMIT &&
                    js_peek_u32(&peek, block + STATE) < STATE_LIMIT &&
                    (!free_list || free_list - block < SGEN_BLOCK);
    return is_block ? size : 0;
}

static bool is_in_block(js_mono *mono, uint64_t address, js_mono_object *object) {
    enum { HEADER_SIZE = 304 };
    uint64_t offset = address % SGEN_BLOCK, size = block_slot_size(mono, address - offset);
    return size && offset >= HEADER_SIZE &&
           object_in_slot(mono, address - (offset - HEADER_SIZE) % size, size, object) == JS_OBJECT_VALID;
}

/* A large object comes two words after its size, at a random place in the first of its pages. */
static bool find_large_object(js_mono *mono, uint64_t page, const uint8_t words[PAGE], uint64_t address,
                              js_mono_object *object) {
    enum { SIZE_BEFORE = 2 * JS_MONO_WORD, SIZE_BITS = 40 };
    for (size_t offset = 0; offset < PAGE && page + offset < address; offset += JS_MONO_WORD) {
        uint64_t size = js_le64(words + offset);
        if (size >= SGEN_SMALL_LIMIT && !(size >> SIZE_BITS) &&
            js_mono_read_object(mono, page + offset + SIZE_BEFORE, object) && size - object->size < PAGE)
            return true;
    }
    return false;
}

static bool is_in_large_object(js_mono *mono, uint64_t lowest, uint64_t address, js_mono_object *object) {
    enum { REACH = 1 << 30 };
    for (uint64_t page = address - address % PAGE; page >= lowest && address - page < REACH; page -= PAGE) {
        uint8_t words[PAGE];
        /* A server that lists no mappings leaves no other way to tell where this one begins. */
        if (!js_target_read(mono->target, page, words, sizeof words, NULL))
            return false;
        if (find_large_object(mono, page, words, address, object))
            return covers(object, address);
    }
    return false;
}

js_object_verdict js_mono_heap_find(js_mono *mono, uint64_t address, js_mono_object *object) {
    const js_mapping *mapping = js_target_mapping_at(mono->target, address);
    if (!mapping || *mapping->path || !mapping->start)
        return JS_OBJECT_OUTSIDE;
    if (mono->boehm_tables)
        return find_in_boehm(mono, mono->boehm_tables, address, object);
    uint64_t nursery;
    unsigned bits;
    if (!js_mono_nursery(mono, &nursery, &bits))
        return JS_OBJECT_UNKNOWN;
    if (!((address - nursery) >> bits))
        return find_in_nursery(mono, nursery, address, object);
    if ((mapping->flags & JS_MAP_EXECUTE) || js_mono_thread_data(mono, address))
        return JS_OBJECT_OUTSIDE;
    return is_in_block(mono, address, object) || is_in_large_object(mono, mapping->start, address, object)
               ? JS_OBJECT_VALID
               : JS_OBJECT_OUTSIDE;
}

static bool give_verdict(js_object *object, js_object_verdict verdict, const char *reason) {
    *object = (js_object){.verdict = verdict, .reason = reason};
    return true;
}

static bool describe(js_runtime *runtime, uint64_t address, bool interior, js_arena *arena, js_object *object,
                     js_error *error) {
    js_mono *mono = runtime->state;
    js_mono_object found;
    js_object_verdict verdict =
        js_mono_refresh(mono, NULL) ? js_mono_heap_find(mono, address, &found) : JS_OBJECT_UNKNOWN;
    if (verdict == JS_OBJECT_OUTSIDE)
        return give_verdict(object, verdict, NULL);
    if (verdict == JS_OBJECT_UNKNOWN)
        return give_verdict(object, verdict, "Mono's heap cannot be found");
    if (verdict == JS_OBJECT_INVALID)
        return give_verdict(object, verdict, "it is in free space");
    if (!interior && address != found.start)
        return give_verdict(object, JS_OBJECT_INVALID, "it points inside an object");
    JS_AUTO_BUFFER type = {0};
    if (!js_mono_name_class(mono, found.class, &type, NULL))
        return give_verdict(object, JS_OBJECT_UNKNOWN, "its type cannot be read");
    *object = (js_object){.start = found.start,
                          .type = js_arena_string(arena, js_buffer_text(&type)),
                          .has_length = found.is_string || found.is_array,
                          .length = found.length};
    if (!object->type)
        return js_fail_memory(error);
    return !found.is_string ||
           js_object_read_text(mono->target, found.start + JS_MONO_STRING_TEXT, arena, object, error);
}

const js_object_ops js_mono_objects = {.conservative = true, .describe = describe};
