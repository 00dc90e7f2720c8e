#include "runtime/mono/x64/x64.h"

static uint64_t find_static(js_mono *mono, js_mono_text code, js_mono_recogniser *recognise) {
    js_bytes rest = code.bytes;
    uint64_t address = code.address;
    for (js_instruction instruction; js_decode(mono->decoder, rest, address, &instruction);) {
        for (unsigned i = 0; i < instruction.operand_count; i++) {
            const js_operand *operand = &instruction.operands[i];
            /* Code that is not position-independent gives an address as an immediate. */
            bool is_static = operand->kind == JS_OPERAND_MEMORY ? operand->is_relative
                                                                : operand->kind == JS_OPERAND_IMMEDIATE;
            if (is_static && js_module_at(mono->target, operand->value) == mono->module &&
                recognise(mono, operand->value, operand->size))
                return operand->value;
        }
        address += instruction.size;
        rest = (js_bytes){rest.data + instruction.size, rest.size - instruction.size};
    }
    return 0;
}

/* Relative to the next instruction, or as a number. */
static uint64_t find_use(js_mono_text code, uint64_t address) {
    enum { LEA = 0x8d, MOV_FIRST = 0xb8, MOV_LAST = 0xbf };
    for (size_t at = 2; at + sizeof(int32_t) <= code.bytes.size; at++) {
        const uint8_t *field = code.bytes.data + at;
        int32_t number = (int32_t)js_le32(field);
        if ((code.address + at + sizeof number + number == address && field[-2] == LEA) ||
            ((uint64_t)number == address && field[-1] >= MOV_FIRST && field[-1] <= MOV_LAST))
            return code.address + at;
    }
    return 0;
}

/* It points to a block whose first and third words point back at it, unlike its second. */
static bool is_pthread(const js_mono *mono, uint64_t pointer) {
    return js_mono_word(mono, pointer) == pointer && js_mono_word(mono, pointer + JS_MONO_WORD) != pointer &&
           js_mono_word(mono, pointer + 2 * JS_MONO_WORD) == pointer;
}

static bool begins_plt(uint32_t bytes) {
    enum { JUMP_THROUGH_CELL = 0x25ff };
    return (uint16_t)bytes == JUMP_THROUGH_CELL;
}

/* mov esi, DISTANCE; mov edi, EXCEPTION */
static bool begins_throw(js_bytes code, uint32_t method_size) {
    enum { LOAD_ESI = 0xbe, LOAD_EDI = 0xbf };
    js_cursor cursor = js_cursor_at(code, 0);
    return js_cursor_u8(&cursor) == LOAD_ESI && js_cursor_u32(&cursor) <= method_size &&
           js_cursor_u8(&cursor) == LOAD_EDI && js_cursor_u32(&cursor) <= UINT16_MAX && !cursor.failed;
}

const js_mono_cpu js_mono_x64 = {
    .cpu = &js_cpu_x64,
    .first_family = JS_MONO_4,
    .last_family = JS_MONO_6,
    .arguments = {JS_X64_RDI, JS_X64_RSI, JS_X64_RDX},
    .register_count = JS_COUNT(js_x64_from_encoding),
    .from_encoding = js_x64_from_encoding,
    .context_pc = JS_MONO_X64_CONTEXT_RIP,
    .find_static = find_static,
    .find_use = find_use,
    .is_pthread = is_pthread,
    .begins_plt = begins_plt,
    .begins_throw = begins_throw,
    .find_stub = js_mono_x64_find_stub,
    .read_lazy_stub = js_mono_x64_read_lazy_stub,
    .stub_rows = js_mono_x64_stub_rows,
    .repair = js_mono_x64_repair,
};
