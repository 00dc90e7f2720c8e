#include "jitscope/base.h"

const char *js_version(void) {
    return JITSCOPE_VERSION;
}
