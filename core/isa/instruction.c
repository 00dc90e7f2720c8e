#include "isa/decoder.h"

#include <ctype.h>
#include <elf.h>

enum { OPERAND_COLUMN = 8 };

static const js_isa_ops *const isas[JS_ISA_COUNT] = {
    [JS_ISA_X86] = &js_isa_x86,
    [JS_ISA_X64] = &js_isa_x64,
    [JS_ISA_THUMB] = &js_isa_thumb,
    [JS_ISA_ARM64] = &js_isa_arm64,
};

static const uint16_t machines[JS_ISA_COUNT] = {
    [JS_ISA_X86] = EM_386, [JS_ISA_X64] = EM_X86_64, [JS_ISA_THUMB] = EM_ARM, [JS_ISA_ARM64] = EM_AARCH64};

const char *js_isa_name(js_isa isa) {
    return isas[isa]->name;
}

js_decoder *js_decoder_create(js_isa isa, js_error *error) {
    js_decoder *decoder = isas[isa]->create(isa, error);
    if (decoder)
        *decoder = (js_decoder){isas[isa], isa};
    return decoder;
}

js_decoder *js_decoder_for_cpu(const js_cpu *cpu, js_error *error) {
    for (js_isa isa = 0; isa < JS_ISA_COUNT; isa++)
        if (machines[isa] == cpu->elf_machine)
            return js_decoder_create(isa, error);
    js_error_set(
        error, JS_UNSUPPORTED,
        "jitscope has no decoder for %s instructions; use `disassemble` in a GDB built for that CPU, "
        "such as gdb-multiarch",
        cpu->name);
    return NULL;
}

void js_decoder_destroy(js_decoder *decoder) {
    if (decoder)
        decoder->ops->destroy(decoder);
}

void js_decoder_release(js_decoder **decoder) {
    js_decoder_destroy(*decoder);
    *decoder = NULL;
}

js_isa js_decoder_isa(const js_decoder *decoder) {
    return decoder->isa;
}

unsigned js_decoder_unit(const js_decoder *decoder) {
    return decoder->ops->unit;
}

bool js_decode(js_decoder *decoder, js_bytes bytes, uint64_t address, js_instruction *instruction) {
    return decoder->ops->decode(decoder, bytes, address, instruction);
}

unsigned js_decode_size(js_decoder *decoder, js_bytes bytes) {
    if (decoder->ops->measure)
        return decoder->ops->measure(decoder, bytes);
    js_instruction instruction;
    return js_decode(decoder, bytes, 0, &instruction) ? instruction.size : 0;
}

const js_operand *js_instruction_target(const js_instruction *instruction) {
    if (instruction->flow == JS_FLOW_CALL || instruction->flow == JS_FLOW_JUMP ||
        instruction->flow == JS_FLOW_BRANCH)
        return instruction->operand_count ? &instruction->operands[instruction->operand_count - 1] : NULL;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].access & JS_OPERAND_WRITTEN)
            return &instruction->operands[i];
    return NULL;
}

const js_operand *js_instruction_source(const js_instruction *instruction) {
    const js_operand *target = js_instruction_target(instruction);
    for (unsigned i = instruction->operand_count; i-- > 0;) {
        const js_operand *operand = &instruction->operands[i];
        if (operand != target && (operand->access & JS_OPERAND_READ))
            return operand;
    }
    return NULL;
}

bool js_instructions_fuse(const js_instruction *first, const js_instruction *second) {
    return first->flow == JS_FLOW_NEXT && second->flow == JS_FLOW_BRANCH &&
           (first->traits & second->traits & JS_IS_FUSING);
}

unsigned js_decoder_register(const js_decoder *decoder, unsigned number) {
    return decoder->ops->dwarf_register(number);
}

bool js_decoder_is_frame_register(const js_decoder *decoder, unsigned number) {
    unsigned general = js_decoder_register(decoder, number);
    return general == decoder->ops->sp || general == decoder->ops->fp;
}

bool js_format(js_decoder *decoder, js_bytes bytes, uint64_t address, js_syntax syntax,
               js_instruction_text *text) {
    memset(text, 0, sizeof *text);
    return decoder->ops->format(decoder, bytes, address, syntax, text);
}

js_span js_number_span(const char *text, js_span operand, const char *marker) {
    const char *found = memmem(text + operand.start, operand.end - operand.start, marker, strlen(marker));
    if (!found)
        return (js_span){0};
    js_span number = {found - text, found - text + strlen(marker)};
    number.end += text[number.end] == '-';
    while (number.end < operand.end && (isalnum((unsigned char)text[number.end]) || text[number.end] == '.'))
        number.end++;
    return number;
}

/* The operand whose text begins first at or after `position`, or -1. */
static int next_operand(const js_instruction_text *text, size_t position) {
    int next = -1;
    for (int i = 0; i < JS_OPERAND_LIMIT; i++) {
        js_span span = text->operands[i];
        if (span.start < span.end && span.start >= position &&
            (next < 0 || span.start < text->operands[next].start))
            next = i;
    }
    return next;
}

void js_instruction_print(const js_instruction_text *text, const char *const names[JS_OPERAND_LIMIT],
                          js_buffer *out, size_t places[JS_OPERAND_LIMIT][2]) {
    if (places)
        memset(places, 0, JS_OPERAND_LIMIT * sizeof *places);
    size_t position = text->mnemonic.end;
    js_buffer_append(out, text->text, position);
    if (text->text[position] && position + 1 < OPERAND_COLUMN)
        js_buffer_append(out, "        ", OPERAND_COLUMN - 1 - position);

    for (int i; (i = next_operand(text, position)) >= 0; position = text->operands[i].end) {
        js_span operand = text->operands[i], number = text->numbers[i];
        js_buffer_append(out, text->text + position, operand.start - position);
        size_t start = out->size;
        if (names && names[i] && number.start < number.end) {
            js_buffer_append(out, text->text + operand.start, number.start - operand.start);
            /* The sign belongs to the number that the name replaces. */
            if (!out->failed && out->size > start && out->data[out->size - 1] == '-') {
                js_buffer_truncate(out, out->size - 1);
                if (out->size > start && isalnum((unsigned char)out->data[out->size - 1]))
                    js_buffer_put(out, "+");
            }
            js_buffer_put(out, names[i]);
            operand.start = number.end;
        }
        js_buffer_append(out, text->text + operand.start, operand.end - operand.start);
        if (places) {
            places[i][0] = start;
            places[i][1] = out->size;
        }
    }
    js_buffer_put(out, text->text + position);
}
