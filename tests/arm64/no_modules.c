/* The programs that ask the DAC open no ELF module, and so can be built for arm64 without libdw. */
#include "target/target_state.h"

void js_native_destroy(struct js_native *native) {
    (void)native;
}
