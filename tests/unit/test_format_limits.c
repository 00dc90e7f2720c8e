/* The limits of docs/limits.md that no small file reaches through a command. */
#include "format/aot_tables.h"
#include "format/arm64_steps.h"
#include "format/bundle_manifest.h"
#include "format/ia64_rule.h"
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bundled_file),         cmocka_unit_test(nested_ia64_prologues),
        cmocka_unit_test(packed_native_aot_data), cmocka_unit_test(exports_of_an_image),
        cmocka_unit_test(a_long_arm64_prolog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
