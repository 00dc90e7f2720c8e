/* A native function's lines, variables and types, from its DWARF. */
#ifndef JS_DISASM_DEBUG_INFO_H
#define JS_DISASM_DEBUG_INFO_H

#include "runtime/method.h"
#include "target/native.h"

typedef enum js_home_kind { JS_HOME_REGISTER, JS_HOME_BASED, JS_HOME_CFA } js_home_kind;

/* Where a variable is over one stretch of code. */
typedef struct js_home {
    uint64_t start, end; /* in the target */
    js_home_kind kind;
    unsigned base; /* the DWARF register that it is in or is based on */
    int64_t offset;
    uint64_t size;
    const char *name;
    Dwarf_Die type;
} js_home;

typedef JS_VECTOR(js_home) js_homes;

/* Each of these is false where the DWARF has no answer. */

bool js_dwarf_lines(Dwfl_Module *module, uint64_t start, uint64_t size, js_arena *arena,
                    js_line_table *lines);
/* Appends the homes of the variables of the function at `address`, and of those inlined into it. */
bool js_dwarf_homes(Dwfl_Module *module, uint64_t address, js_homes *homes);
bool js_dwarf_return_type(Dwfl_Module *module, uint64_t function, Dwarf_Die *type);
/* The global variable that begins at `start`, among those that the unit with `code` declares. */
bool js_dwarf_global_type(Dwfl_Module *module, uint64_t code, uint64_t start, Dwarf_Die *type);

bool js_dwarf_pointee(Dwarf_Die *pointer, Dwarf_Die *pointee);
/* Appends "struct point" or the like, for a type that has fields. */
bool js_dwarf_put_aggregate(Dwarf_Die *type, js_buffer *out);
/* Appends the path to `size` bytes at `offset`, such as ".corners[1].x", and replaces `type` with the type
 * that it ends in. An access that `is_indexed` may be to any element of an array. False if the bytes are not
 * just one whole value of that type. */
bool js_dwarf_put_path(Dwarf_Die *type, uint64_t offset, unsigned size, bool is_indexed, js_buffer *out);

#endif
