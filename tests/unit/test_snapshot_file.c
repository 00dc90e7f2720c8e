#include "runtime/snapshot_format.h"
#include "snapshot_exercise.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <zstd.h>

#include <cmocka.h>

enum { HEADER_SIZE = JS_SNAPSHOT_MAGIC_SIZE + sizeof(uint32_t), ROOM = 1024 };

static void encode_sample(js_buffer *file) {
    /* call; lea rcx, [rip]; nop; jz; jmp rcx; ret; two bytes of data */
    static const uint8_t code[] = {0xe8, 0, 1,    0,    0, 0x48, 0x8d, 0x0d, 9, 0,
                                   0,    0, 0x90, 0x74, 2, 0xff, 0xe1, 0xc3, 6, 7};
    static const uint32_t targets[] = {13, 17}, funclets[] = {17};
    static const js_reference references[] = {
        {.offset = 0, .place = JS_AT_VALUE, .kind = JS_REFERENT_METHOD, .name = "App.Callee()"},
        {.offset = 5,
         .place = JS_AT_MEMORY,
         .kind = JS_REFERENT_TABLE,
         .targets = targets,
         .target_count = 2},
    };
    static const js_gap gap = {18, 2, JS_GAP_DATA};
    static const js_clause clause = {JS_FILTER, 0, 5, 17, 18, 15};
    static const js_line_row rows[] = {{0, 7, 3, false, "App.cs"}, {.offset = 12}};
    js_body body = {.identity = {"App.Work", "(int)", "App.dll", NULL},
                    .address = UINT64_MAX - 99,
                    .code = {code, sizeof code},
                    .references = references,
                    .reference_count = JS_COUNT(references),
                    .gaps = &gap,
                    .gap_count = 1,
                    .clauses = {&clause, 1},
                    .funclets = {funclets, 1},
                    .lines = {rows, JS_COUNT(rows), 5},
                    .gc_info = {code, 3},
                    .gc_format = 4};
    JS_AUTO_SNAPSHOT snapshot = {.elf_machine = EM_X86_64};
    assert_true(js_snapshot_add_fact(&snapshot, JS_FACT_RUNTIME, "Sample 1.0", NULL));
    assert_true(js_vector_push(&snapshot.bodies, body));
    assert_true(js_snapshot_encode(&snapshot, file, NULL));
}

static void every_part_survives_the_file(void **state) {
    (void)state;
    JS_AUTO_BUFFER file = {0};
    JS_AUTO_BUFFER again = {0};
    JS_AUTO_SNAPSHOT snapshot = {0};
    encode_sample(&file);
    assert_true(js_snapshot_decode(js_buffer_bytes(&file), &snapshot, NULL));
    const js_body *body = snapshot.bodies.items;
    assert_string_equal(js_snapshot_fact(&snapshot, JS_FACT_RUNTIME), "Sample 1.0");
    assert_null(body->identity.tier);
    assert_int_equal(body->address, UINT64_MAX - 99);
    assert_int_equal(body->references[1].targets[1], 17);
    assert_int_equal(body->gaps[0].kind, JS_GAP_DATA);
    assert_int_equal(body->clauses.items[0].filter_start, 15);
    assert_int_equal(body->funclets.starts[0], 17);
    assert_string_equal(body->lines.rows[0].file, "App.cs");
    assert_int_equal(body->gc_info.size, 3);
    assert_true(js_snapshot_encode(&snapshot, &again, NULL));
    assert_int_equal(again.size, file.size);
    assert_memory_equal(again.data, file.data, file.size);
}

/* The damage is done under the checksum, so that it reaches the reader and the differ. */
static void damaged_contents_are_refused_or_harmless(void **state) {
    (void)state;
    JS_AUTO_BUFFER file = {0};
    JS_AUTO_SNAPSHOT sound = {0};
    encode_sample(&file);
    assert_true(js_snapshot_decode(js_buffer_bytes(&file), &sound, NULL));
    uint8_t contents[ROOM], damaged[ROOM];
    size_t size = ZSTD_decompress(contents, ROOM, file.data + HEADER_SIZE, file.size - HEADER_SIZE);
    assert_false(ZSTD_isError(size));

    unsigned seed = 1, refused = 0, rounds = 4000;
    for (unsigned round = 0; round < rounds; round++) {
        memcpy(damaged, contents, size);
        for (unsigned i = 0; i <= round % 3; i++) {
            size_t position = rand_r(&seed) % size;
            damaged[position] = rand_r(&seed) % (round % 2 ? 256 : 24);
        }
        JS_AUTO_SNAPSHOT snapshot = {0};
        js_error error;
        if (decode_snapshot_contents((js_bytes){damaged, size}, &snapshot, &error)) {
            assert_true(exercise_reports(&sound, &snapshot) || snapshot.elf_machine != EM_X86_64);
        } else {
            assert_int_equal(error.status, JS_CORRUPT);
            refused++;
        }
    }
    assert_in_range(refused, rounds / 10, rounds - rounds / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_survives_the_file),
        cmocka_unit_test(damaged_contents_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
