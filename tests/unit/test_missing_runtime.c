#include "runtime/runtime.h"

#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

extern const js_runtime_ops js_runtime_coreclr;

enum { BASE = 0x100000, SIZE = 0x4000 };

/* As in a small core: the library's headers, and nothing else of it. */
static const struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
} headers = {
    {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
     .e_type = ET_DYN,
     .e_machine = EM_X86_64,
     .e_version = EV_CURRENT,
     .e_phoff = sizeof(Elf64_Ehdr),
     .e_ehsize = sizeof(Elf64_Ehdr),
     .e_phentsize = sizeof(Elf64_Phdr),
     .e_phnum = 1},
    {.p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = SIZE, .p_memsz = SIZE},
};

static size_t read_headers(void *source, uint64_t address, void *buffer, size_t size) {
    (void)source;
    if (address != BASE)
        return 0;
    size = JS_MIN(size, sizeof headers);
    memcpy(buffer, &headers, size);
    return size;
}

static bool list_library(void *source, js_arena *paths, js_mappings *mappings, js_error *error) {
    (void)source;
    (void)paths;
    js_mapping library = {BASE, BASE + SIZE, 0, JS_MAP_READ, "/nonexistent/libcoreclr.so"};
    return js_vector_push(mappings, library) || js_fail_memory(error);
}

static void a_missing_library_is_not_taken_for_no_runtime(void **state) {
    (void)state;
    static const js_target_ops ops = {.read = read_headers, .mappings = list_library};
    js_target *target = js_target_create(&js_cpu_x64, &ops, NULL, NULL);
    js_error error;
    assert_null(js_runtime_detect(target, &error));
    assert_int_equal(error.status, JS_UNREADABLE);
    assert_non_null(strstr(error.message, "libcoreclr.so"));
    assert_null(js_runtime_open(&js_runtime_coreclr, target, NULL, NULL));
    js_target_destroy(target);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_missing_library_is_not_taken_for_no_runtime)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
