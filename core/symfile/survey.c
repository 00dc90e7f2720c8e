#include "symfile/survey.h"

#include "unwind/step.h"

typedef struct surveyor {
    js_survey *survey;
    js_unwinder *unwinder;
    js_runtime *runtime;
    js_frame callee; /* the frame before, if `has_callee` */
    bool has_callee, failed;
    const js_known_stack *known; /* or NULL */
    size_t known_count;          /* from the frame where the walk met them */
    js_known_stack ordinary;     /* the frames since the last that was not, innermost first */
} surveyor;

/* A copy of `items` with room for `extra` more. */
static void *copy_items(surveyor *self, const void *items, size_t count, size_t extra, size_t size) {
    void *copy = js_arena_alloc(&self->survey->arena, count + extra, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    self->failed |= !copy;
    return copy;
}

static js_symfile_function *special_function(surveyor *self, const js_frame *frame) {
    js_survey *survey = self->survey;
    for (size_t i = 0; i < survey->special.count; i++)
        if (frame->place - survey->special.items[i].start < survey->special.items[i].size)
            return &survey->special.items[i];
    js_symfile_function function =
        frame->method ? js_symfile_describe(frame->method)
                      : (js_symfile_function){.start = frame->place, .size = 1, .name = "[stub]"};
    if (frame->method)
        js_map_remove(&survey->methods, function.start);
    if ((frame->method && !js_map_put(&survey->special_methods, function.start, frame->method)) ||
        !js_vector_push(&survey->special, function)) {
        self->failed = true;
        return NULL;
    }
    return &survey->special.items[survey->special.count - 1];
}

static void digest(surveyor *self, const js_frame *frame, uint64_t detail) {
    const uint64_t facts[] = {frame->pc, frame->cfa - frame->sp, (uintptr_t)frame->method, detail};
    self->survey->special_digest = js_hash(facts, sizeof facts, self->survey->special_digest) | 1;
}

static void describe_stub(surveyor *self, const js_frame *frame) {
    js_rule_row row = {0};
    js_error ignored;
    bool has_rule = js_frame_rule(self->unwinder, self->runtime, frame, &row.rule, &ignored);
    js_symfile_function *function = has_rule || frame->method ? special_function(self, frame) : NULL;
    const js_rule_row *rows = function && has_rule ? copy_items(self, &row, 1, 0, sizeof row) : NULL;
    if (rows)
        function->rules = (js_rule_table){rows, 1};
    if (function)
        digest(self, frame, 0);
}

static void describe_true_return(surveyor *self, const js_frame *callee, uint64_t address) {
    js_symfile_function *function = special_function(self, callee);
    js_true_return *returns =
        function ? copy_items(self, function->true_returns, function->true_return_count, 1, sizeof *returns)
                 : NULL;
    if (!returns)
        return;
    returns[function->true_return_count++] = (js_true_return){callee->cfa, address};
    function->true_returns = returns;
    digest(self, callee, callee->cfa ^ address);
}

/* A debugger looks a caller up one byte before its pc, so the row at `offset` is made to start there. At
 * offset 0 that makes the whole function start there. */
static uint32_t moved_offset(uint32_t row_offset, uint32_t offset) {
    if (offset == 0)
        return row_offset + (row_offset != 0);
    return row_offset - (row_offset == offset);
}

static void start_rows_early(surveyor *self, js_symfile_function *function, uint32_t offset) {
    js_line_row *lines = copy_items(self, function->lines.rows, function->lines.count, 0, sizeof *lines);
    js_rule_row *rules = copy_items(self, function->rules.rows, function->rules.count, 0, sizeof *rules);
    if (!lines || !rules)
        return;
    for (size_t i = 0; i < function->lines.count; i++)
        lines[i].offset = moved_offset(lines[i].offset, offset);
    for (size_t i = 0; i < function->rules.count; i++)
        rules[i].offset = moved_offset(rules[i].offset, offset);
    function->lines.rows = lines;
    function->rules.rows = rules;
    function->start -= offset == 0;
    function->size += offset == 0;
}

/* The two bytes around `offset` get a rule that does not depend on sp. */
static void fix_cfa(surveyor *self, js_symfile_function *function, uint32_t offset, uint64_t cfa) {
    const js_rule_table *old = &function->rules;
    js_rule_row *rows = old->count ? copy_items(self, NULL, 0, old->count + 2, sizeof *rows) : NULL;
    if (!rows)
        return;
    size_t count = 0, next = 0;
    while (next < old->count && old->rows[next].offset < offset - 1)
        rows[count++] = old->rows[next++];
    rows[count] = (js_rule_row){offset - 1, *js_rule_table_find(old, offset)};
    rows[count++].rule.cfa = js_cfa_from(JS_BASE_FIXED, 0);
    rows[count++] = (js_rule_row){offset + 1, *js_rule_table_find(old, offset + 1)};
    for (; next < old->count; next++)
        if (old->rows[next].offset > offset + 1)
            rows[count++] = old->rows[next];
    function->rules = (js_rule_table){rows, count};
    function->fixed_cfa = cfa;
}

static void describe_fault(surveyor *self, const js_frame *frame) {
    js_symfile_function *function = special_function(self, frame);
    if (!function ||
        (frame->pc == function->start && js_runtime_method_at(self->runtime, frame->pc - 1, NULL)))
        return;
    start_rows_early(self, function, frame->pc - function->start);
    /* A handler that ran on another stack, or was called from below sp, leaves the debugger with the wrong
     * sp. */
    js_frame callee = self->callee, unrepaired;
    js_error ignored;
    js_frame_step(self->unwinder, NULL, &callee, &unrepaired, &ignored);
    bool has_wrong_sp = frame->cfa && callee.cfa != frame->sp;
    if (has_wrong_sp)
        fix_cfa(self, function, frame->pc - function->start, frame->cfa);
    digest(self, frame, has_wrong_sp ? frame->cfa : 1);
}

static void describe_signal_frame(surveyor *self, const js_frame *interrupted) {
    const js_cpu *cpu = js_target_cpu(self->runtime->target);
    js_frame signal = {.place = JS_SIGNAL_FRAME_PC - 1, .cfa = interrupted->sp};
    js_rule_row row = {.rule = {.cfa = js_cfa_from(cpu->sp, 0), .is_signal_frame = true}};
    js_rule_save(&row.rule, js_saved_at_cfa(cpu->pc, 0));
    describe_true_return(self, &signal, interrupted->pc);
    js_symfile_function *function = special_function(self, &signal);
    const js_rule_row *rows = copy_items(self, &row, 1, 0, sizeof row);
    if (function && rows) {
        function->size = 2;
        function->rules = (js_rule_table){rows, 1};
    }
}

static void describe_native_step(surveyor *self, const js_frame *caller) {
    js_true_step step = {self->callee.place, self->callee.sp, caller->registers, caller->interrupted};
    self->failed |= !js_vector_push(&self->survey->native_steps, step);
    digest(self, &self->callee, js_hash(&step.caller, sizeof step.caller, 0));
    if (caller->interrupted)
        describe_signal_frame(self, caller);
}

/* Whether a debugger, which knows nothing of the runtime's repairs, arrives at this frame's pc. */
static bool has_plain_return(surveyor *self, const js_frame *frame) {
    js_frame callee = self->callee, unrepaired;
    js_error ignored;
    return js_frame_step(self->unwinder, NULL, &callee, &unrepaired, &ignored) != JS_STEP_DONE ||
           unrepaired.registers.values[js_target_cpu(self->runtime->target)->pc] == frame->pc;
}

/* Gives whether the walk need go on. */
static bool remember(surveyor *self, const js_frame *frame) {
    bool is_ordinary = frame->kind != JS_FRAME_STUB && frame->kind != JS_FRAME_SIGNAL && !frame->repaired &&
                       !(frame->method && frame->method->code.may_unload);
    if (!is_ordinary)
        self->ordinary.count = 0;
    else if (!(self->known_count = js_known_stack_find(self->known, frame->pc, frame->sp)))
        self->failed |= !js_vector_push(&self->ordinary, (js_known_frame){.pc = frame->pc, .sp = frame->sp});
    return !self->known_count;
}

static bool visit(void *context, const js_frame *frame) {
    surveyor *self = context;
    if (frame->kind == JS_FRAME_STUB && !(frame->method && js_method_rules(frame->method, NULL)))
        describe_stub(self, frame);
    else if (frame->method && !js_map_get(&self->survey->special_methods, frame->method->code.start) &&
             !js_map_put(&self->survey->methods, frame->method->code.start, frame->method))
        self->failed = true;
    if (frame->repaired && self->has_callee && self->callee.method)
        describe_true_return(self, &self->callee, frame->pc);
    bool has_faulted = frame->repaired && frame->interrupted && frame->method;
    if (has_faulted)
        describe_fault(self, frame);
    if (frame->repaired && self->has_callee && !self->callee.method &&
        !(has_faulted && has_plain_return(self, frame)))
        describe_native_step(self, frame);
    self->callee = *frame;
    self->has_callee = true;
    return (!self->known || remember(self, frame)) && !self->failed;
}

bool js_survey_add_thread(js_survey *survey, js_unwinder *unwinder, js_runtime *runtime,
                          const js_thread *thread, js_known_stack *known, js_error *error) {
    surveyor self = {.survey = survey, .unwinder = unwinder, .runtime = runtime, .known = known};
    js_error end;
    bool is_whole = js_unwinder_walk(unwinder, runtime, thread, visit, &self, &end);
    /* Native code without CFI is the debugger's own business. */
    if (!is_whole && self.has_callee && end.status != JS_NOT_FOUND && end.status != JS_UNSUPPORTED)
        js_target_note(runtime->target, "the backtrace of thread %" PRId64 " is incomplete: %s", thread->tid,
                       end.message);
    if (known)
        known->count = self.known_count;
    for (size_t i = self.ordinary.count; is_whole && i--;)
        is_whole =
            js_known_stack_push(known, runtime->target, self.ordinary.items[i].pc, self.ordinary.items[i].sp);
    free(self.ordinary.items);
    return !self.failed || js_fail_memory(error);
}

bool js_survey_add_entry(js_survey *survey, js_runtime *runtime, uint64_t address, js_error *error) {
    surveyor self = {.survey = survey, .runtime = runtime};
    js_frame entry = {.pc = address, .place = address};
    js_rule_row row = {.rule = js_rule_at_entry(js_target_cpu(runtime->target))};
    js_symfile_function *function = special_function(&self, &entry);
    const js_rule_row *rows = copy_items(&self, &row, 1, 0, sizeof row);
    if (function && rows && !function->rules.count)
        function->rules = (js_rule_table){rows, 1};
    digest(&self, &entry, 0);
    return !self.failed || js_fail_memory(error);
}

void js_survey_deinit(js_survey *survey) {
    js_map_deinit(&survey->methods);
    js_map_deinit(&survey->special_methods);
    free(survey->special.items);
    free(survey->native_steps.items);
    js_arena_deinit(&survey->arena);
}
