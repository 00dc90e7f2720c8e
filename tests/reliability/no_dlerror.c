/* A preloaded ASan starts inside a library's call of newlocale, and calls dlerror. The real one translates
 * its message, which spoils the lock that newlocale holds, and GDB then hangs in setlocale. */
#include <stddef.h>

char *dlerror(void) {
    return NULL;
}
