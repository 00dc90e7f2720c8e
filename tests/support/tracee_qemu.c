/* The first thread of an arm64 program under qemu-user, through its GDB stub. */
#include "tracee.h"

#include <err.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PACKET_LIMIT = 1024, HEXADECIMAL = 16, DIGITS = 16, WAIT_MICROSECONDS = 5000 };

/* The protocol has signal numbers of its own. */
static const struct {
    int ours, stubs;
} renumbered[] = {{SIGURG, 16}, {SIGUSR1, 30}, {SIGUSR2, 31}, {34, 46}, {35, 47}, {36, 48}, {37, 49}};

static int translate(int signal, bool to_stub) {
    for (size_t i = 0; i < JS_COUNT(renumbered); i++)
        if (signal == (to_stub ? renumbered[i].ours : renumbered[i].stubs))
            return to_stub ? renumbered[i].stubs : renumbered[i].ours;
    return signal;
}

static void JS_PRINTF(3) exchange(tracee *self, char reply[PACKET_LIMIT], const char *format, ...) {
    char request[PACKET_LIMIT], ending[sizeof "#00" - 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(request, sizeof request, format, arguments);
    va_end(arguments);
    uint8_t sum = 0;
    for (const char *letter = request; *letter; letter++)
        sum += *letter;
    dprintf(fileno(self->stub), "$%s#%02x", request, sum);
    if (fscanf(self->stub, "%*[+]$%1023[^#]", reply) != 1 || fread(ending, sizeof ending, 1, self->stub) != 1)
        errx(2, "qemu did not answer %s", request);
    send(fileno(self->stub), "+", 1, MSG_NOSIGNAL);
}

static void set_breakpoint(tracee *self, uint64_t address) {
    char reply[PACKET_LIMIT];
    if (self->breakpoint)
        exchange(self, reply, "z0,%" PRIx64 ",4", self->breakpoint);
    if (address)
        exchange(self, reply, "Z0,%" PRIx64 ",4", address);
    self->breakpoint = address;
}

static void read_registers(tracee *self) {
    char reply[PACKET_LIMIT];
    exchange(self, reply, "g");
    for (size_t number = 0; number < self->cpu->register_count; number++) {
        char digits[DIGITS + 1] = {0};
        memcpy(digits, reply + number * DIGITS, DIGITS);
        js_register_set(&self->registers, number, __builtin_bswap64(strtoull(digits, NULL, HEXADECIMAL)));
    }
}

static int resume(tracee *self, bool steps, const siginfo_t *deliver) {
    char reply[PACKET_LIMIT];
    unsigned signal = deliver ? translate(deliver->si_signo, true) : 0, thread = self->pid;
    exchange(self, reply, "vCont;%c%02x:%x", steps ? 'S' : 'C', signal, thread);
    while (sscanf(reply, "T%2xthread:%x", &signal, &thread) == 2 && thread != (unsigned)self->pid) {
        if (signal == SIGTRAP)
            errx(2, "another thread came to the breakpoint");
        exchange(self, reply, "vCont;C%02x:%x", signal, thread);
    }
    self->has_ended = reply[0] != 'T';
    if (self->has_ended) {
        waitpid(self->pid, &self->wait_status, 0);
        return 0;
    }
    read_registers(self);
    if (signal != SIGTRAP)
        self->signal.si_signo = translate((int)signal, false);
    return translate((int)signal, false);
}

static int continue_thread(tracee *self, const siginfo_t *deliver) {
    uint64_t breakpoint = self->breakpoint;
    if (!deliver && self->registers.values[JS_ARM64_PC] == breakpoint) {
        set_breakpoint(self, 0);
        resume(self, true, NULL);
        set_breakpoint(self, breakpoint);
    }
    return resume(self, false, deliver);
}

static int run_to(tracee *self, uint64_t address) {
    set_breakpoint(self, address);
    int signal = resume(self, false, NULL);
    set_breakpoint(self, 0);
    return signal;
}

static bool is_exclusive(const tracee *self, uint64_t address, bool loads) {
    return (tracee_read_word(self, address) & 0x3fc00000) == (loads ? 0x08400000 : 0x08000000);
}

static int step(tracee *self, const siginfo_t *deliver) {
    enum { SIGNAL_RETURN = 139, NUMBER_REGISTER = 8, SIGINFO_SIZE = 128, INSTRUCTION = 4 };
    const uint32_t system_call = 0xd4000001;
    const uint64_t *values = self->registers.values, pc = values[JS_ARM64_PC];
    if (deliver)
        return resume(self, true, deliver);
    /* After a system call qemu runs one instruction more, which matters when that is an interrupted one. */
    if (values[NUMBER_REGISTER] == SIGNAL_RETURN && (uint32_t)tracee_read_word(self, pc) == system_call) {
        uint64_t saved = values[JS_ARM64_SP] + SIGINFO_SIZE + JS_ARM64_UCONTEXT_REGISTERS;
        return run_to(self, tracee_read_word(self, saved + JS_ARM64_PC * sizeof saved));
    }
    /* An exclusive store that is stepped to always fails, so the second try runs at full speed. */
    if (is_exclusive(self, pc, false))
        self->failed_store = pc;
    uint64_t store = self->failed_store;
    if (store <= pc || !is_exclusive(self, pc, true))
        return resume(self, true, NULL);
    self->failed_store = 0;
    return run_to(self, store + INSTRUCTION);
}

void tracee_launch_emulated(tracee *self, const char *socket_path, char *const *command) {
    static const tracee_ops ops = {step, continue_thread, set_breakpoint};
    *self = (tracee){.ops = &ops, .cpu = &js_cpu_arm64, .pid = tracee_fork()};
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(command[0], command);
        err(2, "%s", command[0]);
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", socket_path);
    int stub = socket(AF_UNIX, SOCK_STREAM, 0);
    while (connect(stub, (struct sockaddr *)&address, sizeof address) != 0)
        if (usleep(WAIT_MICROSECONDS), waitpid(self->pid, NULL, WNOHANG))
            errx(2, "%s ended without listening", command[0]);
    self->stub = fdopen(stub, "r");
    tracee_open_memory(self);
    read_registers(self);
}
