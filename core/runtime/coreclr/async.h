/* From .NET 11 a method that returns a task has two MethodDescs with one token. The async variant follows the
 * convention by which the runtime itself suspends and resumes methods. The one whose convention is not that
 * of the method's IL is a thunk. */
#ifndef JS_RUNTIME_CORECLR_ASYNC_H
#define JS_RUNTIME_CORECLR_ASYNC_H

#include "runtime/coreclr/coreclr.h"

enum { JS_ASYNC_VARIANT = 0x4, JS_ASYNC_THUNK = 0x10 };

/* 0 for any other method. */
uint32_t js_coreclr_async_flags(js_coreclr *clr, const js_coreclr_method_desc *desc);

/* Each variant has a slot of its own, so the order of a class's methods in metadata no longer gives their
 * slots. */
bool js_coreclr_method_in_slot(js_coreclr *clr, uint64_t class, uint32_t slot, js_coreclr_method_desc *desc);

#endif
