#include "disasm/flow.h"

#include "disasm/jump_table.h"

enum { TAKEN = JS_MARK_START | JS_MARK_INSIDE | JS_MARK_DATA, DATA_ALIGNMENT = 16 };

void js_flow_deinit(js_flow_walk *walk) {
    free(walk->instructions.items);
    free(walk->gaps.items);
    free(walk->tables.items);
    free(walk->table_targets.items);
    free(walk->marks.items);
    free(walk->pending.items);
}

bool js_flow_begin(js_flow_walk *walk, js_bytes code, uint64_t start, js_error *error) {
    if (!js_vector_reserve(&walk->marks, code.size + 1))
        return js_fail_memory(error);
    memset(walk->marks.items, 0, code.size + 1);
    walk->code = code;
    walk->start = start;
    walk->instructions.count = walk->gaps.count = walk->tables.count = walk->table_targets.count = 0;
    walk->pending.count = walk->cursor = 0;
    walk->has_open_jump = walk->failed = false;
    walk->is_in_order = true;
    js_flow_enter(walk, 0);
    return true;
}

void js_flow_enter(js_flow_walk *walk, uint64_t offset) {
    if (offset >= walk->code.size || (walk->marks.items[offset] & JS_MARK_ENTRY))
        return;
    walk->marks.items[offset] |= JS_MARK_ENTRY;
    if (offset < walk->cursor && !(walk->marks.items[offset] & TAKEN))
        walk->failed |= !js_vector_push(&walk->pending, (uint32_t)offset);
}

void js_flow_mark_data(js_flow_walk *walk, uint64_t address, uint64_t size) {
    for (uint64_t i = 0; i < size && js_flow_contains(walk, address + i); i++) {
        uint8_t *mark = &walk->marks.items[address + i - walk->start];
        walk->is_in_order &= !(*mark & (JS_MARK_START | JS_MARK_INSIDE));
        *mark |= JS_MARK_DATA;
    }
}

/* No compiler begins an instruction with two zeros, but they pad the space after a call that never returns.
 */
static bool is_filler(const js_flow_walk *walk, uint32_t offset) {
    const uint8_t *at = walk->code.data + offset;
    if (at[0])
        return false;
    if (offset + 1 == walk->code.size || (walk->marks.items[offset + 1] & JS_MARK_DATA))
        return true;
    if (js_decoder_isa(walk->decoder) == JS_ISA_ARM64)
        return walk->code.size - offset < 4 || !js_le32(at);
    return !at[1];
}

/* Whether these may be just the bytes that align a constant. Mono leaves whatever was there before in them.
 */
static bool is_hole(const js_flow_walk *walk, uint32_t offset) {
    uint32_t end = offset;
    while (end < walk->code.size && end - offset < DATA_ALIGNMENT - 1 && !walk->marks.items[end])
        end++;
    return walk->marks.items[end] & JS_MARK_DATA;
}

static bool throws(const js_flow_walk *walk, const js_instruction *call) {
    const js_operand *target = js_instruction_target(call);
    if (!walk->namer || !target || !target->is_relative)
        return false;
    js_referent callee = js_namer_name(
        walk->namer, target->kind == JS_OPERAND_TARGET ? JS_USE_CALL : JS_USE_CALL_CELL, target->value);
    return (callee.kind == JS_REFERENT_HELPER || callee.kind == JS_REFERENT_NATIVE) &&
           strcasestr(callee.name, "throw");
}

/* Decodes the instruction at `offset` if none of its bytes has another use. */
static bool decode_free(const js_flow_walk *walk, uint32_t offset, js_instruction *instruction) {
    const uint8_t *marks = walk->marks.items + offset;
    if (offset >= walk->code.size || (*marks & TAKEN) || is_filler(walk, offset) ||
        !js_flow_decode(walk, offset, instruction))
        return false;
    uint8_t uses = 0;
    for (unsigned i = 1; i < instruction->size; i++)
        uses |= marks[i];
    return !(uses & TAKEN);
}

static void note_operands(js_flow_walk *walk, const js_instruction *instruction) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const js_operand *operand = &instruction->operands[i];
        if (!operand->is_relative || (instruction->traits & JS_IS_ADDRESS_OF))
            continue;
        if (operand->kind == JS_OPERAND_TARGET)
            js_flow_enter(walk, operand->value - walk->start);
        else
            js_flow_mark_data(walk, operand->value, operand->size);
    }
    const js_operand *target = instruction->flow == JS_FLOW_JUMP ? js_instruction_target(instruction) : NULL;
    if (target && !target->is_relative && !js_find_jump_table(walk, instruction))
        walk->has_open_jump = true;
}

/* Where the next instruction goes, or NULL when memory runs out. */
static js_instruction *next_slot(js_flow_walk *walk) {
    walk->failed |= !js_vector_reserve(&walk->instructions, walk->instructions.count + 1);
    return walk->failed ? NULL : &walk->instructions.items[walk->instructions.count];
}

static void follow(js_flow_walk *walk, uint32_t offset) {
    js_instruction *instruction;
    for (; (instruction = next_slot(walk)) && decode_free(walk, offset, instruction);
         offset += instruction->size) {
        walk->is_in_order &= !walk->instructions.count++ || instruction[-1].address < instruction->address;
        uint8_t *marks = walk->marks.items + offset;
        *marks |= JS_MARK_START;
        for (unsigned i = 1; i < instruction->size; i++)
            marks[i] |= JS_MARK_INSIDE;
        note_operands(walk, instruction);
        if (js_instruction_ends_run(instruction) ||
            (instruction->flow == JS_FLOW_CALL && is_hole(walk, offset + instruction->size) &&
             throws(walk, instruction)))
            return;
    }
}

/* Lowest first, so that the constants at the end are known before anything runs into them. */
static void follow_pending(js_flow_walk *walk) {
    while (walk->pending.count)
        follow(walk, walk->pending.items[--walk->pending.count]);
}

static void follow_entries(js_flow_walk *walk) {
    for (uint32_t offset = 0; offset < walk->code.size; offset++) {
        if (walk->marks.items[offset] != JS_MARK_ENTRY)
            continue;
        walk->cursor = offset;
        follow(walk, offset);
        follow_pending(walk);
    }
    walk->cursor = walk->code.size;
}

/* Whether bytes that nothing was seen to reach read as code: alignment, a landing pad, a case of a switch
 * that was not understood. */
static bool looks_like_code(const js_flow_walk *walk, uint32_t offset) {
    js_instruction instruction;
    bool only_nops = true, after_call = false, any = false;
    for (; decode_free(walk, offset, &instruction); offset += instruction.size) {
        if (js_instruction_ends_run(&instruction))
            return true;
        only_nops &= !!(instruction.traits & JS_IS_NOP);
        after_call = instruction.flow == JS_FLOW_CALL;
        any = true;
    }
    bool meets_code = walk->marks.items[offset] & JS_MARK_START;
    bool ends_cleanly =
        offset == walk->code.size || (walk->marks.items[offset] & TAKEN) || is_filler(walk, offset);
    if (only_nops || after_call)
        return any && ends_cleanly;
    return meets_code && (walk->keeps_dead_code || walk->has_open_jump);
}

static void follow_unreached(js_flow_walk *walk) {
    const uint8_t *marks = walk->marks.items;
    for (uint32_t offset = 0; offset < walk->code.size && !walk->failed;) {
        if (marks[offset] & TAKEN) {
            offset++;
        } else if (!is_hole(walk, offset) && looks_like_code(walk, offset)) {
            follow(walk, offset);
            follow_pending(walk);
        } else {
            while (offset < walk->code.size && !(marks[offset] & TAKEN))
                offset++;
        }
    }
}

static void add_gap(js_flow_walk *walk, uint32_t offset, uint32_t size, js_gap_kind kind) {
    size_t last = walk->gaps.count - 1;
    js_gap *gaps = walk->gaps.items;
    if (walk->gaps.count && gaps[last].kind == kind && gaps[last].offset + gaps[last].size == offset)
        gaps[last].size += size;
    else
        walk->failed |= !js_vector_push(&walk->gaps, (js_gap){offset, size, kind});
}

/* Adds the gap that begins at `offset`, and gives its size. */
static uint32_t collect_gap(js_flow_walk *walk, uint32_t offset) {
    const uint8_t *marks = walk->marks.items;
    if (marks[offset] & JS_MARK_DATA) {
        add_gap(walk, offset, 1, JS_GAP_DATA);
        return 1;
    }
    uint32_t end = offset;
    bool is_padding = true;
    do {
        is_padding &= !walk->code.data[end] && !(marks[end] & JS_MARK_ENTRY);
    } while (++end < walk->code.size && !(marks[end] & (JS_MARK_START | JS_MARK_DATA)));
    add_gap(walk, offset, end - offset,
            is_padding || is_hole(walk, offset) ? JS_GAP_PADDING : JS_GAP_UNKNOWN);
    return end - offset;
}

/* Data that was found late wins over what had been decoded there. */
static void collect(js_flow_walk *walk) {
    const uint8_t *marks = walk->marks.items;
    js_instruction *instruction;
    walk->instructions.count = 0;
    for (uint32_t offset = 0; offset < walk->code.size && (instruction = next_slot(walk));) {
        if ((marks[offset] & (JS_MARK_START | JS_MARK_DATA)) == JS_MARK_START &&
            (walk->is_in_order || js_flow_decode(walk, offset, instruction)) &&
            !(marks[offset + instruction->size - 1] & JS_MARK_DATA)) {
            walk->instructions.count++;
            offset += instruction->size;
        } else {
            offset += collect_gap(walk, offset);
        }
    }
}

bool js_flow_finish(js_flow_walk *walk, js_error *error) {
    follow_entries(walk);
    follow_unreached(walk);
    js_separate_jump_tables(walk);
    collect(walk);
    return !walk->failed || js_fail_memory(error);
}
