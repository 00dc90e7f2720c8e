/* The limits of docs/limits.md that no small file reaches through a command. */
#include "format/aot_symbol.h"
#include "format/aot_tables.h"
#include "format/arm64_steps.h"
#include "format/bundle_manifest.h"
#include "format/ia64_rule.h"
#include "format/metadata.h"
#include "format/pe.h"
#include "format_samples.h"
#include "support/buffer.h"
#include "support/file.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static js_status find_bundled_file(uint64_t size) {
    JS_CLEANUP(js_file_unmap) js_bytes sample = map_sample("bundle/two-files");
    JS_AUTO_BUFFER manifest = {0};
    js_buffer_append(&manifest, sample.data, sample.size);
    enum { FROM_SIZE_TO_END = 2 * sizeof size + 2 + sizeof "App.dll" - 1 };
    js_buffer_patch(&manifest, manifest.size - FROM_SIZE_TO_END, size, sizeof size);
    js_error error = {0};
    js_bundle_manifest_find(js_buffer_bytes(&manifest), "App.dll", &(js_bundled_file){0}, &error);
    return error.status;
}

static void a_bundled_file(void **state) {
    (void)state;
    assert_int_equal(find_bundled_file(JS_BUNDLED_FILE_LIMIT), JS_OK);
    assert_int_equal(find_bundled_file(JS_BUNDLED_FILE_LIMIT + 1), JS_LIMIT);
}

static js_status nest_prologues(size_t count) {
    static const uint8_t empty_prologues[2 * JS_IA64_NESTING_LIMIT];
    JS_AUTO_BUFFER descriptors = {0};
    js_buffer_append(&descriptors, empty_prologues, count);
    js_buffer_byte(&descriptors, 0x21); /* a body of one slot */
    JS_CLEANUP(js_ia64_workspace_deinit) js_ia64_workspace workspace = {0};
    js_error error = {0};
    js_ia64_rule_at(&workspace, js_buffer_bytes(&descriptors), 0, 0, &(js_ia64_rule){0}, &error);
    return error.status;
}

static void nested_ia64_prologues(void **state) {
    (void)state;
    assert_int_equal(nest_prologues(JS_IA64_NESTING_LIMIT), JS_OK);
    assert_int_equal(nest_prologues(JS_IA64_NESTING_LIMIT + 1), JS_LIMIT);
}

static js_status read_arm64_prolog(size_t length) {
    enum { NOP = 0xe3, END = 0xe4 };
    uint8_t codes[2 * JS_ARM64_STEP_LIMIT];
    memset(codes, NOP, length);
    codes[length] = END;
    js_error error = {0};
    js_arm64_steps_read((js_bytes){codes, length + 1}, 0, &(js_arm64_steps){0}, &error);
    return error.status;
}

static void a_long_arm64_prolog(void **state) {
    (void)state;
    assert_int_equal(read_arm64_prolog(JS_ARM64_STEP_LIMIT), JS_OK);
    assert_int_equal(read_arm64_prolog(JS_ARM64_STEP_LIMIT + 1), JS_LIMIT);
}

static void packed_native_aot_data(void **state) {
    (void)state;
    static const uint8_t many_zeros[] = {0xf9, 0xff, 0xff, 0xff}; /* just over 16 MiB */
    JS_AUTO_BUFFER packed = {0};
    JS_AUTO_BUFFER data = {0};
    js_buffer_integer(&packed, 0, sizeof(uint32_t));
    for (int i = 0; i < 1000; i++)
        js_buffer_append(&packed, many_zeros, sizeof many_zeros);
    js_aot_blob blob = {.bytes = js_buffer_bytes(&packed)};
    js_error error;
    assert_false(js_aot_hydrate(blob, packed.size, sizeof(uint32_t), &(uint64_t){0}, &data, &error));
    assert_int_equal(error.status, JS_LIMIT);
}

static void exports_of_an_image(void **state) {
    (void)state;
    enum { NAME_COUNT = 24 };
    JS_CLEANUP(js_file_unmap) js_bytes sample = map_sample("assembly/composite.dll");
    JS_AUTO_BUFFER image = {0};
    js_buffer_append(&image, sample.data, sample.size);
    js_pe pe;
    js_bytes directory;
    js_error error;
    assert_true(js_pe_open(&pe, js_buffer_bytes(&image), JS_PE_FLAT, NULL));
    assert_true(js_pe_export(&pe, "RTR_HEADER", &(uint32_t){0}, NULL));
    assert_true(js_pe_read(&pe, pe.exports, "exports", &directory, NULL));
    js_buffer_patch(&image, directory.data - pe.bytes.data + NAME_COUNT, UINT32_MAX, sizeof(uint32_t));
    assert_false(js_pe_export(&pe, "RTR_HEADER", &(uint32_t){0}, &error));
    assert_int_equal(error.status, JS_LIMIT);
}

static js_status read_identifier(size_t length) {
    JS_CLEANUP(js_file_unmap) js_bytes sample = map_sample("symbols/Sample.pdb");
    js_metadata metadata;
    assert_true(js_metadata_open(&metadata, sample, NULL, NULL));
    uint32_t token = js_token(JS_TABLE_LOCAL_VARIABLE, 1);
    enum { NAME_COLUMN = 2, HEAP_SIZE = 1 << 16 };
    size_t index = (const uint8_t *)js_metadata_string(&metadata, token, NAME_COLUMN) - metadata.strings.data;
    JS_AUTO_FREE uint8_t *heap = calloc(HEAP_SIZE, 1);
    assert_non_null(heap);
    memset(heap + index, 'x', length);
    metadata.strings = (js_bytes){heap, HEAP_SIZE};
    size_t found = strlen(js_metadata_string(&metadata, token, NAME_COLUMN));
    js_error error = {0};
    assert_int_equal(found, js_metadata_check(&metadata, &error) ? length : 0);
    return error.status;
}

static void a_long_identifier(void **state) {
    (void)state;
    assert_int_equal(read_identifier(16383), JS_OK);
    assert_int_equal(read_identifier(16384), JS_LIMIT);
}

static bool find_no_type(void *context, const char *mangled, size_t size, js_buffer *raw_name) {
    (void)context, (void)mangled, (void)size, (void)raw_name;
    return false;
}

/* Whether all of A<A<...Int32...>> is respelled, with the outermost name padded to that length. */
static bool is_respelled(size_t depth, size_t length) {
    JS_AUTO_BUFFER symbol = {0};
    JS_AUTO_BUFFER name = {0};
    for (size_t i = 1; i < depth; i++)
        js_buffer_put(&symbol, "A<");
    js_buffer_put(&symbol, "Int32");
    for (size_t i = 1; i < depth; i++)
        js_buffer_put(&symbol, ">");
    JS_AUTO_BUFFER padded = {0};
    while (padded.size + symbol.size < length)
        js_buffer_put(&padded, "A");
    js_buffer_put(&padded, js_buffer_text(&symbol));
    js_aot_demangle_type(&(js_aot_demangler){.find_type = find_no_type}, js_buffer_text(&padded), &name);
    return strstr(js_buffer_text(&name), "<int>");
}

static void native_aot_symbols_that_are_left_as_they_are(void **state) {
    (void)state;
    assert_true(is_respelled(32, 0));
    assert_false(is_respelled(33, 0));
    assert_true(is_respelled(2, 8192));
    assert_false(is_respelled(2, 8193));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bundled_file),
        cmocka_unit_test(nested_ia64_prologues),
        cmocka_unit_test(packed_native_aot_data),
        cmocka_unit_test(exports_of_an_image),
        cmocka_unit_test(a_long_arm64_prolog),
        cmocka_unit_test(a_long_identifier),
        cmocka_unit_test(native_aot_symbols_that_are_left_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
