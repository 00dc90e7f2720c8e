/* What the numbers in compiled code stand for.
 *
 * A referent is a kind and a name. The name holds no address and nothing else that depends on the run, and
 * where possible not on the runtime's version either, so that equal names mean the same thing and different
 * things have different names. A runtime that cannot give such a name gives none: the operand is then
 * `unresolved`, which is never mistaken for equal. */
#ifndef JS_RUNTIME_REFERENTS_H
#define JS_RUNTIME_REFERENTS_H

#include "isa/instruction.h"
#include "runtime/runtime.h"

/* Snapshots store these numbers: add new ones at the end. */
typedef enum js_referent_kind {
    JS_REFERENT_NUMBER,  /* it stands for itself */
    JS_REFERENT_UNKNOWN, /* an address that could not be named */
    JS_REFERENT_LABEL,   /* a place in the method's own code */
    JS_REFERENT_METHOD,  /* Shop.Ledger<int>.Post(int), however the call gets there */
    JS_REFERENT_HELPER,  /* a function of the runtime */
    JS_REFERENT_NATIVE,  /* any other native symbol */
    JS_REFERENT_TYPE,
    JS_REFERENT_STRING, /* quoted, with C# escapes: see js_referent_quote */
    JS_REFERENT_STATIC, /* the place of a static field */
    JS_REFERENT_OBJECT,
    JS_REFERENT_HANDLE,   /* any other datum of the runtime: "methodof(...)", "GS cookie" */
    JS_REFERENT_FOLDED,   /* the value of the named static field, which differs from run to run */
    JS_REFERENT_CONSTANT, /* read-only data, spelt out */
    JS_REFERENT_TABLE,    /* a jump table */
    JS_REFERENT_KIND_COUNT,
} js_referent_kind;

/* "method", "type" and so on */
const char *js_referent_kind_name(js_referent_kind kind);

typedef enum js_use {
    JS_USE_CALL,      /* a call or jump goes to the address */
    JS_USE_CALL_CELL, /* ... or to the pointer that is stored there */
    JS_USE_MEMORY,    /* the address is read or written */
    JS_USE_VALUE,     /* an immediate or a computed address, which may be just a number */
    JS_USE_COUNT,
} js_use;

typedef struct js_referent {
    js_referent_kind kind;
    const char *name; /* NULL for a number, a label or a table; for an unknown address, a hint or NULL */
} js_referent;

/* A method's instructions, and what their operands stand for so far. */
typedef struct js_named_code {
    js_method *method;
    const js_decoder *decoder;
    const js_instruction *instructions; /* ascending */
    js_referent (*referents)[JS_OPERAND_LIMIT];
    size_t count;
} js_named_code;

enum { JS_NAMER_DEPTH_LIMIT = 16 };

/* Names addresses for one command, while the target stands still. */
typedef struct js_namer {
    js_target *target;
    js_runtime *runtime; /* or NULL */
    void *state;         /* the runtime's */
    js_decoder *decoder;
    js_arena arena; /* holds the names */
    js_map answers[JS_USE_COUNT];
    unsigned depth; /* of calls under way */
    bool failed;    /* memory ran out */
} js_namer;

/* All but `name` may be NULL. */
typedef struct js_referent_ops {
    /* Sets `state`. It runs for each command, so leave costly tables until they are needed. */
    bool (*open)(js_namer *namer, js_error *error);
    void (*close)(js_namer *namer);
    /* Appends the name and gives its kind, or gives JS_REFERENT_UNKNOWN. It is asked once for each use and
     * address, and never about a method's own code or the constants that it loads from nearby. After UNKNOWN
     * the namer tries the runtime's methods, the pointer in a cell and native symbols, and takes a value that
     * is not an address for a number. */
    js_referent_kind (*name)(js_namer *namer, js_use use, uint64_t address, js_buffer *name);
    /* Corrects the operands whose meaning depends on their neighbours, such as the token that is passed to a
     * helper. New names come from js_namer_keep. */
    void (*refine)(js_namer *namer, js_named_code *code);
    /* Whether the address is in the read-only data that was emitted with the method. Without this, only
     * what lies inside the method's range is. */
    bool (*owns_data)(js_namer *namer, js_method *method, uint64_t address);
    /* The code finds every address from the pc, so an immediate is a number however it looks. */
    bool is_position_independent;
} js_referent_ops;

/* `runtime` may be NULL, for native code. Deinit a namer even if this failed. */
bool js_namer_init(js_namer *namer, js_target *target, js_runtime *runtime, js_error *error);
void js_namer_deinit(js_namer *namer);

/* Names stay valid as long as the namer. A runtime's `name` may call this, as for the target of a stub;
 * a cycle gives JS_REFERENT_UNKNOWN. */
js_referent js_namer_name(js_namer *namer, js_use use, uint64_t address);
/* Whether a value points to anything. Runtimes reserve so much memory that a number may well lie in it. */
bool js_namer_is_address(const js_namer *namer, uint64_t value);
/* Appends that name and gives its kind, for a runtime's `name` to pass on. */
js_referent_kind js_namer_forward(js_namer *namer, js_use use, uint64_t address, js_buffer *name);
/* The same for where the first jump of a stub goes. */
js_referent_kind js_namer_follow(js_namer *namer, uint64_t stub, js_buffer *name);
js_referent js_namer_keep(js_namer *namer, js_referent_kind kind, const char *format, ...) JS_PRINTF(3);

/* Appends a string literal of `count` UTF-16 units. A long one is cut short and ends with a hash of the
 * whole. */
void js_referent_quote(js_buffer *name, const void *units, size_t count);
/* Appends "+0x..", unless the offset is 0. */
void js_referent_put_offset(js_buffer *name, uint64_t offset);

#endif
