/* Reading Mono's bit fields, hash tables and records of unknown length. */
#ifndef JS_RUNTIME_MONO_MEMORY_H
#define JS_RUNTIME_MONO_MEMORY_H

#include "runtime/mono/mono.h"

/* These give zero where memory cannot be read, for probing. */
uint64_t js_mono_word(const js_mono *mono, uint64_t address);
uint32_t js_mono_u32(const js_mono *mono, uint64_t address);

/* A field of at most 24 bits. */
uint32_t js_mono_bits(js_peek *peek, uint64_t structure, unsigned first_bit, unsigned count);

/* Whether the number could be the address of a structure. */
bool js_mono_is_pointer(uint64_t value);
/* Whether a string of printable text is there. */
bool js_mono_has_text(const js_mono *mono, uint64_t address, size_t least_length);
/* Whether any string is there. A path or an obfuscated name may hold control characters. */
bool js_mono_has_name(const js_mono *mono, uint64_t address);

/* The value for a pointer or a small integer in a GHashTable, or 0. */
uint64_t js_mono_hash_get(const js_mono *mono, uint64_t table, uint64_t key);

/* The leading bytes of a record that does not store its length: decode, and grow until that succeeds. */
typedef struct js_mono_window {
    js_target *target;
    uint64_t address;
    js_bytes bytes;
    js_buffer storage;
} js_mono_window;

void js_mono_window_deinit(js_mono_window *window);
#define JS_AUTO_MONO_WINDOW JS_CLEANUP(js_mono_window_deinit) js_mono_window

/* False if there is no more to read. It then sets the error only if there was nothing at all, so that the
 * decoder's last word stands. */
bool js_mono_window_grow(js_mono_window *window, js_error *error);

#endif
