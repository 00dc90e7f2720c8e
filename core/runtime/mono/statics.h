/* From an address to the static field that is there. */
#ifndef JS_RUNTIME_MONO_STATICS_H
#define JS_RUNTIME_MONO_STATICS_H

#include "runtime/mono/mono.h"

typedef struct js_mono_static_block {
    uint64_t start, class;
    uint32_t size;
} js_mono_static_block;

/* Each class's block of statics in each domain, while the target stands still. It starts zeroed. */
typedef struct js_mono_statics {
    JS_VECTOR(js_mono_static_block) blocks;
    bool is_complete;
} js_mono_statics;

/* Appends "Class.field", and the offset if the address is inside the field. False if none is there. */
bool js_mono_name_static(js_mono *mono, js_mono_statics *statics, uint64_t address, js_buffer *name);
/* The same for a read-only static that holds this pointer, which the JIT may then use as a constant. */
bool js_mono_name_holder(js_mono *mono, js_mono_statics *statics, uint64_t pointer, js_buffer *name);
/* The same for a field's record (MonoClassField). */
bool js_mono_name_field(js_mono *mono, uint64_t field, js_buffer *name);

#endif
