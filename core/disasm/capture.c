#include "disasm/capture.h"

#include "disasm/operands.h"
#include "runtime/gc_table.h"

enum { STUB_LIMIT = 256 /* bytes */ };

struct js_capturer {
    js_namer namer;
    js_flow_walk walk;
    js_resolver resolver;
};

js_capturer *js_capturer_create_native(js_target *target, js_runtime *runtime, js_error *error) {
    js_capturer *capturer = calloc(1, sizeof *capturer);
    if (!capturer) {
        (void)js_fail_memory(error);
        return NULL;
    }
    capturer->walk.target = target;
    capturer->walk.namer = &capturer->namer;
    capturer->resolver = (js_resolver){.namer = &capturer->namer, .walk = &capturer->walk};
    if (js_namer_init(&capturer->namer, target, runtime, error)) {
        capturer->walk.decoder = capturer->namer.decoder;
        return capturer;
    }
    js_capturer_release(&capturer);
    return NULL;
}

js_capturer *js_capturer_create(js_runtime *runtime, js_error *error) {
    return js_capturer_create_native(runtime->target, runtime, error);
}

void js_capturer_release(js_capturer **capturer) {
    if (!*capturer)
        return;
    js_resolver_deinit(&(*capturer)->resolver);
    js_flow_deinit(&(*capturer)->walk);
    js_namer_deinit(&(*capturer)->namer);
    free(*capturer);
    *capturer = NULL;
}

static bool read_bytes(js_target *target, uint64_t address, size_t size, js_arena *arena, js_bytes *bytes,
                       js_error *error) {
    uint8_t *data = js_arena_alloc(arena, size, 1);
    if (!data)
        return js_fail_memory(error);
    if (!js_target_read(target, address, data, size, error))
        return false;
    *bytes = (js_bytes){data, size};
    return true;
}

static bool read_code(js_capturer *capturer, uint64_t start, uint64_t size, js_arena *arena, js_body *body,
                      js_error *error) {
    *body = (js_body){.address = start};
    if (size > JS_CAPTURE_SIZE_LIMIT)
        return js_fail(error, JS_LIMIT, "the code at 0x%" PRIx64 " is larger than %d MB", start,
                       JS_CAPTURE_SIZE_LIMIT >> 20);
    return read_bytes(capturer->walk.target, start, size, arena, &body->code, error) &&
           js_flow_begin(&capturer->walk, body->code, start, error);
}

static bool resolve(js_capturer *capturer, js_method *method, js_arena *arena, js_body *body,
                    js_error *error) {
    js_flow_walk *walk = &capturer->walk;
    walk->keeps_dead_code = method != NULL;
    if (!js_flow_finish(walk, error) || !js_resolve_operands(&capturer->resolver, method, arena, body, error))
        return false;
    body->gap_count = walk->gaps.count;
    body->gaps = js_arena_copy_vector(arena, &walk->gaps);
    return body->gaps || js_fail_memory(error);
}

bool js_capture_range(js_capturer *capturer, uint64_t start, uint64_t size, js_arena *arena, js_body *body,
                      js_error *error) {
    return read_code(capturer, start, size, arena, body, error) &&
           resolve(capturer, NULL, arena, body, error);
}

uint64_t js_measure_stub(js_capturer *capturer, uint64_t start) {
    uint8_t code[STUB_LIMIT];
    size_t size = js_target_read_some(capturer->walk.target, start, code, sizeof code), offset = 0,
           farthest = 0;
    js_instruction instruction;
    while (js_decode(capturer->walk.decoder, (js_bytes){code + offset, size - offset}, start + offset,
                     &instruction)) {
        const js_operand *target = js_instruction_target(&instruction);
        offset += instruction.size;
        if (instruction.flow == JS_FLOW_BRANCH && target && target->is_relative &&
            target->value - start < size)
            farthest = JS_MAX(farthest, target->value - start);
        if (js_instruction_ends_run(&instruction) && offset > farthest)
            break;
    }
    return JS_MAX(offset, 1U);
}

static void add_handlers(js_flow_walk *walk, js_method *method, js_body *body) {
    const js_funclet_table *funclets = js_method_funclets(method, NULL);
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    if (funclets)
        body->funclets = *funclets;
    if (clauses)
        body->clauses = *clauses;
    for (size_t i = 0; i < body->funclets.count; i++)
        js_flow_enter(walk, body->funclets.starts[i]);
    for (size_t i = 0; i < body->clauses.count; i++) {
        const js_clause *clause = &body->clauses.items[i];
        js_flow_enter(walk, clause->handler_start);
        if (clause->kind == JS_FILTER)
            js_flow_enter(walk, clause->filter_start);
    }
}

static void add_gc_info(js_method *method, js_arena *arena, js_body *body) {
    const js_gc_source *source = js_method_gc(method, NULL);
    JS_AUTO_GC_INFO *info = source ? js_method_decode_gc(method, NULL) : NULL;
    if (info && read_bytes(method->runtime->target, source->address, info->size, arena, &body->gc_info, NULL))
        body->gc_format = source->format;
}

bool js_capture_body(js_capturer *capturer, js_method *method, js_arena *arena, js_body *body,
                     js_error *error) {
    bool is_open = method->code.is_stub && method->code.size == 1;
    uint64_t size = is_open ? js_measure_stub(capturer, method->code.start) : method->code.size;
    if (!read_code(capturer, method->code.start, size, arena, body, error))
        return js_fail_within(error, "%s", js_method_identity(method)->name);
    body->identity = *js_method_identity(method);
    add_handlers(&capturer->walk, method, body);
    add_gc_info(method, arena, body);
    const js_line_table *lines = js_method_lines(method, NULL);
    if (lines)
        body->lines = *lines;
    return resolve(capturer, method, arena, body, error);
}
