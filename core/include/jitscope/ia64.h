/* A table-driven unwinder for Itanium stacks, usable on any machine.
 *
 * The host supplies memory and unwind tables through callbacks. Give the innermost frame to js_ia64_start,
 * add the registers that you know, and call js_ia64_step until it stops giving JS_IA64_STEPPED. Every query
 * is about the current frame. An unwinder is for one thread of the host at a time. */
#ifndef JITSCOPE_IA64_H
#define JITSCOPE_IA64_H

#include "jitscope/base.h"

/* Register numbers. Rotating registers are numbered as the frame's code names them. */
enum {
    JS_IA64_GR = 0,   /* plus 0 to 127 */
    JS_IA64_FR = 128, /* plus 0 to 127 */
    JS_IA64_BR = 256, /* plus 0 to 7 */
    JS_IA64_IP = 264, /* the bundle's address plus the slot */
    JS_IA64_BSP,      /* the backing-store address of the frame's r32 */
    JS_IA64_CFM,
    JS_IA64_PR, /* unrotated, as `mov r = pr` reads it */
    JS_IA64_PFS,
    JS_IA64_RNAT,
    JS_IA64_UNAT,
    JS_IA64_FPSR,
    JS_IA64_LC,
    JS_IA64_EC,
    JS_IA64_REGISTER_COUNT,
    JS_IA64_SP = JS_IA64_GR + 12,
};

/* A floating-point register as stf.spill stores it. */
typedef struct js_ia64_float {
    uint64_t significand;
    uint64_t sign_and_exponent;
} js_ia64_float;

/* A frame that an operating system or a runtime laid out in its own way. */
typedef struct js_ia64_abi {
    bool is_marked;
    uint8_t abi, context;
} js_ia64_abi;

typedef struct js_ia64_table {
    uint64_t base;       /* what the entries are relative to: the start of the text segment */
    uint64_t start, end; /* of the entries; equal for code that has none */
    bool is_32_bit;
    js_ia64_abi marker; /* in place of a table, for code that the host unwinds itself */
} js_ia64_table;

/* The host owns the strings. */
typedef struct js_ia64_symbol {
    const char *module, *function; /* NULL if unknown */
    uint64_t start, offset;        /* the function's address, and ip's distance from it */
} js_ia64_symbol;

typedef struct js_ia64_host {
    void *context;
    bool big_endian;
    /* Gives how many of the leading bytes it read. It may be asked for more than the step needs. */
    size_t (*read)(void *context, uint64_t address, void *buffer, size_t size);
    /* The table of the code at `ip`. `table` arrives zeroed, and `error` is never NULL. */
    bool (*find_table)(void *context, uint64_t ip, js_ia64_table *table, js_error *error);
    /* May be NULL. `symbol` arrives with the start that the table gives, or 0; `offset` is worked out. */
    bool (*find_symbol)(void *context, uint64_t address, js_ia64_symbol *symbol);
} js_ia64_host;

/* For find_table: the table of the loaded ELF image whose header is at `address`. Only `read` is used. */
JS_API bool js_ia64_table_of_image(const js_ia64_host *host, uint64_t address, js_ia64_table *table,
                                   js_error *error);

typedef struct js_ia64_unwinder js_ia64_unwinder;

JS_API js_ia64_unwinder *js_ia64_create(const js_ia64_host *host, js_error *error);
JS_API void js_ia64_destroy(js_ia64_unwinder *unwinder);

/* Decoded rules are kept from walk to walk, unless this turns that off. Either way it forgets those it
 * has, so call it when the target's code has changed. */
JS_API void js_ia64_reset_cache(js_ia64_unwinder *unwinder, bool enabled);

/* Begins a walk with all other registers unknown. The backing store must hold the register stack up to the
 * end of this frame, as it does in a core and under ptrace; JS_IA64_RNAT has the NaT bits of the last group.
 * Unless the frame has saved them, a step also needs b0 and ar.pfs. */
JS_API void js_ia64_start(js_ia64_unwinder *unwinder, uint64_t ip, uint64_t sp, uint64_t bsp, uint64_t cfm);
/* These are false after the first step, and for a register that is of another class, is stacked or was
 * given to js_ia64_start. f32 to f127 are given unrotated. */
JS_API bool js_ia64_set_register(js_ia64_unwinder *unwinder, unsigned number, uint64_t value, bool nat);
JS_API bool js_ia64_set_float(js_ia64_unwinder *unwinder, unsigned number, js_ia64_float value);

typedef enum js_ia64_outcome {
    JS_IA64_STEPPED,
    JS_IA64_OUTERMOST,
    JS_IA64_ABI_FRAME, /* see js_ia64_get_procedure; the host may go on with js_ia64_start */
    JS_IA64_FAILED,    /* the error says why */
} js_ia64_outcome;

/* Moves to the caller, and through Linux signal frames. Any other outcome leaves the frame as it was. */
JS_API js_ia64_outcome js_ia64_step(js_ia64_unwinder *unwinder, js_error *error);

typedef struct js_ia64_frame {
    uint64_t ip, sp, bsp, cfm;
    size_t level;
    bool interrupted; /* ip is the next instruction to run, and scratch registers are live */
} js_ia64_frame;

/* The pointer follows the walk, and lasts as long as the unwinder. */
JS_API const js_ia64_frame *js_ia64_get_frame(const js_ia64_unwinder *unwinder);

typedef struct js_ia64_procedure {
    uint64_t start, end; /* both 0 for a leaf without an entry */
    uint64_t caller_sp;
    js_ia64_abi marker;
    bool is_linux_signal_frame;
} js_ia64_procedure;

JS_API bool js_ia64_get_procedure(js_ia64_unwinder *unwinder, js_ia64_procedure *procedure, js_error *error);
JS_API bool js_ia64_get_symbol(js_ia64_unwinder *unwinder, js_ia64_symbol *symbol, js_error *error);

/* A register that the frame does not have, or whose value is lost, is JS_NOT_FOUND. */
JS_API bool js_ia64_get_register(js_ia64_unwinder *unwinder, unsigned number, uint64_t *value,
                                 js_error *error);
JS_API bool js_ia64_get_nat(js_ia64_unwinder *unwinder, unsigned number, bool *nat, js_error *error);
JS_API bool js_ia64_get_float(js_ia64_unwinder *unwinder, unsigned number, js_ia64_float *value,
                              js_error *error);

typedef enum js_ia64_location_kind {
    JS_IA64_LOST,
    JS_IA64_COMPUTED,
    JS_IA64_IN_REGISTER, /* `at` is the number of one of the innermost frame's registers */
    JS_IA64_IN_MEMORY,   /* `at` is an address */
    JS_IA64_IN_BACKING_STORE,
} js_ia64_location_kind;

typedef struct js_ia64_location {
    js_ia64_location_kind kind;
    uint64_t at;
} js_ia64_location;

/* Where the register's value is now. cfm and ar.ec are fields of the word there. */
JS_API js_ia64_location js_ia64_get_location(const js_ia64_unwinder *unwinder, unsigned number);

enum { JS_IA64_NAME_SIZE = 8 };

/* Writes "r32", "f2", "b0", "unat" and so on, or "" for a number that is no register. Gives `name`. */
JS_API const char *js_ia64_register_name(unsigned number, char name[JS_IA64_NAME_SIZE]);

#endif
