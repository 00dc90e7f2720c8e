/* The first thread of a program, under ptrace or qemu. Its other threads run freely. Any failure ends the
 * tool. */
#ifndef TESTS_TRACEE_H
#define TESTS_TRACEE_H

#include "isa/registers.h"

#include <signal.h>
#include <stdio.h>

typedef struct tracee {
    const struct tracee_ops *ops;
    const js_cpu *cpu;
    int pid, memory;
    FILE *stub;                        /* qemu's */
    uint64_t breakpoint, failed_store; /* likewise */
    bool has_ended;
    int wait_status; /* once it has ended */
    js_registers registers;
    siginfo_t signal; /* that stopped it, unless that was SIGTRAP */
} tracee;

/* The program reads nothing, and its output goes to standard error. It dies with this process. */
void tracee_launch(tracee *self, char *const *command);
/* `command` starts qemu for arm64 with its stub on `socket_path`, and the program's addresses unchanged. */
void tracee_launch_emulated(tracee *self, const char *socket_path, char *const *command);
/* Keeps the thread and this process on one CPU, where taking turns costs far less. */
void tracee_share_cpu(const tracee *self);
/* Both give the signal that stopped the thread, or 0 if it ended. `deliver` may be NULL. */
int tracee_step(tracee *self, const siginfo_t *deliver);
int tracee_continue(tracee *self, const siginfo_t *deliver);
/* Sets the one breakpoint, or clears it if `address` is 0. */
void tracee_break_at(tracee *self, uint64_t address);
uint64_t tracee_read_word(const tracee *self, uint64_t address);

/* For the two ways of launching. */

typedef struct tracee_ops {
    int (*step)(tracee *self, const siginfo_t *deliver);
    int (*go_on)(tracee *self, const siginfo_t *deliver);
    void (*break_at)(tracee *self, uint64_t address);
} tracee_ops;

int tracee_fork(void);
void tracee_open_memory(tracee *self);

#endif
