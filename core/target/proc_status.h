/* What /proc says of a thread. A thread that is gone has no text, and its numbers are 0. */
#ifndef JS_TARGET_PROC_STATUS_H
#define JS_TARGET_PROC_STATUS_H

#include "support/buffer.h"

/* Appends the file /proc/TID/NAME. */
void js_proc_read(int tid, const char *name, js_buffer *contents);
/* The first number of a field of /proc/TID/status, such as "PPid". */
uint64_t js_proc_status_number(int tid, const char *field, int base);
bool js_thread_is_exiting(int tid);

#endif
