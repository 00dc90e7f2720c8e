/* The header of a method's GC info. */
#include "format/gc_encoding.h"

enum {
    FLAG_VARARG = 0x1,
    FLAG_GS_COOKIE = 0x4,
    FLAG_PSP_SYM = 0x8,
    FLAG_CONTEXT_KIND = 0x30,
    FLAG_CONTEXT_SHIFT = 4,
    FLAG_FRAME_REGISTER = 0x40,
    FLAG_LEAF_OR_TAIL_CALLS = 0x80,
    FLAG_EDIT_AND_CONTINUE = 0x100,
    FLAG_REVERSE_PINVOKE = 0x200,
    FLAG_BITS = 10,
    SLIM_RETURN_KIND_BITS = 2,
};

static uint32_t read_scaled(js_gc_reader *reader, unsigned base, unsigned unit) {
    uint64_t value = (uint64_t)js_gc_read_unsigned(reader, base) << unit;
    if (value <= INT32_MAX)
        return value;
    js_gc_reject(reader, "a size is too large");
    return 0;
}

void js_gc_read_header_start(js_gc_reader *reader, js_gc_info *info) {
    const js_gc_encoding *encoding = &js_gc_encodings[info->arch];
    js_gc_header *header = &info->header;
    header->is_fat = js_gc_read(reader, 1);
    if (header->is_fat) {
        header->flags = js_gc_read(reader, FLAG_BITS);
        header->has_frame_register = header->flags & FLAG_FRAME_REGISTER;
    } else {
        header->has_frame_register = js_gc_read(reader, 1);
    }
    header->has_return_kind = info->format < 4;
    if (header->has_return_kind)
        header->return_kind =
            js_gc_read(reader, header->is_fat ? encoding->fat_return_kind_bits : SLIM_RETURN_KIND_BITS);
    header->code_length = read_scaled(reader, encoding->bases.code_length, encoding->code_unit);
    if (!header->code_length)
        js_gc_reject(reader, "the code length is zero");
}

static void read_prolog_and_epilog(js_gc_reader *reader, js_gc_header *header, unsigned unit) {
    header->prolog_size = read_scaled(reader, JS_GC_BASE_PROLOG, unit) + (1U << unit);
    uint32_t epilog_size = header->has_gs_cookie ? read_scaled(reader, JS_GC_BASE_EPILOG, unit) : 0;
    if ((uint64_t)header->prolog_size + epilog_size > header->code_length)
        js_gc_reject(reader, "the prolog and epilog are longer than the code");
    if (header->has_gs_cookie) {
        header->gs_cookie_start = header->prolog_size;
        header->gs_cookie_end = header->code_length - epilog_size;
    }
}

static uint8_t read_frame_register(js_gc_reader *reader, const js_gc_encoding *encoding) {
    uint32_t code = js_gc_read_unsigned(reader, encoding->bases.frame_register);
    if (code < encoding->frame_register_codes)
        return encoding->frame_registers[code];
    js_gc_reject(reader, "the frame register does not exist");
    return 0;
}

static void read_fat_fields(js_gc_reader *reader, js_gc_decoded *decoded, const js_gc_encoding *encoding) {
    js_gc_header *header = &decoded->info.header;
    header->is_vararg = header->flags & FLAG_VARARG;
    header->has_gs_cookie = header->flags & FLAG_GS_COOKIE;
    header->has_psp_sym = (header->flags & FLAG_PSP_SYM) && decoded->info.format < 4;
    header->context_kind = (header->flags & FLAG_CONTEXT_KIND) >> FLAG_CONTEXT_SHIFT;
    header->has_edit_and_continue = header->flags & FLAG_EDIT_AND_CONTINUE;
    header->has_reverse_pinvoke_frame = header->flags & FLAG_REVERSE_PINVOKE;

    unsigned slot_base = encoding->bases.special_slot;
    if (header->has_gs_cookie || header->context_kind)
        read_prolog_and_epilog(reader, header, decoded->offset_unit);
    if (header->has_gs_cookie)
        header->gs_cookie_offset = js_gc_read_stack_offset(reader, slot_base, encoding);
    if (header->has_psp_sym)
        header->psp_sym_offset = js_gc_read_stack_offset(reader, slot_base, encoding);
    if (header->context_kind)
        header->context_offset = js_gc_read_stack_offset(reader, slot_base, encoding);
    if (header->has_frame_register)
        header->frame_register = read_frame_register(reader, encoding);
    if (header->has_edit_and_continue) {
        header->enc_preserved_size = js_gc_read_unsigned(reader, encoding->bases.enc_size);
        if (encoding->has_enc_frame_size)
            header->enc_frame_size = js_gc_read_unsigned(reader, JS_GC_BASE_ENC_FRAME);
    }
    if (header->has_reverse_pinvoke_frame)
        header->reverse_pinvoke_offset = js_gc_read_stack_offset(reader, slot_base, encoding);
    header->outgoing_area_size = read_scaled(reader, JS_GC_BASE_OUTGOING_AREA, encoding->stack_unit);
}

void js_gc_read_header(js_gc_reader *reader, js_gc_decoded *decoded) {
    const js_gc_encoding *encoding = &js_gc_encodings[decoded->info.arch];
    js_gc_header *header = &decoded->info.header;
    decoded->offset_unit = decoded->info.format >= 4 ? encoding->code_unit : 0;
    js_gc_read_header_start(reader, &decoded->info);

    bool shared_flag = header->flags & FLAG_LEAF_OR_TAIL_CALLS;
    header->has_tail_calls = encoding->has_tail_call_flag && shared_flag;
    header->report_only_leaf = encoding->has_tail_call_flag || shared_flag;
    if (header->is_fat)
        read_fat_fields(reader, decoded, encoding);
    else if (header->has_frame_register)
        header->frame_register = encoding->frame_registers[0];
}
