#include "diff/near.h"

#include "diff/sequence.h"

enum { ARM64_WORD = 4, ARM64_PAGE = 4096, ARM64_ADRP_BIT = 31 };

/* Comparators were written for LLVM's decoder, which gives a relative operand as it is encoded. */
static uint64_t encoded_value(js_isa isa, const js_block *block, const js_instruction *instruction,
                              const js_operand *operand) {
    if (!operand->is_relative)
        return operand->value;
    uint64_t distance = operand->value - block->address;
    if (isa == JS_ISA_ARM64) {
        if (!(instruction->traits & JS_IS_ADDRESS_OF))
            return (int64_t)distance / ARM64_WORD;
        bool counts_pages = js_le32(block->bytes.data) >> ARM64_ADRP_BIT;
        return counts_pages ? (int64_t)(distance + block->address % ARM64_PAGE) / ARM64_PAGE
                            : (int64_t)distance;
    }
    if (isa != JS_ISA_THUMB)
        return (int32_t)(distance - instruction->size);
    bool aligns_pc = operand->kind == JS_OPERAND_MEMORY || (instruction->traits & JS_IS_ADDRESS_OF);
    return (int32_t)(distance - JS_THUMB_PC_AHEAD + (aligns_pc ? block->address % JS_THUMB_PC_AHEAD : 0));
}

static bool accepts(const js_near_differ *differ, size_t offset, size_t size, uint64_t left, uint64_t right) {
    return left == right ||
           (differ->comparator && differ->comparator(differ->user_data, offset, size, left, right));
}

static js_near_result compare_decoded(const js_near_differ *differ, const js_block *left,
                                      const js_block *right, size_t offset) {
    js_instruction a, b;
    if (!js_decode(differ->decoder, left->bytes, left->address, &a))
        return JS_NEAR_LEFT_UNDECODABLE;
    if (!js_decode(differ->decoder, right->bytes, right->address, &b))
        return JS_NEAR_RIGHT_UNDECODABLE;
    if (a.size != b.size)
        return JS_NEAR_INSTRUCTION_SIZE;
    if (a.opcode != b.opcode || a.modifiers != b.modifiers)
        return JS_NEAR_OPCODE;
    if (a.operand_count != b.operand_count)
        return JS_NEAR_OPERAND_COUNT;
    js_isa isa = js_decoder_isa(differ->decoder);
    for (const js_operand *x = a.operands, *y = b.operands; x < a.operands + a.operand_count; x++, y++) {
        if (js_operand_form(x) != js_operand_form(y) || x->is_relative != y->is_relative)
            return JS_NEAR_OPERAND_KIND;
        if (x->base != y->base || x->index != y->index)
            return JS_NEAR_REGISTER;
        if (x->kind == JS_OPERAND_FLOAT || x->kind == JS_OPERAND_OTHER) {
            if (x->value != y->value)
                return x->kind == JS_OPERAND_FLOAT ? JS_NEAR_FLOAT : JS_NEAR_REGISTER;
        } else if (!accepts(differ, offset, a.size, encoded_value(isa, left, &a, x),
                            encoded_value(isa, right, &b, y))) {
            return JS_NEAR_VALUE;
        }
    }
    return JS_NEAR_EQUAL;
}

static bool skip_instructions(js_decoder *decoder, js_block *block, uint64_t count) {
    for (; count; count--) {
        unsigned size = js_decode_size(decoder, block->bytes);
        if (!size)
            return false;
        js_block_advance(block, size);
    }
    return true;
}

/* False if the munger does not know the instructions here. */
static bool munge(const js_near_differ *differ, js_block *left, js_block *right, size_t offset, size_t size,
                  js_near_result *result) {
    uint64_t a = 0, b = 0;
    uint32_t skip_left = 0, skip_right = 0;
    if (js_decode_size(differ->decoder, right->bytes) != size ||
        !differ->munger(differ->user_data, offset, size, &a, &b, &skip_left, &skip_right))
        return false;
    if (!accepts(differ, offset, size, a, b))
        *result = JS_NEAR_MUNGED_VALUE;
    else if (!skip_instructions(differ->decoder, left, (uint64_t)skip_left + 1))
        *result = JS_NEAR_LEFT_UNDECODABLE;
    else if (!skip_instructions(differ->decoder, right, (uint64_t)skip_right + 1))
        *result = JS_NEAR_RIGHT_UNDECODABLE;
    return true;
}

js_near_result js_near_diff(const js_near_differ *differ, js_block *left, js_block *right) {
    if (left->bytes.size != right->bytes.size)
        return JS_NEAR_BLOCK_SIZE;
    const uint8_t *start = left->bytes.data;
    js_near_result result = JS_NEAR_EQUAL;
    while (result == JS_NEAR_EQUAL && left->bytes.size && right->bytes.size) {
        size_t offset = left->bytes.data - start, size = js_decode_size(differ->decoder, left->bytes);
        if (!size)
            return JS_NEAR_LEFT_UNDECODABLE;
        if (differ->munger && munge(differ, left, right, offset, size, &result))
            continue;
        /* Most instructions are identical, and those need only one length. */
        if (size > right->bytes.size || memcmp(left->bytes.data, right->bytes.data, size) != 0)
            result = compare_decoded(differ, left, right, offset);
        if (result == JS_NEAR_EQUAL) {
            js_block_advance(left, size);
            js_block_advance(right, size);
        }
    }
    /* A munger that skips unequally can leave instructions on one side, which nothing has been compared with.
     */
    return result == JS_NEAR_EQUAL && left->bytes.size != right->bytes.size ? JS_NEAR_BLOCK_SIZE : result;
}
