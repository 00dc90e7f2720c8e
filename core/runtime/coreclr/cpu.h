/* What differs in CoreCLR from one CPU to the next. */
#ifndef JS_RUNTIME_CORECLR_CPU_H
#define JS_RUNTIME_CORECLR_CPU_H

#include "runtime/coreclr/coreclr.h"

/* Registers in the order in which the runtime stores them. */
typedef struct js_clr_register_list {
    const uint8_t *numbers;
    size_t count;
} js_clr_register_list;

#define JS_CLR_REGISTER_LIST(array)                                                                          \
    { array, JS_COUNT(array) }

/* The records through which managed code enters the runtime. See gc_transitions.c. */
typedef struct js_clr_transition_layout {
    js_clr_register_list in_context, in_block, in_helper, returned;
    uint16_t context_registers, context_sp, context_pc;
    uint16_t block_registers, block_pc, block_size;
    /* There is a pointer for each register of a context from `throw_first` on. */
    uint16_t throw_context, throw_pointers, throw_first;
    uint16_t helper_pc, helper_pointers, helper_is_filled, helper_own_sp;
    uint16_t hijack_registers; /* `in_block`, this far below the caller's sp; 0 if they begin the arguments */
    uint16_t hijack_returned, hijack_size; /* from .NET 10 */
} js_clr_transition_layout;

typedef struct js_clr_precode {
    uint64_t start, size;
    uint64_t cell; /* that holds its MethodDesc */
} js_clr_precode;

typedef struct js_coreclr_cpu {
    const js_cpu *cpu;
    js_gc_arch gc_arch;
    js_clr_transition_layout transitions;
    /* The precode that has an instruction at `address`. */
    bool (*find_precode)(js_target *target, uint64_t address, js_clr_precode *precode);
    /* As in js_runtime_ops. */
    bool (*repair)(js_coreclr *clr, js_step *step);
    bool (*correct_rule)(js_coreclr *clr, uint64_t pc, js_rule *rule);
} js_coreclr_cpu;

extern const js_coreclr_cpu js_coreclr_x64, js_coreclr_arm64;

/* repair.c: what both need for the frames in which the runtime makes the stack lie */

bool js_coreclr_in_library(const js_coreclr *clr, uint64_t address);
/* The return address that the collector took from a slot between `lowest` and `highest`. */
bool js_coreclr_hijacked_address(js_coreclr *clr, uint64_t lowest, uint64_t highest, uint64_t *address);

/* Where a ucontext_t has the registers, and each one's index there in DWARF's order. */
typedef struct js_clr_signal_context {
    uint16_t registers;
    const uint8_t *indexes;
} js_clr_signal_context;

/* Makes the step's caller the frame that faulted, with all its registers. */
void js_coreclr_recover_fault(js_coreclr *clr, js_clr_signal_context context, js_step *step);

#endif
