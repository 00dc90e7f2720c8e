/* Wide.cs in C. */
#include "probe.h"

#include <pthread.h>

#ifndef THREADS
#define THREADS 64
#endif

enum { DEPTH = 100, FRAMES_PER_CROSSING = 20, STACK_SIZE = 256 * 1024 };

static int descend(int depth, int total);

static int reenter(int depth) {
    return descend(depth, 0) + 1;
}

/* Stands for the stub that .NET puts before a call to C. */
static int call_stub(probe_callback *callback, int argument) {
    return probe_call(callback, argument);
}

static int descend(int depth, int total) {
    if (depth == 1)
        probe_park();
    else if (depth % FRAMES_PER_CROSSING == 0)
        total += call_stub(reenter, depth - 1);
    else
        total += descend(depth - 1, total + depth);
    return total;
}

static void *work(void *argument) {
    descend(DEPTH, 0);
    return argument;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, work, NULL) != 0)
            return 1;
    }
    probe_await_parked(THREADS);
    probe_stop();
    return 0;
}
