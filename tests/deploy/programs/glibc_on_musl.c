/* .NET for musl needs a C++ library, and Debian has only one that was built for glibc. This is what that
 * library asks of glibc and musl lacks. */
#include <stdint.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are glibc's */
char __libc_single_threaded;
unsigned __cpu_model[4];

void __cpu_indicator_init(void) {}

/* The tests throw no C++ exception, destroy no thread's C++ objects and ask for no random number. */
void _dl_find_object(void) {
    abort();
}

void __cxa_thread_atexit_impl(void) {}

uint32_t arc4random(void) {
    abort();
}

void __strftime_l(void) {
    abort();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
