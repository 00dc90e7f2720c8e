/* The method record: one body of code that a runtime made or loaded, with its funclets.
 *
 * Its range is known at once. Every other part is decoded when first asked for and then kept, as is a
 * failure to decode it. A part that the method simply lacks fails with JS_NOT_FOUND. All offsets count
 * from `start`. */
#ifndef JS_RUNTIME_METHOD_H
#define JS_RUNTIME_METHOD_H

#include "isa/rule.h"
#include "jitscope/gcinfo.h"
#include "support/arena.h"
#include "support/buffer.h"

typedef struct js_runtime js_runtime;

/* What a runtime says when asked about an address. Two bodies are the same if all of this is. */
typedef struct js_code {
    uint64_t start;
    uint32_t size;
    bool is_stub;
    bool may_unload;     /* its address can be reused while the program runs */
    bool is_described;   /* its file has symbols of its own, which a debugger reads */
    uint64_t handle;     /* the runtime's own record of the method, or 0 */
    uint64_t private[3]; /* for the runtime's reader */
} js_code;

typedef struct js_identity {
    const char *name;      /* as C# spells it, without the signature: Shop.Ledger<int>.Post */
    const char *signature; /* "(int, string)", or NULL */
    const char *assembly;  /* its file name without the folder, or NULL */
    const char *tier;      /* "Tier-0", "ReadyToRun", "AOT" and so on, or NULL */
    bool is_vague;         /* other methods may have the same name and signature */
} js_identity;

typedef struct js_line_row {
    uint32_t offset; /* the row holds until the next */
    uint32_t line;   /* 0 where no source line applies */
    uint32_t column;
    bool is_copy; /* the compiler has repeated the code with which this line starts, as it does with loops */
    const char *file;
} js_line_row;

typedef struct js_line_table {
    const js_line_row *rows; /* ascending */
    size_t count;
    uint32_t prolog_end;
} js_line_table;

enum { JS_NO_REGISTER = 0xff };

/* Where a variable is over one stretch of code. */
typedef struct js_variable {
    const char *name; /* NULL if no symbol file names it */
    bool is_argument;
    uint32_t index; /* among the arguments, `this` included, or among the locals */
    uint32_t start, end;
    uint8_t base;   /* a DWARF register, or JS_NO_REGISTER where the place cannot be described */
    bool in_memory; /* at base + offset, rather than in the register itself */
    bool by_reference;
    uint8_t float_register; /* in place of `base`, the DWARF number of a floating-point register; else 0 */
    int32_t offset;
} js_variable;

typedef struct js_variable_table {
    const js_variable *items;
    size_t count;
    const struct js_il_pair *il_map; /* runtime/il_lines.h; it places the scopes of the source */
    size_t il_count;
} js_variable_table;

typedef enum js_clause_kind { JS_CATCH, JS_FILTER, JS_FINALLY, JS_FAULT } js_clause_kind;

typedef struct js_clause {
    js_clause_kind kind;
    uint32_t try_start, try_end, handler_start, handler_end; /* handler_end is 0 if not recorded */
    uint32_t filter_start;
} js_clause;

typedef struct js_clause_table {
    const js_clause *items;
    size_t count;
} js_clause_table;

typedef struct js_funclet_table {
    const uint32_t *starts; /* ascending, without the main body */
    size_t count;
} js_funclet_table;

/* Where the undecoded GC info is. It does not store its own length. */
typedef struct js_gc_source {
    uint64_t address;
    unsigned format;
    js_gc_arch arch;
} js_gc_source;

typedef enum js_method_part {
    JS_PART_IDENTITY,
    JS_PART_RULES,
    JS_PART_LINES,
    JS_PART_VARIABLES,
    JS_PART_CLAUSES,
    JS_PART_FUNCLETS,
    JS_PART_GC,
    JS_PART_COUNT,
} js_method_part;

typedef struct js_method {
    js_code code;
    js_runtime *runtime;
    js_arena arena; /* holds the parts */

    /* Filled in by the runtime's decoders, and read through the functions below. */
    js_identity identity;
    js_rule_table rules;
    js_line_table lines;
    js_variable_table variables;
    js_clause_table clauses;
    js_funclet_table funclets;
    js_gc_source gc;

    unsigned decoded; /* one bit a part */
    const js_error *failures[JS_PART_COUNT];
    uint64_t checked_epoch;
    bool is_gone; /* the runtime no longer has this code */
} js_method;

/* Never fails: a method whose name cannot be read is called "[unnamed method at 0x...]", and the target
 * gets a note with the cause. */
const js_identity *js_method_identity(js_method *method);
const js_rule_table *js_method_rules(js_method *method, js_error *error);
const js_line_table *js_method_lines(js_method *method, js_error *error);
const js_variable_table *js_method_variables(js_method *method, js_error *error);
const js_clause_table *js_method_clauses(js_method *method, js_error *error);
const js_funclet_table *js_method_funclets(js_method *method, js_error *error);
const js_gc_source *js_method_gc(js_method *method, js_error *error);

/* NULL where no line is known. */
const js_line_row *js_method_line_at(js_method *method, uint64_t address);

/* method_pattern.c */

/* Whether METHOD as a user writes it (a name, its ending after a dot, or a glob) fits `name`. Type
 * arguments may be left out. */
bool js_method_name_matches(const char *pattern, const char *name);
/* A cheap first test, from a method's own name in its metadata: false only if METHOD cannot match it. */
bool js_pattern_allows_name(const char *method, const char *own_name);
/* Appends Shop.Ledger.Post for Shop.Ledger<int>.Post. */
void js_method_name_without_arguments(const char *name, js_buffer *bare);

#endif
