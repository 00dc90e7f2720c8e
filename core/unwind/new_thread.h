/* A thread that has yet to run its first instruction. It stands where its parent does, just after the system
 * call, but on an empty stack. That is where a stop finds it, if it comes while the thread is being made. */
#ifndef JS_UNWIND_NEW_THREAD_H
#define JS_UNWIND_NEW_THREAD_H

#include "target/target.h"

bool js_is_new_thread(js_target *target, const js_registers *registers);

#endif
