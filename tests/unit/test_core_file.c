#include "support/file.h"
#include "target/core_file.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/procfs.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The notes are made of the host's structures. */
#ifdef __aarch64__
enum { MACHINE = EM_AARCH64, KERNEL_PC = 32 };
#else
enum { MACHINE = EM_X86_64, KERNEL_PC = 16 };
#endif

enum { TID = 4000, PAGE = 4096, DUMPED = 0x10000, MAPPED = 0x20000, PC = MAPPED + 4 };

/* One thread, a page that was dumped, and a page that is left to a mapped file. */
typedef struct core_image {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    struct {
        Elf64_Nhdr header;
        char owner[8];
        uint8_t status[sizeof(struct elf_prstatus)];
    } thread;
    struct __attribute__((packed)) {
        Elf64_Nhdr header;
        char owner[8];
        uint64_t count, page_size, start, end, page;
        char path[32];
    } files;
    char dumped[PAGE];
} core_image;

typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

static void memory_file_deinit(memory_file *file) {
    close(file->descriptor);
}

static memory_file memory_file_of(const void *data, size_t size) {
    memory_file file = {.descriptor = memfd_create("test", 0)};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    assert_true(js_file_write_all(file.descriptor, (js_bytes){data, size}));
    return file;
}

static core_image make_core(const char *mapped_path) {
    enum { NOTE_HEADER = sizeof(Elf64_Nhdr) + 8 };
    core_image core = {
        .header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   ET_CORE,
                   MACHINE,
                   EV_CURRENT,
                   .e_phoff = offsetof(core_image, segments),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = JS_COUNT(core.segments)},
        .segments = {{PT_NOTE, 0, offsetof(core_image, thread),
                      .p_filesz = sizeof core.thread + sizeof core.files},
                     {PT_LOAD, PF_R | PF_W, offsetof(core_image, dumped), DUMPED, .p_filesz = PAGE,
                      .p_memsz = PAGE},
                     {PT_LOAD, PF_R | PF_X, 0, MAPPED, .p_memsz = PAGE}},
        .thread = {{sizeof "CORE", sizeof core.thread - NOTE_HEADER, NT_PRSTATUS}, "CORE", {0}},
        .files = {{sizeof "CORE", sizeof core.files - NOTE_HEADER, NT_FILE},
                  "CORE",
                  1,
                  PAGE,
                  MAPPED,
                  MAPPED + PAGE,
                  1,
                  ""},
        .dumped = "in the core",
    };
    struct elf_prstatus status = {.pr_pid = TID, .pr_reg[KERNEL_PC] = PC};
    memcpy(core.thread.status, &status, sizeof status);
    snprintf(core.files.path, sizeof core.files.path, "%s", mapped_path);
    return core;
}

static js_target *open_core(const core_image *core, size_t size, js_error *error) {
    JS_CLEANUP(memory_file_deinit) memory_file file = memory_file_of(core, size);
    return js_core_file_open(file.path, NULL, NULL, error);
}

static void assert_text_at(js_target *target, uint64_t address, const char *expected) {
    JS_AUTO_BUFFER text = {0};
    assert_true(js_target_read_string(target, address, PAGE, &text, NULL));
    assert_string_equal(js_buffer_text(&text), expected);
}

static void assert_unreadable(js_target *target, uint64_t address, const char *cause) {
    uint64_t word;
    js_error error;
    assert_false(js_target_read_u64(target, address, &word, &error));
    assert_int_equal(error.status, JS_UNREADABLE);
    assert_non_null(strstr(error.message, cause));
}

static void memory_comes_from_the_core_and_from_mapped_files(void **state) {
    (void)state;
    const char pages[2][PAGE] = {"not mapped", "in the file"};
    JS_CLEANUP(memory_file_deinit) memory_file mapped = memory_file_of(pages, sizeof pages);
    core_image core = make_core(mapped.path);
    js_target *target = open_core(&core, sizeof core, NULL);
    const js_threads *threads = js_target_threads(target, NULL);
    assert_int_equal(threads->count, 1);
    assert_int_equal(threads->items[0].tid, TID);
    assert_int_equal(threads->items[0].registers.values[js_cpu_of_elf_machine(MACHINE)->pc], PC);
    assert_text_at(target, DUMPED, "in the core");
    assert_text_at(target, MAPPED, "in the file");
    assert_unreadable(target, DUMPED + PAGE - 4, "lacks");
    assert_unreadable(target, UINT64_MAX - 3, "lacks");
    js_target_destroy(target);
}

static void what_is_missing_is_named(void **state) {
    (void)state;
    core_image core = make_core("/nowhere/library.so");
    js_target *target = open_core(&core, offsetof(core_image, dumped) + 100, NULL);
    assert_text_at(target, DUMPED, "in the core");
    assert_unreadable(target, DUMPED + 200, "truncated");
    assert_unreadable(target, MAPPED, "/nowhere/library.so");
    js_target_destroy(target);
}

static void a_core_cut_before_its_thread_is_refused(void **state) {
    (void)state;
    core_image core = make_core("/nowhere");
    for (size_t size = 0; size < offsetof(core_image, files); size++) {
        js_error error = {0};
        assert_null(open_core(&core, size, &error));
        assert_true(error.message[0]);
    }
}

static void damaged_headers_give_an_error_or_a_usable_target(void **state) {
    (void)state;
    unsigned seed = 1, opened = 0;
    for (int round = 0; round < 3000; round++) {
        core_image core = make_core("/nowhere");
        for (int change = 0; change < 4; change++)
            ((uint8_t *)&core)[rand_r(&seed) % offsetof(core_image, files.path)] =
                round % 2 ? 0xff : rand_r(&seed);
        js_error error = {0};
        js_target *target = open_core(&core, sizeof core, &error);
        assert_true(target || error.message[0]);
        if (!target)
            continue;
        opened++;
        char bytes[2 * PAGE];
        const js_mappings *mappings = js_target_mappings(target, NULL);
        for (size_t i = 0; i < mappings->count; i++) {
            assert_true(mappings->items[i].start < mappings->items[i].end);
            js_target_read_some(target, mappings->items[i].end - 8, bytes, sizeof bytes);
        }
        js_target_destroy(target);
    }
    assert_true(opened > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_comes_from_the_core_and_from_mapped_files),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(a_core_cut_before_its_thread_is_refused),
        cmocka_unit_test(damaged_headers_give_an_error_or_a_usable_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
