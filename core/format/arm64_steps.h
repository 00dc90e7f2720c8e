/* Both forms of arm64 unwind data as a list of steps, each of which undoes one instruction of a prolog. */
#ifndef JS_FORMAT_ARM64_STEPS_H
#define JS_FORMAT_ARM64_STEPS_H

#include "support/cursor.h"

enum { JS_ARM64_STEP_LIMIT = 64 };

typedef struct js_arm64_step {
    uint8_t loaded[2]; /* general registers, from neighbouring words; 0 for none or another kind */
    bool is_save;      /* of registers of any kind */
    bool is_from_fp;   /* sp becomes fp - offset */
    uint32_t offset;   /* otherwise, of the first word from sp */
    uint32_t released; /* what is then added to sp */
} js_arm64_step;

typedef struct js_arm64_steps {
    js_arm64_step items[JS_ARM64_STEP_LIMIT]; /* in the order of an epilog */
    size_t count;
    size_t own_count; /* the rest undo the prolog of the function that this fragment belongs to */
} js_arm64_steps;

/* Reads the codes from `index` to their end mark. */
bool js_arm64_steps_read(js_bytes codes, size_t index, js_arm64_steps *steps, js_error *error);
bool js_arm64_steps_unpack(uint32_t entry, js_arm64_steps *prolog, js_arm64_steps *epilog, js_error *error);

#endif
