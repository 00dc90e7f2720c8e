/* Mono's own records of its threads. */
#ifndef JS_RUNTIME_MONO_THREADS_H
#define JS_RUNTIME_MONO_THREADS_H

#include "runtime/mono/mono.h"

/* The JIT's data (MonoJitTlsData) for the thread whose stack holds `sp`, or 0. */
uint64_t js_mono_thread_data(js_mono *mono, uint64_t sp);
void js_mono_forget_threads(js_mono *mono);

#endif
