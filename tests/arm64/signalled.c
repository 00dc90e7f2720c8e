/* Stops in a signal handler that interrupted a function whose return address is still in its register. */
#include "probe.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static void on_fault(int number) {
    probe_stop(); /* @handler */
    _exit(number != SIGSEGV);
}

static int leaf(const volatile int *nothing) {
    return *nothing; /* @leaf */
}

static int callback(int argument) {
    return leaf(NULL) + argument; /* @callback */
}

static void *park(void *unused) {
    probe_park(); /* @park */
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, park, NULL);
    probe_await_parked(1);
    signal(SIGSEGV, on_fault);
    return probe_call(callback, 0); /* @main */
}
