/* Releasing a local variable when its scope ends. */
#ifndef JS_SUPPORT_CLEANUP_H
#define JS_SUPPORT_CLEANUP_H

#include <stdlib.h>
#include <unistd.h>

/* `function` gets the variable's address: JS_CLEANUP(js_map_deinit) js_map map = {0}; */
#define JS_CLEANUP(function) __attribute__((cleanup(function)))

static inline void js_free_pointer(void *variable) {
    free(*(void **)variable);
}
#define JS_AUTO_FREE JS_CLEANUP(js_free_pointer)

static inline void js_close_descriptor(const int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
}
#define JS_AUTO_CLOSE JS_CLEANUP(js_close_descriptor)

#endif
