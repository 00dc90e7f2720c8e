/* What the files that write .debug_info share. Every unit uses one table of abbreviations, and the types of
 * all units are in one more unit, which comes last. */
#ifndef JS_SYMFILE_DWARF_INFO_H
#define JS_SYMFILE_DWARF_INFO_H

#include "runtime/values.h"
#include "symfile/symfile.h"

enum { JS_DWARF_ADDRESS_SIZE = 8, JS_DWARF_OFFSET_SIZE = 4 };

/* dwarf_abbreviations.c has the attributes of each. */
typedef enum js_die {
    JS_DIE_END, /* of an entry's children */
    JS_DIE_UNIT,
    JS_DIE_UNIT_WITHOUT_LINES,
    JS_DIE_UNIT_OF_TYPES,
    JS_DIE_BLOCK,
    JS_DIE_LABEL,
    JS_DIE_ARGUMENT,
    JS_DIE_LOST_ARGUMENT,
    JS_DIE_LOCAL,
    JS_DIE_LOST_LOCAL,
    JS_DIE_BASE_TYPE,
    JS_DIE_TYPEDEF,
    JS_DIE_POINTER,
    JS_DIE_VOID_POINTER,
    JS_DIE_STRUCT,
    JS_DIE_INCOMPLETE,
    JS_DIE_MEMBER,
    JS_DIE_ENUM,
    JS_DIE_CONSTANT,
    JS_DIE_ARRAY,
    JS_DIE_COUNT,
    /* Add the JS_FUNCTION_ flags. */
    JS_DIE_FUNCTION,
} js_die;

enum {
    JS_FUNCTION_HAS_LINE = 1,
    JS_FUNCTION_HAS_RESULT = 2,
    JS_FUNCTION_HAS_THIS = 4,
    JS_FUNCTION_KINDS = 8
};

void js_dwarf_put_abbreviations(js_buffer *out);
/* Starts a unit as far as its name, and gives what js_dwarf_end_record needs. */
size_t js_dwarf_begin_unit(js_buffer *info, js_die kind, const char *name);

static inline void js_dwarf_put_operation(js_buffer *out, uint8_t operation, uint64_t operand) {
    js_buffer_byte(out, operation);
    js_buffer_uleb(out, operand);
}

static inline void js_dwarf_put_pair(js_buffer *out, uint64_t first, uint64_t second) {
    js_buffer_integer(out, first, JS_DWARF_ADDRESS_SIZE);
    js_buffer_integer(out, second, JS_DWARF_ADDRESS_SIZE);
}

/* dwarf_types.c */

typedef enum js_type_form {
    JS_FORM_VALUE,  /* as a field or an element has it */
    JS_FORM_OBJECT, /* what a class, a string or an array points to */
    JS_FORM_ITEMS,  /* an array as a pointer to its first element */
    JS_FORM_COUNT,
} js_type_form;

typedef struct js_type_entry {
    js_type *type;
    js_type_form form;
    size_t offset; /* in .debug_info */
} js_type_entry;

typedef struct js_dwarf_writer {
    const js_cpu *cpu;
    js_dwarf_sections *sections;
    js_types types; /* zeroed until a method needs it */
    js_decoder *decoder;
    JS_VECTOR(js_type_entry) references; /* in the order of their distance from a variable */
    size_t function_count;
} js_dwarf_writer;

void js_dwarf_writer_deinit(js_dwarf_writer *writer);
void js_dwarf_refer_to_type(js_dwarf_writer *writer, js_type *type, js_type_form form);
/* Writes the unit of types, if anything referred to one. */
void js_dwarf_put_types(js_dwarf_writer *writer);

/* dwarf_values.c */

/* `line` is 0 in a unit without lines. There, a function without variables is left out, and gives false. */
bool js_dwarf_put_function(js_dwarf_writer *writer, const js_symfile_function *function, uint32_t line);

#endif
