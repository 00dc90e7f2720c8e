/* A count of the allocations that have failed in this process.
 *
 * Much of the core carries on when a look-up fails, so that damage in one place costs one name and not a
 * whole backtrace. A look-up that failed for want of memory would thus pass for "there is no such thing". So
 * each failure is counted, and whoever hands a result to the user compares the count with what it was at the
 * start. Memory belongs to the whole process, so the count is a global.
 *
 * The core's calls to malloc and its kin are counted by themselves, and so is every JS_NO_MEMORY. The
 * jitscope program also counts those of its libraries (cli/allocator.c). */
#ifndef JS_SUPPORT_SHORTAGE_H
#define JS_SUPPORT_SHORTAGE_H

#include <stdint.h>

void js_shortage_record(void);
/* Gives `block`. */
void *js_shortage_if_null(void *block);
uint64_t js_shortage_count(void);

#endif
