#include "runtime/referents.h"

#include "support/search.h"
#include "support/utf8.h"
#include "target/imports.h"

enum { QUOTE_LIMIT = 200 /* UTF-16 units */, STUB_LIMIT = 32 /* bytes */ };

static const js_referent unknown = {JS_REFERENT_UNKNOWN, NULL};

const char *js_referent_kind_name(js_referent_kind kind) {
    static const char *const names[JS_REFERENT_KIND_COUNT] = {
        "number", "unknown", "label",  "method", "helper", "native",   "type",
        "string", "static",  "object", "handle", "folded", "constant", "table",
    };
    return names[kind];
}

static const js_referent_ops *ops_of(const js_namer *namer) {
    return namer->runtime ? namer->runtime->ops->referents : NULL;
}

bool js_namer_init(js_namer *namer, js_target *target, js_runtime *runtime, js_error *error) {
    *namer = (js_namer){.target = target};
    if (!(namer->decoder = js_decoder_for_cpu(js_target_cpu(target), error)))
        return false;
    namer->runtime = runtime;
    const js_referent_ops *ops = ops_of(namer);
    if (!ops || !ops->open || ops->open(namer, error))
        return true;
    namer->runtime = NULL;
    return false;
}

void js_namer_deinit(js_namer *namer) {
    const js_referent_ops *ops = ops_of(namer);
    if (ops && ops->close)
        ops->close(namer);
    for (int use = 0; use < JS_USE_COUNT; use++)
        js_map_deinit(&namer->answers[use]);
    js_decoder_destroy(namer->decoder);
    js_arena_deinit(&namer->arena);
    *namer = (js_namer){0};
}

static js_referent keep(js_namer *namer, js_referent_kind kind, const js_buffer *name) {
    if (kind == JS_REFERENT_NUMBER || (kind == JS_REFERENT_UNKNOWN && !name->size))
        return (js_referent){kind, NULL};
    const char *kept = name->failed ? NULL : js_arena_string(&namer->arena, js_buffer_text(name));
    namer->failed |= !kept;
    return kept ? (js_referent){kind, kept} : unknown;
}

js_referent js_namer_keep(js_namer *namer, js_referent_kind kind, const char *format, ...) {
    JS_AUTO_BUFFER name = {0};
    va_list arguments;
    va_start(arguments, format);
    js_buffer_vprintf(&name, format, arguments);
    va_end(arguments);
    return keep(namer, kind, &name);
}

void js_referent_put_offset(js_buffer *name, uint64_t offset) {
    if (offset)
        js_buffer_printf(name, "+0x%" PRIx64, offset);
}

static js_referent_kind name_code(js_namer *namer, uint64_t address, js_buffer *name) {
    js_method *method = namer->runtime ? js_runtime_method_at(namer->runtime, address, NULL) : NULL;
    if (method && !method->code.is_stub) {
        const js_identity *identity = js_method_identity(method);
        js_buffer_printf(name, "%s%s", identity->name, identity->signature ? identity->signature : "");
        js_referent_put_offset(name, address - method->code.start);
        return method->failures[JS_PART_IDENTITY] || identity->is_vague ? JS_REFERENT_UNKNOWN
                                                                        : JS_REFERENT_METHOD;
    }
    js_native_place place = js_native_symbol(namer->target, address);
    if (place.function) {
        js_buffer_put(name, place.function);
        js_referent_put_offset(name, address - place.function_start);
        return JS_REFERENT_NATIVE;
    }
    if (!place.module)
        return JS_REFERENT_UNKNOWN;
    if (js_name_import(namer->target, place.module, address, name) ||
        (js_is_import_stub(namer->target, place.module, address) &&
         js_namer_follow(namer, address, name) != JS_REFERENT_UNKNOWN))
        return JS_REFERENT_NATIVE;
    /* An offset means nothing in another build. */
    js_buffer_truncate(name, 0);
    js_buffer_put(name, js_path_base(place.module->path));
    js_referent_put_offset(name, address - place.module->start);
    return JS_REFERENT_UNKNOWN;
}

/* A small core leaves out whole ranges, which then show only as gaps between the ones that it has. */
static bool is_in_narrow_gap(js_target *target, uint64_t value) {
    const js_mappings *mappings = value > UINT32_MAX ? js_target_mappings(target, NULL) : NULL;
    size_t next = mappings ? js_count_up_to(mappings->items, mappings->count, start, value) : 0;
    return next && next < mappings->count &&
           mappings->items[next].start - mappings->items[next - 1].end <= UINT32_MAX;
}

bool js_namer_is_address(const js_namer *namer, uint64_t value) {
    const js_mapping *mapping = js_target_mapping_at(namer->target, value);
    if (!mapping)
        return is_in_narrow_gap(namer->target, value);
    return (mapping->flags & JS_MAP_READ) || js_target_read_some(namer->target, value, &(uint8_t){0}, 1) ||
           js_module_at(namer->target, value);
}

static js_referent find_name(js_namer *namer, js_use use, uint64_t address) {
    JS_AUTO_BUFFER name = {0};
    const js_referent_ops *ops = ops_of(namer);
    js_referent_kind kind = ops ? ops->name(namer, use, address, &name) : JS_REFERENT_UNKNOWN;
    if (kind != JS_REFERENT_UNKNOWN)
        return keep(namer, kind, &name);

    js_buffer_truncate(&name, 0);
    const js_module *module = use == JS_USE_CALL_CELL ? js_module_at(namer->target, address) : NULL;
    if (module && js_name_import(namer->target, module, address, &name))
        return keep(namer, JS_REFERENT_NATIVE, &name);
    uint64_t pointer;
    if (use == JS_USE_CALL_CELL && js_target_read_u64(namer->target, address, &pointer, NULL)) {
        js_referent callee = js_namer_name(namer, JS_USE_CALL, pointer);
        if (callee.kind != JS_REFERENT_UNKNOWN)
            return callee;
    }
    if (use == JS_USE_VALUE && !js_namer_is_address(namer, address))
        return (js_referent){JS_REFERENT_NUMBER, NULL};
    kind = name_code(namer, address, &name);
    return keep(namer, kind, &name);
}

js_referent js_namer_name(js_namer *namer, js_use use, uint64_t address) {
    js_referent *answer = js_map_get(&namer->answers[use], address);
    if (answer)
        return *answer;
    if (namer->depth >= JS_NAMER_DEPTH_LIMIT)
        return unknown;
    /* The answer is there before it is known, which is what ends a cycle. */
    answer = js_arena_copy(&namer->arena, &unknown, 1, sizeof unknown);
    if (!answer || !js_map_put(&namer->answers[use], address, answer)) {
        namer->failed = true;
        return unknown;
    }
    namer->depth++;
    *answer = find_name(namer, use, address);
    namer->depth--;
    return *answer;
}

js_referent_kind js_namer_forward(js_namer *namer, js_use use, uint64_t address, js_buffer *name) {
    js_referent referent = js_namer_name(namer, use, address);
    if (referent.name)
        js_buffer_put(name, referent.name);
    return referent.kind;
}

js_referent_kind js_namer_follow(js_namer *namer, uint64_t stub, js_buffer *name) {
    uint8_t code[STUB_LIMIT];
    js_cursor cursor =
        js_cursor_at((js_bytes){code, js_target_read_some(namer->target, stub, code, sizeof code)}, 0);
    js_instruction instruction;
    /* What the stub last put in a register: an address, or what is stored at one. */
    js_use use = JS_USE_CALL;
    uint64_t loaded = 0;
    while (js_decode(namer->decoder, (js_bytes){code + cursor.offset, js_cursor_remaining(&cursor)},
                     stub + cursor.offset, &instruction)) {
        js_cursor_take(&cursor, instruction.size);
        if (instruction.flow != JS_FLOW_NEXT && instruction.flow != JS_FLOW_BRANCH &&
            instruction.flow != JS_FLOW_JUMP)
            break;
        const js_operand *last = &instruction.operands[JS_MAX(instruction.operand_count, 1) - 1];
        bool is_jump = instruction.flow == JS_FLOW_JUMP;
        if (instruction.operand_count && last->kind != JS_OPERAND_REGISTER &&
            (is_jump || (instruction.traits & (JS_IS_MOVE | JS_IS_ADDRESS_OF)))) {
            loaded = last->value + (last->base ? loaded : 0);
            use = last->kind == JS_OPERAND_MEMORY ? JS_USE_CALL_CELL : JS_USE_CALL;
        }
        if (is_jump)
            return js_namer_forward(namer, use, loaded, name);
    }
    return JS_REFERENT_UNKNOWN;
}

void js_referent_quote(js_buffer *name, const void *units, size_t count) {
    static const char plain[] = "\"\\\n\r\t", escaped[] = "\"\\nrt";
    const uint8_t *bytes = units;
    js_buffer_byte(name, '"');
    for (size_t i = 0; i < JS_MIN(count, (size_t)QUOTE_LIMIT); i++) {
        uint16_t unit = js_le16(bytes + 2 * i);
        const char *special = unit && unit < 0x80 ? strchr(plain, unit) : NULL;
        /* Letters stay readable. Invisible characters, surrogates and whatever may reorder text do not. */
        bool is_letter = (unit > 0xad && unit < 0x590) || (unit >= 0x3001 && unit < 0xd800);
        if (special)
            js_buffer_printf(name, "\\%c", escaped[special - plain]);
        else if (unit >= ' ' && unit <= '~')
            js_buffer_byte(name, unit);
        else if (is_letter)
            js_text_from_utf16(name, bytes + 2 * i, 1);
        else
            js_buffer_printf(name, "\\u%04x", unit);
    }
    js_buffer_byte(name, '"');
    if (count > QUOTE_LIMIT)
        js_buffer_printf(name, "...#%016" PRIx64, js_hash(units, 2 * count, 0));
}
