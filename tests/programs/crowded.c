/* The twin of Crowded.cs, with as many idle threads as .NET has. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { IDLE_THREADS = 7, ROUNDS = 1000 };

static void *idle(void *unused) {
    pause();
    return unused;
}

static int twice(int value) {
    return value * 2;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < IDLE_THREADS; i++)
        pthread_create(&thread, NULL, idle, NULL);
    int total = twice(0); /* @start */
    for (int i = 0; i < ROUNDS; i++) {
        total += twice(i); /* @loop */
        total ^= i;
    }
    printf("%d\n", total);
}
