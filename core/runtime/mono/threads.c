#include "runtime/mono/threads.h"

#include "runtime/mono/cpu.h"
#include "support/chain.h"

/* A node of the list begins with the next, whose low bits mark a removal, and then the pthread_t. */
enum { NODE_KEY = 8, MARK_BITS = 3 };

typedef struct thread {
    uint64_t stack_start, stack_end, jit_data;
} thread;

struct js_mono_threads {
    uint64_t epoch;
    JS_VECTOR(thread) list;
};

static thread read_thread(const js_mono *mono, uint64_t node) {
    return (thread){js_mono_word(mono, node + mono->layout.thread.stack_start),
                    js_mono_word(mono, node + mono->layout.thread.stack_end),
                    js_mono_word(mono, node + mono->layout.thread.jit_data)};
}

static bool is_thread_list(js_mono *mono, uint64_t address, unsigned size) {
    enum { PAGE = 4096 };
    (void)size;
    uint64_t node = js_mono_word(mono, address), pthread = js_mono_word(mono, node + NODE_KEY);
    thread first = read_thread(mono, node);
    return js_mono_is_pointer(pthread) && js_mono_is_pointer(first.stack_start) &&
           first.stack_start % PAGE == 0 && js_mono_is_pointer(first.stack_end) &&
           first.stack_start < first.stack_end && mono->cpu->is_pthread(mono, pthread);
}

static void read_threads(js_mono *mono, struct js_mono_threads *threads) {
    threads->epoch = js_target_epoch(mono->target);
    threads->list.count = 0;
    if (js_mono_static_is_due(mono, &mono->thread_list))
        mono->thread_list.address = js_mono_static_anywhere(mono, is_thread_list);
    uint64_t node = mono->thread_list.address;
    js_chain chain = {0};
    while (node && (node = js_mono_word(mono, node) & ~(uint64_t)MARK_BITS))
        if (js_chain_repeats(&chain, node) || !js_vector_push(&threads->list, read_thread(mono, node)))
            break;
}

uint64_t js_mono_thread_data(js_mono *mono, uint64_t sp) {
    if (!mono->threads && !(mono->threads = calloc(1, sizeof *mono->threads)))
        return 0;
    if (mono->threads->epoch != js_target_epoch(mono->target))
        read_threads(mono, mono->threads);
    for (size_t i = 0; i < mono->threads->list.count; i++) {
        const thread *candidate = &mono->threads->list.items[i];
        if (sp >= candidate->stack_start && sp < candidate->stack_end)
            return candidate->jit_data;
    }
    return 0;
}

void js_mono_forget_threads(js_mono *mono) {
    if (mono->threads)
        free(mono->threads->list.items);
    free(mono->threads);
    mono->threads = NULL;
}
