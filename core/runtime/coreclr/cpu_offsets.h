/* The tables of offsets for .NET 8 to 11 are those of x86-64. On arm64 some fields lie further on. */
#ifndef JS_RUNTIME_CORECLR_CPU_OFFSETS_H
#define JS_RUNTIME_CORECLR_CPU_OFFSETS_H

#include "target/target.h"

/* `type` is named as in the contract descriptor, or is "g_dacTable". */
uint16_t js_coreclr_cpu_offset(js_target *target, unsigned major, const char *type, uint16_t offset);

#endif
