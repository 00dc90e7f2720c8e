/* Threads keep signalling themselves, so that a tracer is likely to catch one with a signal on its way. After
 * the stop, the exit status says whether any signal was lost or doubled. */
#include "probe.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 3, BURST = 20, PAUSE_MICROSECONDS = 50 };

static _Thread_local volatile sig_atomic_t received;
static atomic_int mistakes;

static void count(int signal) {
    (void)signal;
    received++;
}

static void *storm(void *unused) {
    for (;; usleep(PAUSE_MICROSECONDS))
        for (int i = 0; i < BURST; i++) {
            received = 0;
            raise(SIGUSR1);
            mistakes += received != 1;
        }
    return unused;
}

int main(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count}, NULL);
    pthread_t thread;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, storm, NULL);
    probe_stop();
    return mistakes != 0;
}
