/* How a runtime tells a debugger of new code, so that a breakpoint can be set before the code first runs. */
#ifndef JS_RUNTIME_WATCH_H
#define JS_RUNTIME_WATCH_H

#include "runtime/assembly.h"
#include "runtime/runtime.h"

/* `handle` is the runtime's own name for the assembly. False stops the listing. */
typedef bool js_assembly_visitor(void *context, uint64_t handle, js_assembly *assembly, js_error *error);

typedef struct js_watched_method {
    uint64_t assembly; /* its handle */
    uint32_t token;
} js_watched_method;

/* core/control's way of changing the target, which it undoes on detaching. */
typedef bool js_target_writer(void *context, uint64_t address, const void *bytes, size_t size,
                              js_error *error);

typedef enum js_news_kind { JS_NEWS_NONE, JS_NEWS_CODE, JS_NEWS_ASSEMBLY } js_news_kind;

typedef struct js_news {
    js_news_kind kind;
    js_code code; /* for JS_NEWS_CODE, just as `find` will give it, which it need not do yet */
} js_news;

typedef struct js_watch_ops {
    /* An export that a launched program calls once the runtime can be read, before its own code runs. */
    const char *started_function;
    /* Where the debugger must stop to hear news. */
    bool (*hook)(js_runtime *runtime, uint64_t *address, js_error *error);
    /* A thread is there, of whose registers the first two arguments are given. Assemblies are also listed
     * anew with each JS_NEWS_CODE of a runtime that has no `request`, so such a runtime's `assemblies` must
     * be cheap. */
    bool (*news)(js_runtime *runtime, const js_registers *registers, js_news *news, js_error *error);
    /* Visits each loaded assembly whose metadata can be read. */
    bool (*assemblies)(js_runtime *runtime, js_assembly_visitor *visit, void *context, js_error *error);
    /* Asks for news of assemblies, and of these methods alone. NULL if the hook reports everything. */
    bool (*request)(js_runtime *runtime, const js_watched_method *methods, size_t count,
                    js_target_writer *write, void *context, js_error *error);
} js_watch_ops;

#endif
