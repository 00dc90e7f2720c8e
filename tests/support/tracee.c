#include "tracee.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, DEBUG_ADDRESS = 0, DEBUG_CONTROL = 7, ENABLE_FIRST_BREAKPOINT = 1 };
enum { SYSCALL = 0x050f, SYSCALL_SIZE = 2 };

static void request(const tracee *self, int what, uintptr_t address, uintptr_t data) {
    if (ptrace(what, self->pid, address, data) != 0)
        err(2, "ptrace request %d", what);
}

static int await_stop(tracee *self) {
    if (waitpid(self->pid, &self->wait_status, 0) < 0)
        err(2, "waitpid");
    self->has_ended = !WIFSTOPPED(self->wait_status);
    if (self->has_ended)
        return 0;
    struct user_regs_struct words;
    request(self, PTRACE_GETREGS, 0, (uintptr_t)&words);
    if (WSTOPSIG(self->wait_status) != SIGTRAP)
        request(self, PTRACE_GETSIGINFO, 0, (uintptr_t)&self->signal);
    js_registers_from_kernel(&js_cpu_x64, (js_bytes){(const uint8_t *)&words, sizeof words},
                             &self->registers);
    /* A context that the program captured while it was being stepped brings the flag back. */
    if (words.eflags & TRAP_FLAG)
        request(self, PTRACE_POKEUSER, offsetof(struct user, regs.eflags), words.eflags & ~TRAP_FLAG);
    return WSTOPSIG(self->wait_status);
}

void tracee_share_cpu(const tracee *self) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(self->pid, sizeof one, &one);
}

static int resume(tracee *self, int how, const siginfo_t *deliver) {
    if (deliver)
        request(self, PTRACE_SETSIGINFO, 0, (uintptr_t)deliver);
    request(self, how, 0, deliver ? deliver->si_signo : 0);
    return await_stop(self);
}

static bool is_about_to_clone(const tracee *self) {
    uint64_t number = self->registers.values[JS_X64_RAX];
    return (number == SYS_clone || number == SYS_clone3) &&
           (uint16_t)tracee_read_word(self, self->registers.values[JS_X64_RIP]) == SYSCALL;
}

static int step(tracee *self, const siginfo_t *deliver) {
    if (deliver || !is_about_to_clone(self))
        return resume(self, PTRACE_SINGLESTEP, deliver);
    /* After a stepped iret the kernel takes the trap flag for the program's own, and a new thread gets it. */
    tracee_break_at(self, self->registers.values[JS_X64_RIP] + SYSCALL_SIZE);
    int signal = tracee_continue(self, NULL);
    if (signal)
        tracee_break_at(self, 0);
    return signal;
}

static int continue_thread(tracee *self, const siginfo_t *deliver) {
    return resume(self, PTRACE_CONT, deliver);
}

static void set_breakpoint(tracee *self, uint64_t address) {
    if (address)
        request(self, PTRACE_POKEUSER, offsetof(struct user, u_debugreg[DEBUG_ADDRESS]), address);
    request(self, PTRACE_POKEUSER, offsetof(struct user, u_debugreg[DEBUG_CONTROL]),
            address ? ENABLE_FIRST_BREAKPOINT : 0);
}

int tracee_fork(void) {
    int pid = fork();
    if (pid < 0)
        err(2, "fork");
    if (pid == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    return pid;
}

void tracee_open_memory(tracee *self) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", self->pid);
    if ((self->memory = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        err(2, "%s", path);
}

void tracee_launch(tracee *self, char *const *command) {
    static const tracee_ops ops = {step, continue_thread, set_breakpoint};
    *self = (tracee){.ops = &ops, .cpu = &js_cpu_x64, .pid = tracee_fork()};
    if (self->pid == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(command[0], command);
        err(2, "%s", command[0]);
    }
    if (!await_stop(self))
        errx(2, "%s did not start", command[0]);
    request(self, PTRACE_SETOPTIONS, 0, PTRACE_O_EXITKILL);
    tracee_open_memory(self);
}

int tracee_step(tracee *self, const siginfo_t *deliver) {
    return self->ops->step(self, deliver);
}

int tracee_continue(tracee *self, const siginfo_t *deliver) {
    return self->ops->go_on(self, deliver);
}

void tracee_break_at(tracee *self, uint64_t address) {
    self->ops->break_at(self, address);
}

uint64_t tracee_read_word(const tracee *self, uint64_t address) {
    uint64_t word;
    return pread(self->memory, &word, sizeof word, (off_t)address) == sizeof word ? word : UINT64_MAX;
}
