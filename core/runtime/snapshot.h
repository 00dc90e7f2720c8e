/* Code in symbolic form, and the file that keeps it. docs/snapshot-format.md describes the file.
 *
 * A body is a method's bytes with a reference for each operand whose number would mean nothing in another
 * process. No decoder's numbering is stored: a reader decodes the bytes from offset 0, stepping over the
 * gaps. All offsets count from the body's start. */
#ifndef JS_RUNTIME_SNAPSHOT_H
#define JS_RUNTIME_SNAPSHOT_H

#include "runtime/referents.h"

/* The values of these two enumerations are in the file. Add to the end, and never renumber. */
typedef enum js_reference_place {
    JS_AT_VALUE,  /* the instruction's immediate or branch target */
    JS_AT_MEMORY, /* the address or the displacement of its memory operand */
} js_reference_place;

typedef enum js_gap_kind {
    JS_GAP_UNKNOWN, /* bytes that do not decode, so that the body is never the same as another */
    JS_GAP_DATA,    /* constants and tables, which are compared through the references to them */
    JS_GAP_PADDING,
} js_gap_kind;

/* An operand without one is compared as a number. A direct branch within the body needs none. Where several
 * instructions build one address, each has the reference. */
typedef struct js_reference {
    uint32_t offset; /* of the instruction */
    uint8_t place;   /* js_reference_place */
    uint8_t kind;    /* js_referent_kind, but not JS_REFERENT_NUMBER */
    uint32_t target_count;
    const char *name;        /* may be NULL only for JS_REFERENT_UNKNOWN, LABEL and TABLE */
    const uint32_t *targets; /* the offsets in this body that a LABEL or a TABLE stands for */
} js_reference;

/* Bytes of a body that are not instructions. */
typedef struct js_gap {
    uint32_t offset, size;
    uint8_t kind; /* js_gap_kind */
} js_gap;

/* A body owns nothing: whoever made it keeps its parts alive. */
typedef struct js_body {
    js_identity identity;
    uint64_t address; /* where it was */
    js_bytes code;
    const js_reference *references; /* ascending by offset, then by place */
    size_t reference_count;
    const js_gap *gaps; /* ascending, and not overlapping */
    size_t gap_count;

    /* Each may be empty. */
    js_clause_table clauses;
    js_funclet_table funclets;
    js_line_table lines;
    js_bytes gc_info;
    unsigned gc_format;
} js_body;

static inline js_reference_place js_operand_place(const js_operand *operand) {
    return operand->kind == JS_OPERAND_MEMORY ? JS_AT_MEMORY : JS_AT_VALUE;
}

/* Something true of the run, such as "runtime" and ".NET 10.0.12". */
typedef struct js_fact {
    const char *name, *value;
} js_fact;

#define JS_FACT_RUNTIME "runtime"
#define JS_FACT_JIT "jit" /* the library that compiled the code */
#define JS_FACT_PROGRAM "program"
#define JS_FACT_SETTING "setting" /* NAME=VALUE, once for each */
#define JS_FACT_CAUTION "caution" /* why another run may give other code, once for each reason */

/* A zeroed snapshot is empty. */
typedef struct js_snapshot {
    unsigned elf_machine; /* the CPU */
    JS_VECTOR(js_fact) facts;
    JS_VECTOR(js_body) bodies;
    js_arena arena; /* for the parts of facts and bodies */
} js_snapshot;

void js_snapshot_deinit(js_snapshot *snapshot);
#define JS_AUTO_SNAPSHOT JS_CLEANUP(js_snapshot_deinit) js_snapshot

/* Copies `value`; `name` must outlive the snapshot. */
bool js_snapshot_add_fact(js_snapshot *snapshot, const char *name, const char *value, js_error *error);
/* The first of that name, or NULL. */
const char *js_snapshot_fact(const js_snapshot *snapshot, const char *name);
/* Whether METHOD as a user writes it (a pattern or an address) means this body. */
bool js_body_matches(const js_body *body, const char *method);

/* Whether a file begins as a snapshot of any version does. */
bool js_snapshot_has_magic(js_bytes file);
/* Fills in a zeroed snapshot, which then does not depend on `file` and needs js_snapshot_deinit whatever the
 * result. Every offset in a body has been checked to lie within its code, or at its end where it ends a
 * range. */
bool js_snapshot_decode(js_bytes file, js_snapshot *snapshot, js_error *error);
bool js_snapshot_load(const char *path, js_snapshot *snapshot, js_error *error);
/* Appends the file's bytes. */
bool js_snapshot_encode(const js_snapshot *snapshot, js_buffer *file, js_error *error);

#endif
