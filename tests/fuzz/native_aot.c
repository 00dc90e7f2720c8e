/* A libFuzzer entry point for NativeAOT's metadata, tables and symbols. The first byte chooses which. */
#include "format/aot_symbol.h"
#include "format/aot_tables.h"

enum { ADDRESS = 0x10000, CODE_SIZE = 0x1000 };

/* The first bytes say where a method's records are in the rest. */
static void exercise_metadata(js_cursor input) {
    static const char *const arguments[] = {"int", "Shop.Coin"};
    uint8_t choices = js_cursor_u8(&input);
    js_aot_method method = {0};
    method.owner.kind = js_cursor_u8(&input);
    method.owner.offset = js_cursor_u8(&input);
    method.name = js_cursor_u8(&input);
    method.signature = js_cursor_u8(&input);
    method.parameter_names = js_cursor_u8(&input);
    method.record = js_cursor_u8(&input);
    js_aot_metadata metadata = {js_cursor_take(&input, js_cursor_remaining(&input)), 7 + choices % 2};
    js_generics generics = {{arguments, choices / 2 % 3}, {arguments, choices / 6 % 3}};

    JS_AUTO_BUFFER out = {0};
    js_error error;
    js_aot_list_assemblies(&metadata, &out, &error);
    js_aot_raw_name(&metadata, method.owner, &out, &error);
    js_aot_assembly_name(&metadata, method.owner, &out, &error);
    if (method.record)
        js_aot_read_method(&metadata, &method, &error);
    size_t before = out.size, name_end;
    if (js_aot_name_method(&metadata, &method, generics, &out, &name_end, &(bool){0}, &error)
            ? name_end < before || name_end > out.size
            : out.size != before)
        abort();
}

static void exercise_tables(js_cursor input) {
    js_aot_blob blob = {ADDRESS, js_cursor_take(&input, js_cursor_remaining(&input))};
    JS_AUTO_FREE js_aot_named_codes codes = {0};
    JS_AUTO_FREE js_aot_clauses clauses = {0};
    JS_AUTO_FREE js_aot_lines lines = {0};
    js_error error;
    js_aot_read_stack_trace_map(&(js_aot_metadata){.kind_bits = 8}, blob, &codes, &error);
    js_aot_read_invoke_map(blob.bytes, blob, blob.bytes.size % 2, &codes, &error);
    js_aot_read_function(blob, &(js_aot_function){0}, &error);
    js_aot_read_clauses(blob.bytes, CODE_SIZE, &clauses, &error);
    js_aot_read_lines(&(js_native_reader){.cursor.bytes = blob.bytes}, blob.bytes, &lines, &error);
    for (size_t i = 0; i < clauses.count; i++)
        if (clauses.items[i].try_end > CODE_SIZE || clauses.items[i].handler_start >= CODE_SIZE)
            abort();
}

static void exercise_packed_data(js_cursor input) {
    enum { LONG_ZEROS = 0xf9 };
    js_aot_blob blob = {ADDRESS, js_cursor_take(&input, js_cursor_remaining(&input))};
    JS_AUTO_BUFFER data = {0};
    js_error error;
    /* Runs of many megabytes would take all the time. */
    if (blob.bytes.size && !memchr(blob.bytes.data, LONG_ZEROS, blob.bytes.size))
        js_aot_hydrate(blob, blob.bytes.size * 3 / 4, sizeof(uint32_t), &(uint64_t){0}, &data, &error);
}

static bool find_type(void *context, const char *mangled, size_t size, js_buffer *raw_name) {
    (void)context;
    bool is_known = size && mangled[size - 1] == '1';
    if (is_known)
        js_buffer_put(raw_name, "Shop.Ledger`1");
    return is_known;
}

static void exercise_symbol(js_cursor input) {
    static const uint8_t assemblies[] = "App\0System.Private.CoreLib";
    js_aot_demangler demangler = {{assemblies, sizeof assemblies}, find_type, NULL};
    JS_AUTO_FREE char *symbol =
        strndup((const char *)input.bytes.data + input.offset, js_cursor_remaining(&input));
    JS_CLEANUP(js_arena_deinit) js_arena arena = {0};
    JS_AUTO_BUFFER out = {0};
    if (!symbol)
        abort();
    const char *type = js_aot_symbol_type(symbol);
    js_aot_demangle_type(&demangler, type ? type : symbol, &out);
    js_aot_demangle_method(&demangler, symbol, &out);
    js_aot_demangle_generics(&demangler, symbol, &arena, &(js_generics){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const parts[])(js_cursor) = {exercise_metadata, exercise_tables, exercise_packed_data,
                                               exercise_symbol};
    if (size)
        parts[data[0] % JS_COUNT(parts)](js_cursor_at((js_bytes){data, size}, 1));
    return 0;
}
