/* What depends on the CPU that Mono runs on. Each has a folder here. */
#ifndef JS_RUNTIME_MONO_CPU_H
#define JS_RUNTIME_MONO_CPU_H

#include "runtime/mono/globals.h"
#include "runtime/mono/memory.h"

/* A lazy stub goes to the trampoline that will find or compile its target, and gives it an argument. */
typedef struct js_mono_lazy_stub {
    uint32_t size; /* of the code alone */
    uint64_t destination;
    uint64_t trampoline; /* the record of what is there */
    uint64_t argument;
} js_mono_lazy_stub;

enum { JS_MONO_STUB_ROW_LIMIT = 6 };

typedef struct js_mono_cpu {
    const js_cpu *cpu;
    js_mono_family first_family, last_family; /* of the layouts that are known */
    uint8_t arguments[3];                     /* the registers that hold the first ones */

    /* A saved MonoContext begins with the general registers, in the order of their encoding. */
    uint8_t register_count;
    const uint8_t *from_encoding; /* to DWARF's numbers */
    uint16_t context_pc;

    /* The first static that this code, of the runtime's, refers to and `recognise` accepts; or 0. */
    uint64_t (*find_static)(js_mono *mono, js_mono_text code, js_mono_recogniser *recognise);
    /* A place where the code loads this address, or 0. */
    uint64_t (*find_use)(js_mono_text code, uint64_t address);
    /* Whether a pointer could be a pthread_t. */
    bool (*is_pthread)(const js_mono *mono, uint64_t pointer);
    /* Whether code that begins with these bytes could be an AOT image's PLT. */
    bool (*begins_plt)(uint32_t bytes);
    /* The same for the call that throws when a check fails, in a method of that size. */
    bool (*begins_throw)(js_bytes code, uint32_t method_size);

    /* The stubs that are in no table. */
    bool (*find_stub)(js_mono *mono, uint64_t address, js_code *code);
    /* Sets all but `trampoline`. */
    bool (*read_lazy_stub)(js_mono *mono, uint64_t address, js_mono_lazy_stub *stub);
    /* Where a stub leads that js_namer_follow cannot see through, or 0. May be NULL. */
    uint64_t (*skip_stub)(js_mono *mono, uint64_t address);
    /* Adds rows after the first, which has the rule on entry, and gives how many there are then. */
    size_t (*stub_rows)(js_mono *mono, const js_code *code, js_rule_row rows[JS_MONO_STUB_ROW_LIMIT]);

    bool (*repair)(js_mono *mono, js_step *step);
} js_mono_cpu;

extern const js_mono_cpu js_mono_x64, js_mono_arm64;

#endif
