#include "runtime/clr_functions.h"

#include "format/arm64_unwind.h"

static bool read_x64(js_target *target, uint64_t entry_address, js_clr_function *function, js_error *error) {
    uint8_t entry[12];
    if (!js_target_read(target, entry_address, entry, sizeof entry, error))
        return false;
    function->start = function->base + js_le32(entry);
    function->end = function->base + js_le32(entry + 4);
    function->unwind = js_le32(entry + 8);
    return true;
}

static bool add_x64_rows(js_target *target, const js_clr_function *function, js_bytes code, uint32_t offset,
                         js_rule_rows *rows, js_error *error) {
    uint8_t record[JS_WINDOWS_UNWIND_LIMIT + 2];
    uint64_t address = function->base + function->unwind;
    return js_target_read(target, address, record, 4, error) &&
           js_target_read(target, address, record, js_windows_unwind_size(record), error) &&
           js_windows_unwind_rows((js_bytes){record, js_windows_unwind_size(record)}, code, offset, rows,
                                  error);
}

/* `header` gets the start of the record, if there is one. */
static bool read_arm64_header(js_target *target, const js_clr_function *function,
                              uint8_t header[JS_ARM64_UNWIND_HEADER], js_arm64_unwind *unwind,
                              js_error *error) {
    *unwind = (js_arm64_unwind){.entry = function->unwind};
    if (js_arm64_unwind_is_packed(function->unwind))
        return true;
    unwind->record = (js_bytes){header, JS_ARM64_UNWIND_HEADER};
    return js_target_read(target, function->base + function->unwind, header, JS_ARM64_UNWIND_HEADER, error);
}

static bool read_arm64(js_target *target, uint64_t entry_address, js_clr_function *function,
                       js_error *error) {
    uint8_t entry[8], header[JS_ARM64_UNWIND_HEADER];
    js_arm64_unwind unwind;
    if (!js_target_read(target, entry_address, entry, sizeof entry, error))
        return false;
    function->start = function->base + js_le32(entry);
    function->unwind = js_le32(entry + 4);
    if (!read_arm64_header(target, function, header, &unwind, error))
        return false;
    function->end = function->start + js_arm64_function_size(unwind);
    return true;
}

static bool read_arm64_unwind(js_target *target, const js_clr_function *function, js_buffer *storage,
                              js_arm64_unwind *unwind, js_error *error) {
    uint8_t header[JS_ARM64_UNWIND_HEADER];
    js_arm64_unwind start;
    if (!read_arm64_header(target, function, header, &start, error))
        return false;
    *unwind = (js_arm64_unwind){.entry = start.entry};
    if (!start.record.size)
        return true;
    void *record = js_buffer_extend(storage, js_arm64_unwind_size(start.record));
    unwind->record = js_buffer_bytes(storage);
    return js_buffer_check(storage, error) &&
           js_target_read(target, function->base + function->unwind, record, storage->size, error);
}

static bool add_arm64_rows(js_target *target, const js_clr_function *function, js_bytes code, uint32_t offset,
                           js_rule_rows *rows, js_error *error) {
    JS_AUTO_BUFFER storage = {0};
    js_arm64_unwind unwind;
    return read_arm64_unwind(target, function, &storage, &unwind, error) &&
           js_arm64_unwind_rows(unwind, code, offset, rows, error);
}

static bool is_arm64_fragment(js_target *target, const js_clr_function *function) {
    JS_AUTO_BUFFER storage = {0};
    js_arm64_unwind unwind;
    return read_arm64_unwind(target, function, &storage, &unwind, NULL) && js_arm64_is_fragment(unwind);
}

static const struct form {
    const js_cpu *cpu;
    size_t entry_size;
    bool (*read)(js_target *target, uint64_t entry_address, js_clr_function *function, js_error *error);
    bool (*add_rows)(js_target *target, const js_clr_function *function, js_bytes code, uint32_t offset,
                     js_rule_rows *rows, js_error *error);
    bool (*is_fragment)(js_target *target, const js_clr_function *function); /* may be NULL */
} forms[] = {
    {&js_cpu_x64, 12, read_x64, add_x64_rows, NULL},
    {&js_cpu_arm64, 8, read_arm64, add_arm64_rows, is_arm64_fragment},
};

static const struct form *form_of(js_target *target) {
    for (size_t i = 0; i < JS_COUNT(forms); i++)
        if (forms[i].cpu == js_target_cpu(target))
            return &forms[i];
    return NULL;
}

bool js_clr_function_read(js_target *target, uint64_t base, uint64_t functions, uint32_t index,
                          js_clr_function *function, js_error *error) {
    const struct form *form = form_of(target);
    *function = (js_clr_function){.base = base};
    return form ? form->read(target, functions + index * form->entry_size, function, error)
                : js_fail(error, JS_UNSUPPORTED, "the unwind rules of %s code are not read",
                          js_target_cpu(target)->name);
}

bool js_clr_function_rows(js_target *target, const js_clr_function *function, uint32_t offset,
                          js_rule_rows *rows, js_error *error) {
    size_t size = function->end - function->start;
    JS_AUTO_FREE uint8_t *code = malloc(size + 1);
    if (!code)
        return js_fail_memory(error);
    /* A small dump keeps only the code around each pc. That can cost the epilogs, where no caller stands. */
    size = js_target_read_some(target, function->start, code, size);
    return form_of(target)->add_rows(target, function, (js_bytes){code, size}, offset, rows, error);
}

bool js_clr_function_is_fragment(js_target *target, const js_clr_function *function) {
    const struct form *form = form_of(target);
    return form->is_fragment && form->is_fragment(target, function);
}
