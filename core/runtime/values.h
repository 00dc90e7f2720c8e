/* A method's variables as its source has them: named, typed and scoped, and placed only where the place can
 * be trusted. */
#ifndef JS_RUNTIME_VALUES_H
#define JS_RUNTIME_VALUES_H

#include "isa/instruction.h"
#include "runtime/types.h"

/* Offsets in a method's code. */
typedef struct js_stretch {
    uint32_t start, end;
} js_stretch;

typedef JS_VECTOR(js_stretch) js_stretches;

enum { JS_HOP_LIMIT = 6 };

/* It starts as a register, or as the memory at a register plus `offset`. Each hop takes the pointer that is
 * there, and goes to the memory at that pointer plus the hop. */
typedef struct js_value_place {
    js_stretch code;
    uint8_t base; /* a DWARF register */
    bool in_memory;
    uint8_t hop_count;
    int32_t offset;
    uint32_t hops[JS_HOP_LIMIT];
} js_value_place;

typedef JS_VECTOR(js_value_place) js_value_places;

typedef struct js_value {
    const char *name;
    js_type *type;
    bool is_argument;
    js_value_places places;    /* elsewhere it is optimized away */
    uint32_t il_start, il_end; /* its scope: from 0 to JS_WHOLE_METHOD, or a block's */
    uint32_t order;
} js_value;

typedef struct js_values {
    js_types *types;
    js_method *method;
    js_type *result; /* may be NULL */
    /* Arguments come first, `this` first of all, and a block's variables before those of the blocks inside
     * it. */
    JS_VECTOR(js_value) items;
    JS_VECTOR(struct js_il_pair) il_map; /* ascending, and only what has an IL offset */
} js_values;

/* There are none for a method whose variables the runtime did not record. Running out of memory sets
 * types->failed. */
void js_values_read(js_values *values, js_types *types, js_decoder *decoder, js_method *method);
void js_values_deinit(js_values *values);
/* Appends the code that was made from a range of IL. */
void js_values_code_of(const js_values *values, uint32_t il_start, uint32_t il_end, js_stretches *code);

/* The name that C# has for a field, which is then the first `*length` bytes of the result. NULL for a field
 * that only the compiler knows. */
const char *js_source_name(const char *field, size_t *length);

/* value_places.c */

typedef struct js_place_judge {
    const js_values *values;
    const js_declarations *declarations;
    js_decoder *decoder;
    uint32_t prolog_end;
    js_stretches settled; /* where the frame is whole: not in a prolog or an epilog */
    js_buffer code;
    size_t decoded;
} js_place_judge;

void js_place_judge_init(js_place_judge *judge, const js_values *values, const js_declarations *declarations,
                         js_decoder *decoder);
void js_place_judge_deinit(js_place_judge *judge);
/* Appends the parts of a recorded place in which the variable really is there. */
void js_place_judge_add(js_place_judge *judge, const js_variable *variable, const js_type *type,
                        js_value_places *places);
/* Appends as much of the place as lies `within`. */
void js_value_places_add(js_types *types, js_value_places *places, js_value_place place, js_stretch within);

#endif
