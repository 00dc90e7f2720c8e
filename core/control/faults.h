#ifndef JS_CONTROL_FAULTS_H
#define JS_CONTROL_FAULTS_H

#include "unwind/stack.h"

/* Whether a fault where the thread stands is the runtime's to turn into an exception. */
bool js_fault_is_managed(js_unwinder *unwinder, js_runtime *runtime, const js_thread *thread);

#endif
