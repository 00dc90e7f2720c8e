/* The threads that the runtime knows. */
#include "runtime/coreclr/coreclr.h"

enum { THREAD_LIMIT = 1 << 17 };

bool js_coreclr_list_threads(js_coreclr *clr, js_coreclr_threads *threads, js_error *error) {
    js_peek peek = {.target = clr->target};
    uint64_t store = js_peek_u64(&peek, clr->layout.thread_store);
    uint64_t link = store ? js_peek_u64(&peek, store + clr->layout.thread_store_first) : 0;
    for (; link; link = js_peek_u64(&peek, link)) {
        if (threads->count == THREAD_LIMIT)
            return js_fail(error, JS_CORRUPT, "the runtime's list of threads does not end");
        if (!js_vector_push(threads, link - clr->layout.thread_link))
            return js_fail_memory(error);
    }
    return js_peek_check(&peek, "the runtime's list of threads", error);
}

uint64_t js_coreclr_thread(js_coreclr *clr, int64_t tid) {
    JS_AUTO_FREE js_coreclr_threads threads = {0};
    js_coreclr_list_threads(clr, &threads, NULL);
    for (size_t i = 0; i < threads.count; i++) {
        uint64_t id;
        if (js_target_read_u64(clr->target, threads.items[i] + clr->layout.thread_os_id, &id, NULL) &&
            id == (uint64_t)tid)
            return threads.items[i];
    }
    return 0;
}
