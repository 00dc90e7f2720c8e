/* The threads that the runtime knows. */
#include "runtime/coreclr/coreclr.h"

#include "support/chain.h"

bool js_coreclr_list_threads(js_coreclr *clr, js_coreclr_threads *threads, js_error *error) {
    js_peek peek = {.target = clr->target};
    uint64_t store = js_peek_u64(&peek, clr->layout.thread_store);
    uint64_t link = store ? js_peek_u64(&peek, store + clr->layout.thread_store_first) : 0;
    /* Before .NET 11 a link points to the next link, not to the Thread that holds it. */
    uint64_t bias = clr->layout.major < 11 ? clr->layout.thread_link : 0;
    for (js_chain chain = {0}; link; link = js_peek_u64(&peek, link - bias + clr->layout.thread_link)) {
        if (js_chain_repeats(&chain, link))
            return js_fail(error, JS_CORRUPT, "the runtime's list of threads does not end");
        if (!js_vector_push(threads, link - bias))
            return js_fail_memory(error);
    }
    return js_peek_check(&peek, "the runtime's list of threads", error);
}

static uint64_t sp_of(js_target *target, int64_t tid) {
    const js_threads *threads = js_target_threads(target, NULL);
    for (size_t i = 0; threads && i < threads->count; i++)
        if (threads->items[i].tid == tid)
            return threads->items[i].registers.values[js_target_cpu(target)->sp];
    return 0;
}

uint64_t js_coreclr_thread(js_coreclr *clr, int64_t tid) {
    JS_AUTO_FREE js_coreclr_threads threads = {0};
    js_coreclr_list_threads(clr, &threads, NULL);
    /* In another PID namespace the runtime knows a thread by another id, so its stack comes first. */
    uint64_t sp = sp_of(clr->target, tid);
    for (size_t i = 0; i < threads.count; i++) {
        js_peek peek = {.target = clr->target};
        if (sp >= js_peek_u64(&peek, threads.items[i] + clr->layout.thread_stack_limit) &&
            sp < js_peek_u64(&peek, threads.items[i] + clr->layout.thread_stack_base) &&
            js_peek_u64(&peek, threads.items[i] + clr->layout.thread_os_id))
            return threads.items[i];
    }
    for (size_t i = 0; i < threads.count; i++) {
        uint64_t id;
        if (js_target_read_u64(clr->target, threads.items[i] + clr->layout.thread_os_id, &id, NULL) &&
            id == (uint64_t)tid)
            return threads.items[i];
    }
    return 0;
}
