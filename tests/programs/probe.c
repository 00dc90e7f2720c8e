#include "probe.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 5000 };

static atomic_int parked;

/* Under Yama only a parent may attach, and the tests' debuggers are siblings. */
__attribute__((constructor)) static void allow_attaching(void) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

void probe_stop(void) {
    char byte = 0;
    dprintf(STDOUT_FILENO, "ready %d\n", gettid());
    while (byte != '\n') {
        ssize_t count = read(STDIN_FILENO, &byte, 1); /* @stop */
        if (count == 0 || (count < 0 && errno != EINTR))
            break;
    }
}

int probe_call(probe_callback *callback, int argument) {
    return callback(argument) + 1; /* @call */
}

void probe_park(void) {
    parked++;
    for (;;)
        pause(); /* @park */
}

void probe_await_parked(int count) {
    do
        usleep(POLL_MICROSECONDS);
    while (parked < count);
}

static void do_nothing(int number) {
    (void)number;
}

void probe_trace(void) {
    /* qemu tells its debugger of a signal only if that would have some effect. */
    signal(SIGURG, do_nothing);
    raise(SIGURG);
}

void probe_stop_if_hijacked(void) {
    static void *genuine;
    void **callers_frame = *(void ***)__builtin_frame_address(0);
    void *return_address = callers_frame[1];
    if (!genuine)
        genuine = return_address;
    if (return_address != genuine)
        probe_stop();
}
