/* The native side of the programs to debug. */
#ifndef PROBE_H
#define PROBE_H

typedef int probe_callback(int argument);

/* Prints "ready TID" and waits for a line on standard input, or for its end. */
void probe_stop(void);
/* Puts a C frame between two others. */
int probe_call(probe_callback *callback, int argument);
/* Sleeps for good. */
void probe_park(void);
/* Returns once `count` threads have called probe_park. */
void probe_await_parked(int count);
/* Tells shadow_step to start single-stepping, or to stop. Does nothing in a program that runs alone. */
void probe_trace(void);
/* Stops if its caller's return address is not the one that it had the first time. */
void probe_stop_if_hijacked(void);

#endif
