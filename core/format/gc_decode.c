/* Decoding a method's GC info: after the header come the safepoints, the ranges and the slot table. */
#include "format/gc_encoding.h"

#include <stdlib.h>

enum { SLOT_FLAG_BITS = 2, SLOT_BASE_BITS = 2, SMALLEST_SLOT_BITS = 2, SLOT_LIMIT = 1 << 20 };

static bool check_kind(unsigned format, js_gc_arch arch, js_error *error) {
    if (format < JS_GC_FORMAT_OLDEST || format > JS_GC_FORMAT_NEWEST)
        return js_fail(error, JS_UNSUPPORTED, "GC info format %u is not supported, only %d to %d", format,
                       JS_GC_FORMAT_OLDEST, JS_GC_FORMAT_NEWEST);
    /* Format 5 changed only x86, but its runtime may also shorten RISC-V's unit of code. */
    if (format >= 5 && arch == JS_GC_RISCV64)
        return js_fail(error, JS_UNSUPPORTED, "GC info format %u is not supported for riscv64", format);
    return (unsigned)arch < JS_GC_ARCH_COUNT ||
           js_fail(error, JS_UNSUPPORTED, "GC info architecture %u does not exist", (unsigned)arch);
}

bool js_gc_code_length(const void *bytes, size_t size, unsigned format, js_gc_arch arch, uint32_t *length,
                       js_error *error) {
    if (!check_kind(format, arch, error))
        return false;
    js_gc_reader reader = js_gc_reader_at((js_bytes){bytes, size}, 0);
    js_gc_info info = {.format = format, .arch = arch};
    js_gc_read_header_start(&reader, &info);
    *length = info.header.code_length;
    return js_gc_check(&reader, "header", error);
}

static unsigned safepoint_width(const js_gc_decoded *decoded) {
    uint32_t units = decoded->info.header.code_length >> decoded->offset_unit;
    return units > 1 ? 32 - __builtin_clz(units - 1) : 0;
}

/* Reads every count, which means stepping over the safepoints and ranges, so that all the arrays can be
 * one allocation. Gives the position of the safepoints. */
static uint64_t read_counts(js_gc_reader *reader, js_gc_decoded *decoded) {
    js_gc_info *info = &decoded->info;
    const struct js_gc_number_bases *bases = &js_gc_encodings[info->arch].bases;
    info->safepoint_count = js_gc_read_unsigned(reader, bases->safepoint_count);
    if (info->safepoint_count > info->header.code_length)
        js_gc_reject(reader, "there are more safepoints than bytes of code");
    if (info->header.is_fat)
        info->range_count = js_gc_read_unsigned(reader, bases->range_count);

    uint64_t safepoints = js_gc_tell(reader);
    js_gc_skip(reader, (uint64_t)info->safepoint_count * safepoint_width(decoded));
    for (uint32_t i = 0; i < info->range_count && !reader->bits.failed; i++) {
        js_gc_read_unsigned(reader, bases->range_gap);
        js_gc_read_unsigned(reader, JS_GC_BASE_RANGE_LENGTH);
    }

    uint64_t registers = 0, tracked = 0, untracked = 0;
    if (js_gc_read(reader, 1))
        registers = js_gc_read_unsigned(reader, bases->register_count);
    if (js_gc_read(reader, 1)) {
        tracked = js_gc_read_unsigned(reader, bases->stack_count);
        untracked = js_gc_read_unsigned(reader, bases->untracked_count);
    }
    uint64_t total = registers + tracked + untracked;
    if (total > INT32_MAX)
        js_gc_reject(reader, "there are too many slots");
    js_gc_expect(reader, total * SMALLEST_SLOT_BITS);
    info->register_count = registers;
    info->tracked_count = registers + tracked;
    info->slot_count = total;
    info->set_words = total / 64 + 1;
    return safepoints;
}

static void read_safepoints(js_gc_reader *reader, const js_gc_decoded *decoded, uint32_t *safepoints) {
    const js_gc_info *info = &decoded->info;
    unsigned width = safepoint_width(decoded), unit = decoded->offset_unit;
    /* Older formats store the last byte of the call. */
    uint32_t bias = info->format < 4, previous = 0, count = info->safepoint_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = ((uint32_t)js_gc_read(reader, width) << unit) + bias;
        if (offset < previous)
            js_gc_reject(reader, "safepoints are out of order");
        safepoints[i] = previous = offset;
    }
    if (previous > info->header.code_length)
        js_gc_reject(reader, "a safepoint lies outside the code");
}

static void read_ranges(js_gc_reader *reader, const js_gc_decoded *decoded, js_gc_range *ranges,
                        uint32_t *origins) {
    const js_gc_info *info = &decoded->info;
    unsigned gap_base = js_gc_encodings[info->arch].bases.range_gap, unit = decoded->offset_unit;
    uint64_t end = 0;
    origins[0] = 0;
    for (uint32_t i = 0; i < info->range_count && !reader->bits.failed; i++) {
        uint64_t start = end + js_gc_read_unsigned(reader, gap_base);
        end = start + js_gc_read_unsigned(reader, JS_GC_BASE_RANGE_LENGTH) + 1;
        if (end << unit > info->header.code_length)
            js_gc_reject(reader, "an interruptible range lies outside the code");
        ranges[i] = (js_gc_range){start << unit, end << unit};
        origins[i + 1] = origins[i] + (end - start);
    }
}

/* In each group, a slot that follows one without flags is stored as a distance, and has none either. */
static void read_register_slots(js_gc_reader *reader, const js_gc_encoding *encoding, js_gc_slot *slots,
                                uint32_t count) {
    uint64_t number = 0;
    uint8_t flags = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || flags) {
            number = js_gc_read_unsigned(reader, encoding->bases.register_number);
            flags = js_gc_read(reader, SLOT_FLAG_BITS);
        } else {
            number += (uint64_t)js_gc_read_unsigned(reader, encoding->bases.register_delta) + 1;
        }
        if (number >= encoding->register_limit)
            js_gc_reject(reader, "a slot's register does not exist");
        slots[i] = (js_gc_slot){.base = JS_GC_REGISTER, .flags = flags, .number = number};
    }
}

static void read_stack_slots(js_gc_reader *reader, const js_gc_info *info, js_gc_slot *slots, uint32_t count,
                             uint8_t group_flags) {
    const js_gc_encoding *encoding = &js_gc_encodings[info->arch];
    int64_t offset = 0;
    uint8_t flags = 0;
    for (uint32_t i = 0; i < count && !reader->bits.failed; i++) {
        uint8_t base = js_gc_read(reader, SLOT_BASE_BITS);
        if (base == JS_GC_REGISTER || (base == JS_GC_FRAME && !info->header.has_frame_register))
            js_gc_reject(reader, "a slot's base does not exist");
        if (i == 0 || flags) {
            offset = js_gc_read_stack_offset(reader, JS_GC_BASE_STACK_SLOT, encoding);
            flags = js_gc_read(reader, SLOT_FLAG_BITS);
        } else {
            offset += (int64_t)js_gc_read_unsigned(reader, JS_GC_BASE_STACK_DELTA) << encoding->stack_unit;
            if (offset > INT32_MAX)
                js_gc_reject(reader, "a stack offset is too large");
        }
        slots[i] = (js_gc_slot){.base = base, .flags = flags | group_flags, .offset = (int32_t)offset};
    }
}

static void read_slots(js_gc_reader *reader, const js_gc_info *info, js_gc_slot *slots) {
    uint32_t registers = info->register_count, tracked = info->tracked_count;
    read_register_slots(reader, &js_gc_encodings[info->arch], slots, registers);
    read_stack_slots(reader, info, slots + registers, tracked - registers, 0);
    read_stack_slots(reader, info, slots + tracked, info->slot_count - tracked, JS_GC_UNTRACKED);
}

/* Fills in the arrays, which follow `decoded` in its allocation. */
static bool read_tables(js_gc_reader *reader, uint64_t safepoints_position, js_gc_decoded *decoded,
                        js_error *error) {
    js_gc_info *info = &decoded->info;
    js_gc_slot *slots = (js_gc_slot *)(decoded + 1);
    js_gc_range *ranges = (js_gc_range *)(slots + info->slot_count);
    uint32_t *safepoints = (uint32_t *)(ranges + info->range_count);
    uint32_t *origins = safepoints + info->safepoint_count;
    info->slots = slots;
    info->ranges = ranges;
    info->safepoints = safepoints;
    decoded->range_origins = origins;

    js_gc_reader offsets = js_gc_reader_at(decoded->bytes, safepoints_position);
    read_safepoints(&offsets, decoded, safepoints);
    read_ranges(&offsets, decoded, ranges, origins);
    if (!js_gc_check(&offsets, "safepoints and ranges", error))
        return false;
    read_slots(reader, info, slots);
    if (!js_gc_check(reader, "slot table", error))
        return false;
    if (!js_gc_index_live_sets(reader, decoded))
        return js_fail_memory(error);
    info->size = (js_gc_tell(reader) + 7) / 8;
    return js_gc_check(reader, "live sets", error);
}

static js_gc_decoded *decode(js_gc_reader *reader, unsigned format, js_gc_arch arch, js_error *error) {
    js_gc_decoded start = {.info = {.format = format, .arch = arch}, .bytes = reader->bits.bytes};
    js_gc_read_header(reader, &start);
    if (!js_gc_check(reader, "header", error))
        return NULL;
    uint64_t safepoints_position = read_counts(reader, &start);
    if (!js_gc_check(reader, "safepoints, ranges or slot table", error))
        return NULL;

    const js_gc_info *counts = &start.info;
    if (counts->slot_count > SLOT_LIMIT) {
        js_error_set(error, JS_LIMIT, "GC info has more than %d slots", SLOT_LIMIT);
        return NULL;
    }
    js_gc_decoded *decoded =
        malloc(sizeof *decoded + counts->slot_count * sizeof(js_gc_slot) +
               counts->range_count * sizeof(js_gc_range) +
               ((size_t)counts->safepoint_count + counts->range_count + 1) * sizeof(uint32_t));
    if (!decoded) {
        (void)js_fail_memory(error);
        return NULL;
    }
    *decoded = start;
    if (read_tables(reader, safepoints_position, decoded, error))
        return decoded;
    free(decoded);
    return NULL;
}

js_gc_decoded *js_gc_decode_prefix(js_bytes bytes, unsigned format, js_gc_arch arch, bool *truncated,
                                   js_error *error) {
    js_gc_reader reader = js_gc_reader_at(bytes, 0);
    js_gc_decoded *decoded = check_kind(format, arch, error) ? decode(&reader, format, arch, error) : NULL;
    *truncated = reader.bits.failed && !reader.problem;
    return decoded;
}

js_gc_info *js_gc_decode(const void *bytes, size_t size, unsigned format, js_gc_arch arch, js_error *error) {
    bool truncated;
    return (js_gc_info *)js_gc_decode_prefix((js_bytes){bytes, size}, format, arch, &truncated, error);
}

void js_gc_free(js_gc_info *info) {
    if (info)
        free(((js_gc_decoded *)info)->owned_bytes);
    free(info);
}
