/* A domain's table of code, and its entries (MonoJitInfo). */
#ifndef JS_RUNTIME_MONO_JIT_TABLE_H
#define JS_RUNTIME_MONO_JIT_TABLE_H

#include "runtime/mono/mono.h"

typedef struct js_mono_entry {
    uint64_t address;
    uint64_t owner; /* a method, a trampoline's record, or in the table of AOT images an image */
    uint64_t code;
    uint32_t code_size, unwind_index;
    bool is_trampoline, is_aot;
} js_mono_entry;

bool js_mono_entry_read(js_mono *mono, uint64_t address, js_mono_entry *entry, js_error *error);
bool js_mono_entry_clauses(js_mono *mono, const js_mono_entry *entry, js_mono_clauses *clauses,
                           js_error *error);
/* From the epilog's start to the end of the code; 0 if not recorded. */
bool js_mono_entry_epilog_size(js_mono *mono, const js_mono_entry *entry, uint32_t *size, js_error *error);

/* Where the cache at `cache` keeps an unwind program. False if nothing like one is there. */
bool js_mono_cached_unwind_program(const js_mono *mono, uint64_t cache, uint32_t index, uint64_t *address,
                                   uint32_t *size);

uint64_t js_mono_table_of(const js_mono *mono, uint64_t domain);

/* False ends the visit, which then fails. */
typedef bool js_mono_entry_visitor(void *context, const js_mono_entry *entry, js_error *error);
bool js_mono_table_visit(js_mono *mono, uint64_t table, js_mono_entry_visitor *visit, void *context,
                         js_error *error);

/* Searches every domain. `domain` may be NULL. */
bool js_mono_find_entry(js_mono *mono, uint64_t address, js_mono_entry *entry, uint64_t *domain,
                        js_error *error);

#endif
