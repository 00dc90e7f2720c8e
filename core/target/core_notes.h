/* The notes of a Linux core file. */
#ifndef JS_TARGET_CORE_NOTES_H
#define JS_TARGET_CORE_NOTES_H

#include "target/target.h"

#include <libelf.h>

typedef struct js_core_notes {
    js_threads threads;
    js_mappings files;
    js_bytes auxv;
    uint64_t entry_point, vdso;
} js_core_notes;

/* Adds the notes of one segment. The results point into `segment`. */
bool js_core_notes_read(js_core_notes *notes, const js_cpu *cpu, Elf_Data *segment, js_error *error);
void js_core_notes_deinit(js_core_notes *notes);

/* An entry of an auxiliary vector, or 0. */
uint64_t js_auxv_value(js_bytes auxv, uint64_t type);

#endif
