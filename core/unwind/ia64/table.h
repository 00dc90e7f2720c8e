/* Finding unwind tables, and a procedure's descriptors in them. */
#ifndef JS_UNWIND_IA64_TABLE_H
#define JS_UNWIND_IA64_TABLE_H

#include "support/buffer.h"
#include "unwind/ia64/memory.h"

#include <gelf.h>

enum { JS_IA64_BUNDLE_SIZE = 16, JS_IA64_BUNDLE_SLOTS = 3 };

/* Absolute addresses. */
typedef struct js_ia64_entry {
    uint64_t start, end, info;
} js_ia64_entry;

enum { JS_IA64_EXCEPTION_HANDLER = 1, JS_IA64_UNWIND_HANDLER = 2 };

typedef struct js_ia64_info {
    unsigned flags;
    js_bytes descriptors; /* until the next read of the memory, or use of the buffer */
} js_ia64_info;

/* Instruction slots from the procedure's start to `ip`. */
static inline uint64_t js_ia64_time_of(const js_ia64_entry *entry, uint64_t ip) {
    return (ip - entry->start) / JS_IA64_BUNDLE_SIZE * JS_IA64_BUNDLE_SLOTS + ip % JS_IA64_BUNDLE_SIZE;
}

/* Adding `bias` to the file's addresses gives the host's. An image without a table gives an empty one. */
bool js_ia64_table_of_elf(const js_ia64_host *host, Elf *elf, uint64_t bias, js_ia64_table *table,
                          js_error *error);

uint64_t js_ia64_table_size(const js_ia64_table *table);
bool js_ia64_table_entry(js_ia64_memory *memory, const js_ia64_table *table, uint64_t index,
                         js_ia64_entry *entry, js_error *error);
/* `entry` is zeroed if none holds the address. */
bool js_ia64_table_search(js_ia64_memory *memory, const js_ia64_table *table, uint64_t address,
                          js_ia64_entry *entry, js_error *error);
bool js_ia64_read_info(js_ia64_memory *memory, const js_ia64_table *table, const js_ia64_entry *entry,
                       js_buffer *buffer, js_ia64_info *info, js_error *error);

#endif
