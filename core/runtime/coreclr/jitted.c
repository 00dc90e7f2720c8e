/* Code that the JIT compiled, as its code header describes it. */
#include "runtime/coreclr/code.h"

#include "runtime/clr_clauses.h"
#include "runtime/clr_functions.h"
#include "runtime/coreclr/cpu.h"

enum { HEADER_DEBUG_INFO = 0, HEADER_CLAUSES = 8, HEADER_GC_INFO = 16, HEADER_METHOD = 24 };
enum { HEADER_FUNCTION_COUNT = 32, HEADER_FUNCTIONS = 36, CLAUSE_LIMIT = 1 << 20 };

/* An address is reused as soon as it is freed, often with the same MethodDesc and size. */
static uint64_t fingerprint(js_coreclr *clr, const js_code *code, const js_coreclr_method_desc *desc) {
    JS_AUTO_BUFFER contents = {0};
    js_target_append_some(clr->target, code->start, code->size, &contents);
    if (desc->classification == JS_METHOD_DYNAMIC)
        js_coreclr_method_name(clr, desc, &contents, NULL, NULL);
    else
        js_buffer_integer(&contents, js_coreclr_module_fingerprint(clr, desc->module), sizeof(uint64_t));
    return js_hash(contents.data, contents.size, desc->token);
}

bool js_coreclr_jitted_code(js_coreclr *clr, const js_coreclr_section *section, uint64_t start,
                            uint64_t header, js_code *code, js_error *error) {
    js_peek peek = {.target = clr->target};
    uint32_t count = js_peek_u32(&peek, header + HEADER_FUNCTION_COUNT);
    uint64_t functions = header + HEADER_FUNCTIONS, handle = js_peek_u64(&peek, header + HEADER_METHOD);
    if (!js_peek_check(&peek, "a method's code header", error))
        return false;
    js_clr_function first = {0};
    if (count && !js_clr_function_read(clr->target, section->begin, functions, 0, &first, error))
        return js_fail_within(error, "a method's code header");
    js_clr_function last = first;
    if (count > 1 && !js_clr_function_read(clr->target, section->begin, functions, count - 1, &last, error))
        return js_fail_within(error, "a method's code header");
    if (first.start != start || last.end <= start || last.end > section->end ||
        last.end - start > JS_CLR_CODE_LIMIT)
        return js_fail(error, JS_CORRUPT, "the code header of the method at 0x%" PRIx64 " is corrupt", start);
    *code = (js_code){.start = start, .size = last.end - start, .handle = handle};
    code->private[JS_CODE_HEADER] = header;
    code->private[JS_CODE_BASE] = section->begin;
    /* A MethodDesc that cannot be read costs the name, but the frame still unwinds. */
    js_coreclr_method_desc desc;
    code->may_unload =
        js_coreclr_read_method_desc(clr, code->handle, &desc, NULL) &&
        ((section->flags & JS_SECTION_COLLECTIBLE) || desc.classification == JS_METHOD_DYNAMIC);
    if (code->may_unload)
        code->private[JS_CODE_FINGERPRINT] = fingerprint(clr, code, &desc);
    return true;
}

/* Steps over the flag byte and the blocks that it announces, which .NET 11 no longer has. */
static uint64_t skip_debug_extras(const js_coreclr *clr, js_peek *peek, uint64_t address) {
    enum { HAS_PATCHPOINTS = 1, HAS_RICH_INFO = 2 };
    if (clr->layout.debug_format >= JS_CLR_DEBUG_11)
        return address;
    uint8_t flags = js_peek_u8(peek, address++);
    if (flags & HAS_PATCHPOINTS) {
        uint64_t count_offset = clr->layout.major >= 10 ? 16 : 8, fixed_size = count_offset + 24;
        address += fixed_size + 4 * (uint64_t)js_peek_u32(peek, address + count_offset);
    }
    if (flags & HAS_RICH_INFO)
        address += 4 + (uint64_t)js_peek_u32(peek, address);
    return address;
}

/* The count stands before the table, and the records after its header. */
static bool read_clauses(js_method *method, js_peek *peek, uint64_t table, js_error *error) {
    enum { FIRST_RECORD = 8, RECORD_SIZE = 32 };
    uint64_t count = table ? js_peek_u64(peek, table - sizeof count) : 0;
    if (count > CLAUSE_LIMIT)
        return js_fail(error, JS_CORRUPT, "a method claims %" PRIu64 " exception clauses", count);
    JS_AUTO_BUFFER records = {0};
    void *bytes = js_buffer_extend(&records, count * RECORD_SIZE);
    return js_peek_check(peek, "a method's exception clauses", error) && js_buffer_check(&records, error) &&
           js_target_read(peek->target, table + FIRST_RECORD, bytes, records.size, error) &&
           js_clr_clauses(method, js_buffer_bytes(&records), RECORD_SIZE, error);
}

bool js_coreclr_jitted_decode(js_method *method, js_method_part part, js_error *error) {
    js_coreclr *clr = js_coreclr_of(method->runtime);
    js_peek peek = {.target = clr->target};
    uint64_t header = method->code.private[JS_CODE_HEADER];
    js_clr_body body = {.base = method->code.private[JS_CODE_BASE],
                        .functions = header + HEADER_FUNCTIONS,
                        .function_count = js_peek_u32(&peek, header + HEADER_FUNCTION_COUNT),
                        .debug_format = clr->layout.debug_format};
    switch (part) {
    case JS_PART_RULES:
        return js_clr_body_rules(method, &body, error);
    case JS_PART_FUNCLETS:
        return js_clr_body_funclets(method, &body, error);
    case JS_PART_CLAUSES:
        return read_clauses(method, &peek, js_peek_u64(&peek, header + HEADER_CLAUSES), error);
    case JS_PART_GC:
        method->gc = (js_gc_source){js_peek_u64(&peek, header + HEADER_GC_INFO), clr->layout.gc_format,
                                    clr->cpu->gc_arch};
        return js_peek_check(&peek, "a method's code header", error);
    default:
        break;
    }
    uint64_t debug_info = js_peek_u64(&peek, header + HEADER_DEBUG_INFO);
    body.debug_info = debug_info ? skip_debug_extras(clr, &peek, debug_info) : 0;
    if (part != JS_PART_IDENTITY && !js_peek_check(&peek, "a method's debug info", error))
        return false;
    return js_coreclr_decode_described(method, part, &body, error);
}
