/* Assemblies in a target's memory, and signatures that no compiler writes. */
#include "format_exercise.h"
#include "format_samples.h"
#include "support/file.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PAGE = 4096, BASE = 0x7000000 };

typedef struct fixture {
    js_bytes file;
    js_assembly *assembly;
} fixture;

static int open_sample(void **state) {
    static fixture sample;
    sample.file = map_sample("assembly/x64.dll");
    sample.assembly = js_assembly_open_bytes(NULL, sample.file, NULL, NULL);
    *state = &sample;
    return !sample.assembly;
}

static int close_sample(void **state) {
    fixture *sample = *state;
    js_assembly_close(sample->assembly);
    js_file_unmap(&sample->file);
    return 0;
}

static uint32_t method_called(js_assembly *assembly, const char *name) {
    uint32_t token = js_token(JS_TABLE_METHOD_DEF, 1);
    while (strcmp(js_metadata_string(&assembly->metadata, token, JS_METHOD_NAME), name) != 0) {
        assert_true(js_metadata_check(&assembly->metadata, NULL));
        token++;
    }
    return token;
}

static void check_names(js_assembly *assembly) {
    assert_non_null(assembly);
    const js_generics generics = {{(const char *[]){"int", "string"}, 2}, {(const char *[]){"long[]"}, 1}};
    uint32_t post = method_called(assembly, "Post");
    js_method method = {0};
    assert_true(js_assembly_identify(assembly, post, &generics, &method, NULL));
    assert_string_equal(method.identity.name, "Shop.Ledger<int>.Page<string>.Post<long[]>");
    assert_string_equal(method.identity.signature, "(int, string[], ref long[])");
    assert_string_equal(method.identity.assembly, "Sample.dll");
    js_arena_deinit(&method.arena);

    assert_string_equal(js_assembly_argument_name(assembly, post, 0), "this");
    assert_string_equal(js_assembly_argument_name(assembly, post, 3), "result");
    assert_null(js_assembly_argument_name(assembly, post, 4));
    assert_string_equal(js_assembly_argument_name(assembly, method_called(assembly, "Count"), 0), "text");
}

static void check_data_field(js_assembly *assembly, uint64_t address) {
    JS_AUTO_BUFFER name = {0};
    assert_true(js_assembly_name_data(assembly, js_assembly_rva(assembly, address + 16), &name));
    assert_non_null(strstr(js_buffer_text(&name), "<PrivateImplementationDetails>."));
    assert_non_null(strstr(js_buffer_text(&name), "+0x10"));
    assert_false(js_assembly_name_data(assembly, js_assembly_rva(assembly, address + 20), NULL));
}

static void flat_mapped_and_bare_read_alike(void **state) {
    const fixture *sample = *state;
    check_names(sample->assembly);
    js_pe_range primes = {js_metadata_get(&sample->assembly->metadata, js_token(JS_TABLE_FIELD_RVA, 1), 0),
                          1};
    js_bytes in_file;
    assert_true(js_pe_view(&sample->assembly->pe, primes, "data", &in_file, NULL));

    for (js_pe_layout layout = JS_PE_FLAT; layout <= JS_PE_MAPPED; layout++) {
        /* A flat image can be a block of the heap, on no page boundary. */
        loaded_file loaded = {
            .file = sample->file, .layout = layout, .base = BASE + (layout == JS_PE_FLAT ? 24 : 0)};
        js_target *target = loaded_file_target(&loaded);
        js_assembly *assembly = js_assembly_open_image(target, loaded.base, layout, NULL, NULL);
        check_names(assembly);
        assert_memory_equal(assembly->mvid, sample->assembly->mvid, JS_GUID_SIZE);
        assert_non_null(js_assembly_symbols(assembly, NULL));
        check_data_field(
            assembly, loaded.base + (layout == JS_PE_FLAT ? in_file.data - sample->file.data : primes.rva));
        js_pe_range metadata = assembly->pe.metadata;
        js_assembly_close(assembly);

        if (layout == JS_PE_MAPPED) {
            assembly = js_assembly_open_metadata(target, BASE + metadata.rva, metadata.size, NULL, NULL);
            check_names(assembly);
            js_error error;
            assert_null(js_assembly_symbols(assembly, &error));
            assert_int_equal(error.status, JS_NOT_FOUND);
            js_assembly_close(assembly);
        }
        js_target_destroy(target);
    }
}

static bool name_first_method(js_target *target, js_buffer *name, js_error *error) {
    js_precompiled *image = js_precompiled_open(target, BASE, NULL, error);
    js_r2r_body body;
    js_method method = {0};
    bool named = image && js_r2r_body_at(&image->r2r, 0, &body, error) &&
                 js_precompiled_find(image, BASE + body.rva, &method.code, error) &&
                 js_precompiled_decode(image, &method, JS_PART_IDENTITY, error);
    js_buffer_put(name, named ? method.identity.name : "");
    js_arena_deinit(&method.arena);
    js_precompiled_close(image);
    return named;
}

static void missing_page_is_unreadable_or_not_needed(void **state) {
    const fixture *sample = *state;
    size_t failures = 0;
    for (uint64_t hole = BASE; hole < BASE + sample->assembly->pe.image_size; hole += PAGE) {
        loaded_file loaded = {.file = sample->file, .layout = JS_PE_MAPPED, .base = BASE, .hole = hole};
        js_target *target = loaded_file_target(&loaded);
        JS_AUTO_BUFFER name = {0};
        js_error error;
        if (name_first_method(target, &name, &error)) {
            assert_string_equal(js_buffer_text(&name), "Shop.Coin.op_Explicit");
        } else {
            assert_int_equal(error.status, JS_UNREADABLE);
            failures++;
        }
        assert_in_range(loaded.bytes_read, 0, 8 * PAGE);
        js_target_destroy(target);
    }
    assert_in_range(failures, 3, 6);
}

static void write_temporary(char *path, int suffix_length, js_bytes contents) {
    JS_AUTO_CLOSE int descriptor = mkstemps(path, suffix_length);
    assert_true(descriptor >= 0 && js_file_write_all(descriptor, contents));
}

static void rebuilding_a_file_that_is_open_is_an_error(void **state) {
    char path[] = "/tmp/jitscope-XXXXXX.dll";
    write_temporary(path, 4, ((fixture *)*state)->file);
    js_assembly *assembly = js_assembly_open_file(NULL, path, NULL);
    assert_int_equal(truncate(path, 0), 0);
    unlink(path);
    assert_non_null(assembly);
    js_error error;
    assert_null(js_assembly_symbols(assembly, &error));
    assert_int_equal(error.status, JS_MISMATCH);
    assert_non_null(strstr(error.message, "has changed"));
    js_assembly_close(assembly);
}

static js_status spell(js_metadata *metadata, const js_generics *generics, js_bytes bytes) {
    JS_AUTO_BUFFER text = {0};
    js_speller speller;
    js_cursor signature = js_cursor_at(bytes, 0);
    js_error error = {0};
    js_speller_init(&speller, metadata, &text);
    speller.generics = *generics;
    js_spell_type(&speller, &signature);
    bool spelled = js_speller_finish(&speller, &error);
    assert_int_equal(spelled, text.size > 0);
    return error.status;
}

static void endless_names_are_refused(void **state) {
    js_metadata *metadata = &((fixture *)*state)->assembly->metadata;
    static char long_name[JS_NAME_LIMIT / 2];
    memset(long_name, 'x', sizeof long_name - 1);
    const js_generics generics = {.type = {(const char *[]){long_name}, 1}};

    uint8_t arrays[JS_NAME_DEPTH_LIMIT + 1];
    memset(arrays, JS_ELEMENT_VECTOR, sizeof arrays);
    arrays[JS_NAME_DEPTH_LIMIT] = JS_ELEMENT_CANON;
    assert_int_equal(spell(metadata, &generics, (js_bytes){arrays + 1, sizeof arrays - 1}), JS_OK);
    assert_int_equal(spell(metadata, &generics, (js_bytes){arrays, sizeof arrays}), JS_LIMIT);
    assert_int_equal(spell(metadata, &generics, (js_bytes){arrays, 3}), JS_CORRUPT);

    enum { T = JS_ELEMENT_TYPE_PARAMETER };
    const uint8_t pointer[] = {JS_ELEMENT_FUNCTION_POINTER, 0, 3, T, 0, T, 0, T, 0, T, 0};
    assert_int_equal(spell(metadata, &generics, (js_bytes){pointer, sizeof pointer}), JS_LIMIT);
}

/* Metadata as Reflection.Emit leaves it: type A owns method 2, and type B method 1. */
static void methods_are_found_through_a_table_of_pointers(void **state) {
    (void)state;
    static const char strings[] = "\0A\0B\0first\0second";
    static const uint16_t rows[] = {
        0, 0, 1, 0, 0,  1, 1, /* TypeDef */
        0, 0, 3, 0, 0,  1, 2, /* TypeDef */
        2, 1,                 /* MethodPtr */
        0, 0, 0, 0, 5,  0, 1, /* MethodDef */
        0, 0, 0, 0, 11, 0, 1, /* MethodDef */
    };
    enum { ROOT_SIZE = 52, TABLES_HEADER_SIZE = 36 };
    JS_AUTO_BUFFER bytes = {0};
    js_buffer_append(&bytes, "BSJB\1\0\1\0\0\0\0\0\0\0\0\0\0\0\2\0", 20);
    js_buffer_integer(&bytes, ROOT_SIZE + sizeof strings, 4);
    js_buffer_integer(&bytes, TABLES_HEADER_SIZE + sizeof rows, 4);
    js_buffer_append(&bytes, "#-\0\0", 4);
    js_buffer_integer(&bytes, ROOT_SIZE, 4);
    js_buffer_integer(&bytes, sizeof strings, 4);
    js_buffer_append(&bytes, "#Strings\0\0\0\0", 12);
    js_buffer_append(&bytes, strings, sizeof strings);
    js_buffer_integer(&bytes, 0, 8);
    js_buffer_integer(&bytes, 1 << JS_TABLE_TYPE_DEF | 1 << JS_TABLE_METHOD_PTR | 1 << JS_TABLE_METHOD_DEF,
                      8);
    js_buffer_integer(&bytes, 0, 8);
    for (int table = 0; table < 3; table++)
        js_buffer_integer(&bytes, 2, 4);
    for (size_t i = 0; i < JS_COUNT(rows); i++)
        js_buffer_integer(&bytes, rows[i], 2);

    js_metadata metadata;
    JS_AUTO_BUFFER text = {0};
    assert_true(js_metadata_open(&metadata, js_buffer_bytes(&bytes), NULL, NULL));
    assert_true(js_name_member(&metadata, js_token(JS_TABLE_METHOD_DEF, 1), NULL, &text, NULL));
    assert_true(js_name_member(&metadata, js_token(JS_TABLE_METHOD_DEF, 2), NULL, &text, NULL));
    assert_false(js_name_member(&metadata, js_token(JS_TABLE_METHOD_DEF, 3), NULL, &text, NULL));
    assert_string_equal(js_buffer_text(&text), "B.firstA.second");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_mapped_and_bare_read_alike),
        cmocka_unit_test(missing_page_is_unreadable_or_not_needed),
        cmocka_unit_test(rebuilding_a_file_that_is_open_is_an_error),
        cmocka_unit_test(endless_names_are_refused),
        cmocka_unit_test(methods_are_found_through_a_table_of_pointers),
    };
    return cmocka_run_group_tests(tests, open_sample, close_sample);
}
