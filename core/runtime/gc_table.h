/* A method's GC info, read from its target and decoded. */
#ifndef JS_RUNTIME_GC_TABLE_H
#define JS_RUNTIME_GC_TABLE_H

#include "jitscope/gcinfo.h"
#include "runtime/method.h"
#include "support/cleanup.h"

/* The caller frees the result. JS_NOT_FOUND if the method has no GC info. */
js_gc_info *js_method_decode_gc(js_method *method, js_error *error);

static inline void js_gc_free_variable(js_gc_info **info) {
    js_gc_free(*info);
}
#define JS_AUTO_GC_INFO JS_CLEANUP(js_gc_free_variable) js_gc_info

/* The DWARF number of a register that GC info names, on a CPU whose frames jitscope walks. */
static inline unsigned js_gc_dwarf_register(js_gc_arch arch, unsigned number) {
    return arch == JS_GC_X64 ? js_x64_from_encoding[number] : number;
}

#endif
