/* Among ordinary calls, runs one instruction whose unwind rule is wrong. */
#include "probe.h"

void unmarked_push(void);
__asm__(".text\n"
        ".type unmarked_push, @function\n"
        "unmarked_push:\n"
        ".cfi_startproc\n"
        "push %rbx\n"
        "pop %rbx\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size unmarked_push, . - unmarked_push");

static int twice(int argument) {
    return argument * 2;
}

int main(void) {
    probe_trace();
    probe_call(twice, 1);
    unmarked_push();
    probe_trace();
    return 0;
}
