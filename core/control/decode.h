#ifndef JS_CONTROL_DECODE_H
#define JS_CONTROL_DECODE_H

#include "isa/instruction.h"
#include "target/target.h"

static inline bool js_decode_at(js_decoder *decoder, js_target *target, uint64_t address,
                                js_instruction *instruction) {
    uint8_t bytes[JS_INSTRUCTION_LIMIT];
    size_t size = js_target_read_some(target, address, bytes, sizeof bytes);
    return js_decode(decoder, (js_bytes){bytes, size}, address, instruction);
}

#endif
