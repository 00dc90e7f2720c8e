/* GC info's slots as people read them. */
#ifndef JS_FORMAT_GC_TEXT_H
#define JS_FORMAT_GC_TEXT_H

#include "jitscope/gcinfo.h"
#include "support/buffer.h"

/* Appends "[rbp-0x18]" or "[caller_sp+0x8]". */
void js_gc_put_stack_place(js_buffer *out, const js_gc_info *info, js_gc_base base, int32_t offset);
/* Appends that, or a register's name. */
void js_gc_put_slot(js_buffer *out, const js_gc_info *info, uint32_t index);
/* "interior, pinned" and so on; "" for no flags. */
const char *js_gc_flag_names(unsigned flags);

#endif
