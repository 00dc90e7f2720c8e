#include "disasm/flow.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { ADDRESS = 0x1000, CODE_LIMIT = 256 };

typedef struct code {
    uint8_t data[CODE_LIMIT];
    size_t size;
} code;

static code from_hex(const char *hex) {
    code result = {0};
    for (; *hex; hex += 2) {
        hex += strspn(hex, " ");
        result.data[result.size++] = strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    }
    return result;
}

static js_instruction decode(js_decoder *decoder, const char *hex) {
    code bytes = from_hex(hex);
    js_instruction instruction;
    assert_true(js_decode(decoder, (js_bytes){bytes.data, bytes.size}, ADDRESS, &instruction));
    assert_int_equal(instruction.size, bytes.size);
    return instruction;
}

static void assert_text(js_decoder *decoder, const char *hex, js_syntax syntax, const char *name,
                        const char *expected) {
    code bytes = from_hex(hex);
    js_instruction_text text;
    assert_true(js_format(decoder, (js_bytes){bytes.data, bytes.size}, ADDRESS, syntax, &text));
    JS_AUTO_BUFFER out = {0};
    js_instruction_print(&text, (const char *[JS_OPERAND_LIMIT]){name, name, name}, &out, NULL);
    assert_string_equal(out.data, expected);
}

static void classifies_each_instruction_set(void **state) {
    (void)state;
    static const struct {
        js_isa isa;
        const char *hex, *text;
        js_flow flow;
        unsigned traits;
        uint64_t target;
    } cases[] = {
        {JS_ISA_X64, "e8 10000000", "call    0x1015", JS_FLOW_CALL, 0, 0x1015},
        {JS_ISA_X64, "ff25 f0ffffff", "jmp     qword ptr [0xff6]", JS_FLOW_JUMP, 0, 0xff6},
        {JS_ISA_X64, "7f 02", "jg      0x1004", JS_FLOW_BRANCH, 0, 0x1004},
        {JS_ISA_X64, "c3", "ret", JS_FLOW_RETURN, 0, 0},
        {JS_ISA_X64, "cc", "int3", JS_FLOW_TRAP, 0, 0},
        {JS_ISA_X64, "0f1f4000", "nop     dword ptr [rax]", JS_FLOW_NEXT, JS_IS_NOP, 0},
        {JS_ISA_X64, "f0ff00", "lock inc dword ptr [rax]", JS_FLOW_NEXT, JS_IS_LOCKED, 0},
        {JS_ISA_X64, "48f7f1", "div     rcx", JS_FLOW_NEXT, JS_IS_CLOBBERING, 0},
        {JS_ISA_X64, "62f17c49104001", "vmovups zmm0 {k1}, zmmword ptr [rax+0x40]", JS_FLOW_NEXT,
         JS_IS_SINGLE, 0},
        {JS_ISA_X86, "e9 00f0ffff", "jmp     0x5", JS_FLOW_JUMP, 0, 5},
        {JS_ISA_X86, "40", "inc     eax", JS_FLOW_NEXT, 0, 0},
        {JS_ISA_ARM64, "04000094", "bl      #0x1010", JS_FLOW_CALL, 0, 0x1010},
        {JS_ISA_ARM64, "40000054", "b.eq    #0x1008", JS_FLOW_BRANCH, 0, 0x1008},
        {JS_ISA_ARM64, "410000b4", "cbz     x1, #0x1008", JS_FLOW_BRANCH, 0, 0x1008},
        {JS_ISA_ARM64, "c0035fd6", "ret", JS_FLOW_RETURN, 0, 0},
        {JS_ISA_ARM64, "1f2003d5", "nop", JS_FLOW_NEXT, JS_IS_NOP, 0},
        {JS_ISA_ARM64, "41fce0c8", "casal   x0, x1, [x2]", JS_FLOW_NEXT, JS_IS_LOCKED, 0},
        {JS_ISA_ARM64, "4100e0b8", "ldaddal w0, w1, [x2]", JS_FLOW_NEXT, JS_IS_LOCKED, 0},
        {JS_ISA_ARM64, "e0c3bf38", "ldaprb  w0, [sp]", JS_FLOW_NEXT, 0, 0},
        {JS_ISA_ARM64, "20805fd9", "ldapur  x0, [x1, #-8]", JS_FLOW_NEXT, 0, 0},
        {JS_ISA_THUMB, "00f002f8", "bl      #0x1008", JS_FLOW_CALL, 0, 0x1008},
        {JS_ISA_THUMB, "01d0", "beq     #0x1006", JS_FLOW_BRANCH, 0, 0x1006},
        {JS_ISA_THUMB, "10bd", "pop     {r4, pc}", JS_FLOW_RETURN, 0, 0},
        {JS_ISA_THUMB, "7047", "bx      lr", JS_FLOW_RETURN, 0, 0},
    };
    for (size_t i = 0; i < JS_COUNT(cases); i++) {
        JS_AUTO_DECODER *decoder = js_decoder_create(cases[i].isa, NULL);
        js_instruction instruction = decode(decoder, cases[i].hex);
        assert_text(decoder, cases[i].hex, JS_SYNTAX_INTEL, NULL, cases[i].text);
        assert_int_equal(instruction.flow, cases[i].flow);
        assert_int_equal(instruction.traits & cases[i].traits, cases[i].traits);
        if (cases[i].target)
            assert_int_equal(js_instruction_target(&instruction)->value, cases[i].target);
    }
}

static void puts_names_in_place_of_numbers(void **state) {
    (void)state;
    JS_AUTO_DECODER *decoder = js_decoder_create(JS_ISA_X64, NULL);
    assert_text(decoder, "488b45f8", JS_SYNTAX_INTEL, "x", "mov     rax, qword ptr [rbp+x]");
    assert_text(decoder, "488b45f8", JS_SYNTAX_ATT, "x", "mov     x(%rbp), %rax");
    assert_text(decoder, "ff1510000000", JS_SYNTAX_ATT, "x", "call    *x");
    assert_text(decoder, "b8ffffffff", JS_SYNTAX_ATT, "x", "mov     $x, %eax");
}

static void tells_sources_from_targets(void **state) {
    (void)state;
    JS_AUTO_DECODER *x64 = js_decoder_create(JS_ISA_X64, NULL);
    js_instruction store = decode(x64, "48895f08"); /* mov [rdi+8], rbx */
    assert_int_equal(js_decoder_register(x64, js_instruction_target(&store)->base), JS_X64_RDI);
    assert_int_equal(js_instruction_target(&store)->value, 8);
    assert_int_equal(js_decoder_register(x64, js_instruction_source(&store)->base), JS_X64_RBX);
    js_instruction compare = decode(x64, "4839d8");
    assert_null(js_instruction_target(&compare));
}

static void knows_which_pairs_fuse(void **state) {
    (void)state;
    static const struct {
        const char *first, *second;
        bool fuses;
    } pairs[] = {
        {"85c0", "7800", true},    /* test, js */
        {"39d8", "7800", false},   /* cmp, js */
        {"39d8", "7200", true},    /* cmp, jb */
        {"ffc8", "7200", false},   /* dec, jb */
        {"ffc8", "7500", true},    /* dec, jne */
        {"833805", "7400", false}, /* cmp of memory with a number, je */
        {"89d8", "7400", false},   /* mov, je */
        {"7400", "7400", false},
    };
    JS_AUTO_DECODER *decoder = js_decoder_create(JS_ISA_X64, NULL);
    for (size_t i = 0; i < JS_COUNT(pairs); i++) {
        js_instruction first = decode(decoder, pairs[i].first), second = decode(decoder, pairs[i].second);
        assert_int_equal(js_instructions_fuse(&first, &second), pairs[i].fuses);
    }
}

static uint64_t next_random(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *seed >> 32;
}

/* Each encoding is decoded with one tail and then with another, and must come out as in a new decoder. */
static void remembered_forms_decode_as_new_ones(void **state) {
    (void)state;
    static const uint8_t leads[] = {0x62, 0xc4, 0xc5, 0x0f, 0x48, 0x66, 0x67, 0xc7};
    uint64_t seed = 1;
    size_t compared = 0;
    for (js_isa isa = JS_ISA_X86; isa <= JS_ISA_X64; isa++) {
        JS_AUTO_DECODER *used = js_decoder_create(isa, NULL);
        for (int round = 0; round < 10000; round++) {
            uint8_t bytes[JS_INSTRUCTION_LIMIT];
            js_instruction got, expected;
            for (size_t i = 0; i < sizeof bytes; i++)
                bytes[i] = next_random(&seed);
            if (round % 2)
                memcpy(bytes,
                       round % 4 == 1 ? (uint8_t[]){0x62, 0xf1, 0x7c} : &leads[round / 4 % sizeof leads],
                       round % 4 == 1 ? 3 : 1);
            if (!js_decode(used, (js_bytes){bytes, sizeof bytes}, ADDRESS, &got))
                continue;
            bytes[got.size - 1] = next_random(&seed);
            js_bytes view = {bytes, round % 7 ? sizeof bytes : got.size - 1U};
            JS_AUTO_DECODER *fresh = js_decoder_create(isa, NULL);
            bool is_valid = js_decode(fresh, view, 0, &expected);
            assert_int_equal(js_decode(used, view, 0, &got), is_valid);
            assert_int_equal(js_decode_size(used, view), is_valid ? expected.size : 0);
            if (is_valid)
                assert_memory_equal(&got, &expected,
                                    offsetof(js_instruction, operands) +
                                        expected.operand_count * sizeof(js_operand));
            compared += is_valid;
        }
    }
    assert_true(compared > 5000);
}

static size_t read_code(void *source, uint64_t address, void *buffer, size_t size) {
    const code *memory = source;
    if (address - ADDRESS >= memory->size)
        return 0;
    size = JS_MIN(size, memory->size - (address - ADDRESS));
    memcpy(buffer, memory->data + (address - ADDRESS), size);
    return size;
}

/* A letter for each byte: I begins an instruction, D is data, P is padding and ? is unknown. */
static void map_bytes(code *bytes, char *map) {
    js_flow_walk walk = {.decoder = js_decoder_create(JS_ISA_X64, NULL),
                         .target =
                             js_target_create(&js_cpu_x64, &(js_target_ops){.read = read_code}, bytes, NULL)};
    assert_true(js_flow_begin(&walk, (js_bytes){bytes->data, bytes->size}, ADDRESS, NULL) &&
                js_flow_finish(&walk, NULL));
    size_t covered = 0;
    for (size_t i = 0; i < walk.instructions.count; i++) {
        const js_instruction *instruction = &walk.instructions.items[i];
        memset(map + (instruction->address - ADDRESS), '-', instruction->size);
        map[instruction->address - ADDRESS] = 'I';
        covered += instruction->size;
    }
    for (size_t i = 0; i < walk.gaps.count; i++) {
        memset(map + walk.gaps.items[i].offset, "?DP"[walk.gaps.items[i].kind], walk.gaps.items[i].size);
        covered += walk.gaps.items[i].size;
    }
    assert_int_equal(covered, bytes->size);
    js_decoder_destroy(walk.decoder);
    js_target_destroy(walk.target);
    js_flow_deinit(&walk);
}

static void data_is_not_decoded_as_code(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        /* A constant after a call that does not return, with and without padding. */
        {"f30f1005 05000000 e8 00100000 90909090", "I-------I----DDDD"},
        {"f30f1005 08000000 e8 00100000 000000 90909090", "I-------I----PPPDDDD"},
        /* Rubbish before a constant. */
        {"f30f1005 04000000 c3 eb02c3 90909090", "I-------IPPPDDDD"},
        /* Bytes that are jumped over, and alignment. */
        {"eb02 31c0 c3", "I-??I"},
        {"eb02 6690 c3", "I-I-I"},
        /* The body of a loop that is entered at its end. */
        {"eb02 ffc8 75fc c3", "I-I-I-I"},
        /* A table of addresses within the function: jmp [rax*8+0x100e]. */
        {"83f801 7708 ff24c5 0e100000 c3 c3 0c10000000000000 0d10000000000000",
         "I--I-I------IIDDDDDDDDDDDDDDDD"},
    };
    for (size_t i = 0; i < JS_COUNT(cases); i++) {
        code bytes = from_hex(cases[i][0]);
        char map[CODE_LIMIT + 1] = "";
        map_bytes(&bytes, map);
        assert_string_equal(map, cases[i][1]);
    }
}

static void any_bytes_are_covered_once(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        code bytes = {.size = next_random(&seed) % CODE_LIMIT};
        for (size_t i = 0; i < bytes.size; i++)
            bytes.data[i] = next_random(&seed) % 4 ? next_random(&seed) : 0x70;
        char map[CODE_LIMIT + 1] = "";
        map_bytes(&bytes, map);
        assert_int_equal(strlen(map), bytes.size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifies_each_instruction_set),
        cmocka_unit_test(puts_names_in_place_of_numbers),
        cmocka_unit_test(tells_sources_from_targets),
        cmocka_unit_test(knows_which_pairs_fuse),
        cmocka_unit_test(remembered_forms_decode_as_new_ones),
        cmocka_unit_test(data_is_not_decoded_as_code),
        cmocka_unit_test(any_bytes_are_covered_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
