/* A debugger's live process as a target. */
#ifndef JS_TARGET_HOSTED_H
#define JS_TARGET_HOSTED_H

#include "jitscope/debugger.h"
#include "target/target.h"

js_target *js_hosted_open(const js_host *host, const js_inferior_source *source, js_error *error);

/* These take a target from js_hosted_open. */
size_t js_hosted_read_directly(js_target *target, uint64_t address, void *buffer, size_t size);
/* Whether the process has started another program, which makes the target useless. */
bool js_hosted_has_replaced_program(js_target *target);
/* Threads come with only the registers that a walk needs, until this asks for all. */
void js_hosted_want_all_registers(js_target *target, bool wanted);

#endif
