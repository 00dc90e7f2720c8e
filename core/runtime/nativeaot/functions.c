/* Methods, from the table by which exceptions unwind them. A method is one entry there and its funclets are
 * the next few. Each entry has CFI for its prolog alone. */
#include "format/windows_unwind.h"
#include "runtime/nativeaot/nativeaot.h"
#include "target/cfi_rule.h"

enum { FIRST_FUNCTION, FUNCTION_COUNT }; /* in js_code's `private` */
enum { PROLOG_ROW_LIMIT = 256, CODE_LIMIT = 64 << 20 };

static bool read_data(const js_aot *aot, uint64_t address, js_aot_function *data, js_error *error) {
    return js_aot_read_function((js_aot_blob){address, js_module_bytes(&aot->image, address)}, data, error);
}

static bool read_funclet(const js_aot *aot, size_t index, js_function_entry *function) {
    js_aot_function data;
    return js_module_function(&aot->image, index, function) && function->own_data &&
           read_data(aot, function->own_data, &data, NULL) && data.is_funclet;
}

static bool describe(js_aot *aot, const js_function_entry *body, js_code *code, js_error *error) {
    uint64_t end = body->start + body->size;
    size_t count = 1;
    for (js_function_entry funclet; read_funclet(aot, body->index + count, &funclet) && funclet.start >= end;
         count++)
        end = funclet.start + funclet.size;
    if (!body->size ||
        end - body->start > JS_MIN(js_module_bytes(&aot->image, body->start).size, (size_t)CODE_LIMIT))
        return js_fail(error, JS_CORRUPT, "the method at 0x%" PRIx64 " has an impossible size", body->start);
    *code = (js_code){.start = body->start,
                      .size = end - body->start,
                      .is_described = js_aot_has_symbols(aot),
                      .handle = body->own_data,
                      .private = {[FIRST_FUNCTION] = body->index, [FUNCTION_COUNT] = count}};
    return true;
}

bool js_aot_find(js_runtime *runtime, uint64_t address, js_code *code, js_error *error) {
    js_aot *aot = js_aot_of(runtime);
    js_function_entry function;
    if (address >= aot->module->end || !js_module_function_before(&aot->image, address, &function))
        return js_fail(error, JS_NOT_FOUND, "not in the program");
    size_t index = function.index;
    while (read_funclet(aot, index, &function) && index)
        index--;
    if (!js_module_function(&aot->image, index, &function) || !function.own_data)
        return js_fail(error, JS_NOT_FOUND, "native code");
    return describe(aot, &function, code, error) &&
           (address - code->start < code->size || js_fail(error, JS_NOT_FOUND, "between methods"));
}

bool js_aot_list(js_runtime *runtime, bool precompiled, js_code_visitor *visit, void *context,
                 js_error *error) {
    (void)precompiled; /* there is no other code */
    js_aot *aot = js_aot_of(runtime);
    for (size_t index = 0; index < aot->image.function_count; index++) {
        js_function_entry function;
        js_code code;
        js_error failure;
        if (!js_module_function(&aot->image, index, &function) || !function.own_data)
            continue;
        if (!describe(aot, &function, &code, &failure)) {
            js_aot_note(aot,
                        &(js_error){JS_CORRUPT, "some methods are left out, as their sizes are impossible"});
            continue;
        }
        index += code.private[FUNCTION_COUNT] - 1;
        bool is_wanted = !runtime->sought || js_aot_may_match(aot, code.start, runtime->sought);
        if (is_wanted && !visit(context, &code, error))
            return false;
    }
    return true;
}

/* The main body is part 0. */
static js_function_entry part_of(const js_method *method, size_t part) {
    js_function_entry function = {0};
    js_module_function(&js_aot_of(method->runtime)->image, method->code.private[FIRST_FUNCTION] + part,
                       &function);
    return function;
}

static bool add_prolog(js_aot *aot, const js_function_entry *function, uint32_t offset, js_rule_rows *rows,
                       js_error *error) {
    Dwarf_Addr bias = 0, address = function->start;
    Dwarf_CFI *cfi = dwfl_module_eh_cfi(js_module_dwfl(aot->target, aot->module, NULL), &bias);
    for (unsigned count = 0; !count || address < function->start + function->size; count++) {
        JS_AUTO_FREE Dwarf_Frame *frame = NULL;
        js_rule_row row = {.offset = offset + (address - function->start)};
        Dwarf_Addr next;
        if (count == PROLOG_ROW_LIMIT || !cfi || dwarf_cfi_addrframe(cfi, address - bias, &frame) != 0 ||
            !js_rule_from_cfi(frame, js_target_cpu(aot->target), address, &row.rule) ||
            dwarf_frame_info(frame, NULL, &next, NULL) < 0 || next + bias <= address)
            return js_fail(error, JS_CORRUPT, "the unwind information at 0x%" PRIx64 " is corrupt", address);
        if (!js_vector_push(rows, row))
            return js_fail_memory(error);
        address = next + bias;
    }
    return true;
}

bool js_aot_decode_rules(js_method *method, js_error *error) {
    js_aot *aot = js_aot_of(method->runtime);
    JS_AUTO_FREE js_rule_rows rows = {0};
    for (size_t part = 0; part < method->code.private[FUNCTION_COUNT]; part++) {
        js_function_entry function = part_of(method, part);
        uint32_t offset = function.start - method->code.start;
        if (!add_prolog(aot, &function, offset, &rows, error))
            return false;
        js_rule_row body = rows.items[rows.count - 1];
        js_bytes code = {js_module_bytes(&aot->image, method->code.start).data + offset, function.size};
        if (js_target_cpu(aot->target) == &js_cpu_x64 &&
            !js_add_x64_epilogs(code, body.offset - offset, offset, &body.rule, &rows, error))
            return false;
    }
    method->rules = (js_rule_table){js_arena_copy_vector(&method->arena, &rows), rows.count};
    return method->rules.rows || js_fail_memory(error);
}

bool js_aot_decode_funclets(js_method *method, js_error *error) {
    size_t count = method->code.private[FUNCTION_COUNT] - 1;
    uint32_t *starts = js_arena_alloc(&method->arena, count, sizeof *starts);
    for (size_t i = 0; starts && i < count; i++)
        starts[i] = part_of(method, i + 1).start - method->code.start;
    method->funclets = (js_funclet_table){starts, count};
    return starts || js_fail_memory(error);
}

static uint32_t end_of_funclet(const js_aot *aot, const js_method *method, uint32_t start) {
    js_function_entry funclet;
    uint64_t address = method->code.start + start;
    return js_module_function_at(&aot->image, address, &funclet) && funclet.start == address
               ? JS_MIN(start + funclet.size, method->code.size)
               : 0;
}

bool js_aot_decode_clauses(js_method *method, js_error *error) {
    /* A `fault` is stored as a `finally`. */
    static const js_clause_kind kinds[] = {
        [JS_AOT_CATCH] = JS_CATCH, [JS_AOT_FINALLY] = JS_FINALLY, [JS_AOT_FILTER] = JS_FILTER};
    const js_aot *aot = js_aot_of(method->runtime);
    js_aot_function data;
    JS_AUTO_FREE js_aot_clauses stored = {0};
    if (!read_data(aot, method->code.handle, &data, error) ||
        (data.clauses &&
         !js_aot_read_clauses(js_module_bytes(&aot->image, data.clauses), method->code.size, &stored, error)))
        return false;
    js_clause *clauses = js_arena_alloc(&method->arena, stored.count, sizeof *clauses);
    for (size_t i = 0; clauses && i < stored.count; i++) {
        js_aot_clause clause = stored.items[i];
        clauses[i] = (js_clause){kinds[clause.kind],
                                 clause.try_start,
                                 clause.try_end,
                                 clause.handler_start,
                                 end_of_funclet(aot, method, clause.handler_start),
                                 clause.filter_start};
    }
    method->clauses = (js_clause_table){clauses, stored.count};
    return clauses || js_fail_memory(error);
}

bool js_aot_decode_gc(js_method *method, js_error *error) {
    const js_aot *aot = js_aot_of(method->runtime);
    js_aot_function data;
    if (!read_data(aot, method->code.handle, &data, error))
        return false;
    js_gc_arch arch = js_target_cpu(aot->target) == &js_cpu_x64 ? JS_GC_X64 : JS_GC_ARM64;
    method->gc = (js_gc_source){data.gc_info, aot->version->gc_format, arch};
    return true;
}
