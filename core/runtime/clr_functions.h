/* The RUNTIME_FUNCTIONs of CoreCLR's JIT and of its ReadyToRun compiler, whose form depends on the CPU. */
#ifndef JS_RUNTIME_CLR_FUNCTIONS_H
#define JS_RUNTIME_CLR_FUNCTIONS_H

#include "format/windows_unwind.h"
#include "target/target.h"

typedef struct js_clr_function {
    uint64_t start, end;
    uint64_t base;   /* that its offsets count from */
    uint32_t unwind; /* the offset of its unwind record, or on arm64 perhaps the data itself */
} js_clr_function;

/* Entry `index` of the table at `functions`. JS_UNSUPPORTED for a CPU whose entries are not read. */
bool js_clr_function_read(js_target *target, uint64_t base, uint64_t functions, uint32_t index,
                          js_clr_function *function, js_error *error);
/* Appends its rows. `offset` is its start within its method. */
bool js_clr_function_rows(js_target *target, const js_clr_function *function, uint32_t offset,
                          js_rule_rows *rows, js_error *error);
/* Whether it only continues the one before, and so is no funclet. */
bool js_clr_function_is_fragment(js_target *target, const js_clr_function *function);

#endif
