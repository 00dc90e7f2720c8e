/* Deep.cs in C. */
#include "probe.h"

enum { DEPTH = 10000 };

static unsigned descend(unsigned depth, unsigned total) {
    if (depth == 1)
        probe_stop();
    else
        total += descend(depth - 1, total + depth);
    return total;
}

int main(void) {
    descend(DEPTH, 0);
    return 0;
}
