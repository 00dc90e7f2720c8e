/* A libFuzzer entry point for IA-64. An input that begins as an ELF file does is a loaded image to walk in,
 * and any other is one procedure's descriptors. */
#include "jitscope/ia64.h"
#include "command/unwindinfo/ia64_words.h"

#include <elf.h>

enum { STEP_LIMIT = 4, REGISTER_STRIDE = 23, START_WORDS = 5 };

static void exercise_descriptors(js_bytes bytes) {
    JS_AUTO_BUFFER text = {0};
    js_error error;
    for (js_ia64_reader reader = {.cursor.bytes = bytes}; !js_ia64_reader_at_end(&reader);) {
        js_ia64_descriptor descriptor = {0};
        if (!js_ia64_read_descriptor(&reader, &descriptor, &error))
            break;
        /* Putting each into words would take most of the time. */
        if (js_ia64_reader_at_end(&reader)) {
            js_ia64_descriptor_text(&text, &descriptor);
            json_decref(js_ia64_descriptor_json(&descriptor));
        }
    }
    JS_CLEANUP(js_ia64_workspace_deinit) js_ia64_workspace workspace = {0};
    js_ia64_rule rule;
    uint64_t predicates = js_hash(bytes.data, bytes.size, 0);
    js_ia64_rule_at(&workspace, bytes, UINT32_MAX, ~predicates, &rule, &error);
    if (js_ia64_rule_at(&workspace, bytes, predicates % (bytes.size + 1), predicates, &rule, &error)) {
        js_ia64_rule_text(&text, &rule);
        json_decref(js_ia64_rule_json(&rule));
    }
}

/* The image is repeated through the lower half of the address space, so it is the stacks too. */
static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    const js_bytes *image = context;
    if (address > INT64_MAX)
        return 0;
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (address + done) % image->size;
        part = JS_MIN(size - done, image->size - offset);
        memcpy((uint8_t *)buffer + done, image->data + offset, part);
    }
    return size;
}

static js_ia64_host host_of(js_bytes *image);

static bool find_table(void *context, uint64_t ip, js_ia64_table *table, js_error *error) {
    (void)ip;
    js_ia64_host host = host_of(context);
    return js_ia64_table_of_image(&host, 0, table, error);
}

static js_ia64_host host_of(js_bytes *image) {
    return (js_ia64_host){image, image->data[EI_DATA] == ELFDATA2MSB, read_memory, find_table, NULL};
}

static void ask_about_frame(js_ia64_unwinder *unwinder, unsigned first) {
    js_error error;
    js_ia64_get_procedure(unwinder, &(js_ia64_procedure){0}, &error);
    js_ia64_get_symbol(unwinder, &(js_ia64_symbol){0}, &error);
    for (unsigned number = first; number <= JS_IA64_REGISTER_COUNT; number += REGISTER_STRIDE) {
        js_ia64_get_register(unwinder, number, &(uint64_t){0}, NULL);
        js_ia64_get_float(unwinder, number, &(js_ia64_float){0}, NULL);
        js_ia64_get_nat(unwinder, number, &(bool){0}, NULL);
        js_ia64_get_location(unwinder, number);
    }
}

/* The last words are ip, sp, bsp, cfm, and the value of the registers that a step needs. */
static void exercise_image(js_bytes image) {
    static const unsigned given[] = {JS_IA64_BR, JS_IA64_PR, JS_IA64_RNAT, JS_IA64_UNAT, JS_IA64_GR + 4};
    uint64_t start[START_WORDS];
    memcpy(start, image.data + image.size - sizeof start, sizeof start);
    js_ia64_host host = host_of(&image);
    js_ia64_unwinder *unwinder = js_ia64_create(&host, NULL);
    if (!unwinder)
        abort();
    js_ia64_start(unwinder, start[0], start[1], start[2], start[3]);
    js_ia64_set_register(unwinder, JS_IA64_PFS, start[3], false);
    js_ia64_set_float(unwinder, JS_IA64_FR + 2, (js_ia64_float){start[4], 0});
    for (size_t i = 0; i < JS_COUNT(given); i++)
        js_ia64_set_register(unwinder, given[i], start[4], start[4] & 1);
    js_error error;
    for (unsigned step = 0; step < STEP_LIMIT && js_ia64_step(unwinder, &error) == JS_IA64_STEPPED; step++)
        ask_about_frame(unwinder, (image.data[EI_PAD] + step) % REGISTER_STRIDE);
    js_ia64_destroy(unwinder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= sizeof(Elf64_Ehdr) && memcmp(data, ELFMAG, SELFMAG) == 0)
        exercise_image((js_bytes){data, size});
    else
        exercise_descriptors((js_bytes){data, size});
    return 0;
}
