#include "diff/assistant.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Fewer are captured before a second runtime has learnt its way about. */
enum { FEWEST_METHODS = 2000 };

typedef struct task {
    uint64_t start;
    js_body body; /* without code unless it was captured */
} task;

struct js_assistant {
    pthread_t thread;
    bool is_running;
    atomic_long unclaimed;
    js_target *original;

    /* These are the thread's own until it has ended. */
    js_target *target;
    js_runtime *runtime;
    js_capturer *capturer;
    js_arena arena;
    size_t count;
    task tasks[];
};

static bool claim(js_assistant *self) {
    return atomic_fetch_sub(&self->unclaimed, 1) > 0;
}

static void *work(void *context) {
    js_assistant *self = context;
    self->runtime = js_runtime_detect(self->target, NULL);
    self->capturer = self->runtime ? js_capturer_create(self->runtime, NULL) : NULL;
    for (size_t i = self->count; self->capturer && claim(self);) {
        task *next = &self->tasks[--i];
        js_method *method = js_runtime_method_at(self->runtime, next->start, NULL);
        js_body body;
        if (method && method->code.start == next->start && !method->code.is_stub &&
            js_capture_body(self->capturer, method, &self->arena, &body, NULL))
            next->body = body;
    }
    return NULL;
}

static bool has_spare_processor(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

js_assistant *js_assistant_start(js_runtime *runtime, const js_methods *methods) {
    if (methods->count < FEWEST_METHODS || !has_spare_processor())
        return NULL;
    js_target *twin = js_target_twin(runtime->target);
    js_assistant *self = twin ? calloc(1, sizeof *self + methods->count * sizeof(task)) : NULL;
    if (!self) {
        js_target_destroy(twin);
        return NULL;
    }
    self->original = runtime->target;
    self->target = twin;
    self->count = methods->count;
    atomic_init(&self->unclaimed, (long)methods->count);
    for (size_t i = 0; i < methods->count; i++)
        self->tasks[i].start = methods->items[i]->code.start;
    self->is_running = pthread_create(&self->thread, NULL, work, self) == 0;
    return self;
}

static void finish(js_assistant *self) {
    if (!self->is_running)
        return;
    atomic_store(&self->unclaimed, 0);
    pthread_join(self->thread, NULL);
    self->is_running = false;
    const char *note;
    for (size_t i = 0; (note = js_target_note_at(self->target, i)); i++)
        js_target_note(self->original, "%s", note);
}

void js_assistant_destroy(js_assistant *assistant) {
    if (!assistant)
        return;
    finish(assistant);
    js_arena_deinit(&assistant->arena);
    js_capturer_release(&assistant->capturer);
    if (assistant->runtime)
        js_runtime_destroy(assistant->runtime);
    js_target_destroy(assistant->target);
    free(assistant);
}

const js_body *js_assistant_body(js_assistant *assistant, size_t index) {
    if (!assistant || claim(assistant))
        return NULL;
    finish(assistant);
    const js_body *body = &assistant->tasks[index].body;
    return body->code.data ? body : NULL;
}
