/* Zydis's text for x86 instructions, brought into line with what assemblers and debuggers write. */
#include "isa/x86.h"

enum { TEXT_COUNT = 1 << 13 /* that are kept, by their hashes */ };

/* The text of an instruction that reads the same at any address. */
typedef struct js_x86_known_text {
    uint8_t size, syntax, bytes[JS_INSTRUCTION_LIMIT];
    js_instruction_text text;
} known_text;

/* Notes where each operand begins. Zydis 4.0 stops after a hook for an operand's end, so there is none. */
static ZyanStatus begin_operand(const ZydisFormatter *formatter, ZydisFormatterBuffer *buffer,
                                ZydisFormatterContext *context) {
    (void)formatter, (void)buffer;
    js_instruction_text *text = context->user_data;
    unsigned index = 0;
    for (unsigned i = 0; i < context->operand->id; i++)
        index += !js_x86_is_mask(&context->operands[i]);
    text->operands[index].start = strlen(text->text);
    return ZYAN_STATUS_SUCCESS;
}

/* Replaces `removed` characters, and moves the operands that begin after them. */
static void splice(js_instruction_text *text, size_t position, size_t removed, const char *inserted) {
    char *at = text->text + position;
    size_t length = strlen(inserted);
    memmove(at + length, at + removed, strlen(at + removed) + 1);
    for (size_t i = 0; i < length; i++)
        at[i] = inserted[i];
    for (unsigned i = 0; i < JS_OPERAND_LIMIT; i++)
        if (text->operands[i].start > position)
            text->operands[i].start += length - removed;
}

/* Spells conditions as compilers and debuggers do: jg rather than jnle. */
static void respell_condition(const js_x86_decoded *raw, js_instruction_text *text) {
    static const char *const spellings[][2] = {{"z", "e"},   {"nz", "ne"}, {"nl", "ge"},
                                               {"nle", "g"}, {"nb", "ae"}, {"nbe", "a"}};
    ZydisInstructionCategory category = raw->instruction.meta.category;
    const char *stem = category == ZYDIS_CATEGORY_COND_BR ? "j"
                       : category == ZYDIS_CATEGORY_SETCC ? "set"
                       : category == ZYDIS_CATEGORY_CMOV  ? "cmov"
                                                          : NULL;
    const char *name = ZydisMnemonicGetString(raw->instruction.mnemonic);
    const char *written = stem ? strstr(text->text, name) : NULL;
    for (size_t i = 0; written && i < JS_COUNT(spellings); i++)
        if (!strcmp(name + strlen(stem), spellings[i][0]))
            splice(text, written - text->text + strlen(stem), strlen(spellings[i][0]), spellings[i][1]);
}

/* Zydis 4.0 leaves out the star that AT&T syntax puts before an indirect target. */
static void add_star(const js_x86_decoded *raw, js_instruction_text *text) {
    ZydisMnemonic mnemonic = raw->instruction.mnemonic;
    ZydisOperandType type = raw->operands[0].type;
    if ((mnemonic == ZYDIS_MNEMONIC_CALL || mnemonic == ZYDIS_MNEMONIC_JMP) &&
        text->text[text->operands[0].start] != '*' &&
        (type == ZYDIS_OPERAND_TYPE_REGISTER || type == ZYDIS_OPERAND_TYPE_MEMORY))
        splice(text, text->operands[0].start, 0, "*");
}

/* Zydis appends a size to every AT&T mnemonic with a memory operand, even where a vector register gives it.
 */
static void drop_size_suffix(const js_x86_decoded *raw, js_instruction_text *text) {
    const char *name = ZydisMnemonicGetString(raw->instruction.mnemonic);
    size_t length = strlen(name);
    bool has_vector = false;
    for (unsigned i = 0; i < raw->instruction.operand_count_visible; i++)
        has_vector |= raw->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                      raw->operands[i].reg.value >= ZYDIS_REGISTER_XMM0 &&
                      raw->operands[i].reg.value <= ZYDIS_REGISTER_ZMM31;
    if (has_vector && !strstr(name, "cvt") && !strncmp(text->text, name, length))
        splice(text, length, strcspn(text->text + length, " "), "");
}

static void finish_spans(js_instruction_text *text) {
    const size_t length = strlen(text->text), separator = strlen(", ");
    text->mnemonic.end = length;
    for (unsigned i = 0; i < JS_OPERAND_LIMIT; i++) {
        js_span *operand = &text->operands[i];
        if (!operand->start)
            continue;
        operand->end = length;
        for (unsigned other = 0; other < JS_OPERAND_LIMIT; other++)
            if (text->operands[other].start > operand->start && text->operands[other].start <= operand->end)
                operand->end = text->operands[other].start - separator;
        text->numbers[i] = js_number_span(text->text, *operand, "0x");
        if (operand->start <= text->mnemonic.end)
            text->mnemonic.end = operand->start - 1;
    }
}

static bool make_text(js_x86_decoder *decoder, js_bytes bytes, uint64_t address, js_syntax syntax,
                      js_instruction_text *text, bool *is_relative) {
    const size_t room = sizeof text->text - strlen("e*"); /* what the corrections can add */
    js_x86_decoded raw;
    if (!js_x86_run_zydis(decoder, bytes, &raw))
        return false;
    /* A small negative number is a quantity, and a large one is a pattern of bits. */
    ZydisFormatter *formatter = &decoder->formatters[syntax];
    formatter->imm_signedness =
        raw.instruction.raw.imm[0].value.s >= INT16_MIN ? ZYDIS_SIGNEDNESS_AUTO : ZYDIS_SIGNEDNESS_UNSIGNED;
    if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(formatter, &raw.instruction, raw.operands,
                                                      raw.instruction.operand_count_visible, text->text, room,
                                                      address, text)))
        return false;
    respell_condition(&raw, text);
    if (syntax == JS_SYNTAX_ATT) {
        add_star(&raw, text);
        drop_size_suffix(&raw, text);
    }
    finish_spans(text);
    *is_relative = raw.instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
    return true;
}

bool js_x86_format(js_decoder *base, js_bytes bytes, uint64_t address, js_syntax syntax,
                   js_instruction_text *text) {
    js_x86_decoder *decoder = (js_x86_decoder *)base;
    if (!(bytes.size = js_decode_size(base, bytes)))
        return false;
    if (!decoder->texts)
        decoder->texts = calloc(TEXT_COUNT, sizeof *decoder->texts);
    known_text *known =
        decoder->texts ? &decoder->texts[js_hash(bytes.data, bytes.size, 0) % TEXT_COUNT] : NULL;
    if (known && known->size == bytes.size && known->syntax == syntax &&
        !memcmp(known->bytes, bytes.data, bytes.size)) {
        *text = known->text;
        return true;
    }
    bool is_relative;
    if (!make_text(decoder, bytes, address, syntax, text, &is_relative))
        return false;
    if (known && !is_relative) {
        *known = (known_text){.size = bytes.size, .syntax = syntax, .text = *text};
        memcpy(known->bytes, bytes.data, bytes.size);
    }
    return true;
}

static void init_formatter(ZydisFormatter *formatter, ZydisFormatterStyle style) {
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},

    };
    ZydisFormatterInit(formatter, style);
    for (size_t i = 0; i < JS_COUNT(settings); i++)
        ZydisFormatterSetProperty(formatter, settings[i].property, settings[i].value);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE,
                              style == ZYDIS_FORMATTER_STYLE_INTEL);
    formatter->func_pre_operand = begin_operand;
}

void js_x86_init_formatters(js_x86_decoder *decoder) {
    init_formatter(&decoder->formatters[JS_SYNTAX_INTEL], ZYDIS_FORMATTER_STYLE_INTEL);
    init_formatter(&decoder->formatters[JS_SYNTAX_ATT], ZYDIS_FORMATTER_STYLE_ATT);
}
