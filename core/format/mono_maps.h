/* The three forms in which Mono records where a method's IL and variables went.
 *
 * Each decoder appends to a map that starts zeroed, and that is to be deinitialised even after a failure. */
#ifndef JS_FORMAT_MONO_MAPS_H
#define JS_FORMAT_MONO_MAPS_H

#include "support/cursor.h"
#include "support/vector.h"

/* What the soft debugger's points have in place of an IL offset. */
enum { JS_MONO_IL_ENTRY = -1, JS_MONO_IL_EXIT = 0xffffff };

typedef struct js_mono_point {
    uint32_t native_offset;
    int32_t il_offset;
} js_mono_point;

typedef enum js_mono_storage {
    JS_MONO_IN_REGISTER = 0,
    JS_MONO_IN_FRAME = 1,
    JS_MONO_ADDRESS_IN_FRAME = 4,
    JS_MONO_STRUCT_ADDRESS_IN_FRAME = 6,
} js_mono_storage;

typedef struct js_mono_variable {
    bool is_argument;
    uint32_t index;   /* among the arguments, `this` included, or among the locals */
    unsigned storage; /* a js_mono_storage, or a kind that has no simple place */
    uint32_t base;    /* a register, numbered as in an instruction */
    int32_t offset;
    uint64_t type; /* its MonoType */
} js_mono_variable;

typedef struct js_mono_map {
    uint32_t prolog_end; /* 0 if not recorded */
    JS_VECTOR(js_mono_point) points;
    bool has_variables;
    JS_VECTOR(js_mono_variable) variables;
} js_mono_map;

void js_mono_map_deinit(js_mono_map *map);

/* The compact sequence points that every method has by default. */
typedef struct js_mono_sequence_points {
    js_bytes records;
    bool extended; /* the records also have flags and successors, for the soft debugger */
} js_mono_sequence_points;

bool js_mono_map_from_sequence_points(js_mono_sequence_points points, js_mono_map *map, js_error *error);
/* The finer record that --debug keeps for a method that the JIT compiled. `bytes` may run on past it. */
bool js_mono_map_from_debug_record(js_bytes bytes, js_mono_map *map, js_error *error);
/* The same, as an AOT image has it. It gives no points if it is empty, or was compiled with variables. */
bool js_mono_map_from_aot_record(js_bytes bytes, js_mono_map *map, js_error *error);

#endif
