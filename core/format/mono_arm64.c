#include "format/mono_arm64.h"

#define MOV_SP_FP UINT32_C(0x910003bf)
#define MOV_SP_X17 UINT32_C(0x9100023f)
#define LOAD_FP_LR UINT32_C(0xa9407bfd) /* ldp x29, x30, [sp] */

enum { STEP = JS_ARM64_INSTRUCTION_SIZE };

bool js_mono_arm64_ends_run(uint32_t word) {
    bool is_return = word == 0xd65f03c0;
    return is_return || js_arm64_is_jump(word) || js_arm64_is_register_jump(word) || js_arm64_is_trap(word);
}

/* ldp x29, x30, [sp], #SIZE */
static bool pops_frame(uint32_t word) {
    return (word & 0xffc07fff) == 0xa8c07bfd;
}

/* What add sp, sp, #NUMBER adds; else 0. */
static int32_t added_to_sp(uint32_t word) {
    return (word & 0xffc003ff) == 0x910003ff ? (int32_t)js_arm64_field(word, 10, 12) : 0;
}

static uint32_t word_at(js_bytes code, size_t offset) {
    return offset + STEP <= code.size ? js_le32(code.data + offset) : 0;
}

static bool add_row(js_rule_rows *rows, js_bytes code, size_t offset, const js_rule *rule) {
    return offset >= code.size || js_vector_push(rows, ((js_rule_row){offset, *rule}));
}

/* A large frame is made by setting sp and then storing x29 and x30. The program counts the two as one. */
static bool complete_prolog(js_bytes code, js_rule_rows *rows) {
    if (rows->count < 2 || rows->items[1].offset < 2 * STEP ||
        word_at(code, rows->items[1].offset - 2 * STEP) != MOV_SP_X17)
        return true;
    js_rule_row lowered = {rows->items[1].offset - STEP, {.cfa = rows->items[1].rule.cfa}};
    if (!js_vector_push(rows, lowered))
        return false;
    memmove(rows->items + 2, rows->items + 1, (rows->count - 2) * sizeof lowered);
    rows->items[1] = lowered;
    return true;
}

/* From the instruction that reloads x29 and x30 to the return or the tail call, where `offset` is left. */
static bool add_epilog(js_bytes code, size_t *offset, const js_rule *body, js_rule_rows *rows) {
    js_rule rule = {.cfa = js_cfa_from(JS_ARM64_SP, body->cfa.offset)};
    for (uint32_t word; !js_mono_arm64_ends_run(word = word_at(code, *offset)); *offset += STEP) {
        if (pops_frame(word) || word == MOV_SP_X17)
            rule.cfa.offset = 0;
        else if (added_to_sp(word))
            rule.cfa.offset -= JS_MIN(added_to_sp(word), rule.cfa.offset);
        else if (word != LOAD_FP_LR)
            continue;
        if (!add_row(rows, code, *offset + STEP, &rule))
            return false;
    }
    return add_row(rows, code, *offset + STEP, body);
}

bool js_mono_arm64_complete_rows(js_bytes code, js_rule_rows *rows) {
    if (!complete_prolog(code, rows))
        return false;
    js_rule_row body = rows->items[rows->count - 1];
    for (size_t offset = body.offset; offset < code.size; offset += STEP) {
        uint32_t next = word_at(code, offset + STEP);
        if (word_at(code, offset) != MOV_SP_FP || !(pops_frame(next) || next == LOAD_FP_LR))
            continue;
        offset += STEP;
        if (!add_epilog(code, &offset, &body.rule, rows))
            return false;
    }
    return true;
}
