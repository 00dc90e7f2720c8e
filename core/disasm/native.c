#include "disasm/native.h"

#include "disasm/debug_info.h"
#include "support/text.h"
#include "target/demangle.h"
#include "target/module_image.h"

#include <fnmatch.h>

static bool symbol_matches(js_target *target, const char *pattern, const char *symbol, js_buffer *name) {
    js_buffer_truncate(name, 0);
    js_put_symbol(target, name, symbol);
    if (name->failed || !name->size)
        return false;
    if (strcmp(pattern, symbol) == 0 || strcmp(pattern, name->data) == 0)
        return true;
    js_buffer_truncate(name, strcspn(name->data, "(@"));
    for (const char *ending = name->data; ending; ending = strstr(ending, "::")) {
        ending += strspn(ending, ":");
        if (fnmatch(pattern, ending, 0) == 0)
            return true;
    }
    return false;
}

static int compare_addresses(const void *a, const void *b) {
    return JS_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool js_native_match(js_target *target, const char *pattern, js_addresses *starts, js_error *error) {
    JS_AUTO_BUFFER name = {0};
    JS_AUTO_FREE js_addresses found = {0};
    const js_module *module;
    for (size_t index = 0; (module = js_module_by_index(target, index)); index++) {
        Dwfl_Module *opened = js_module_dwfl(target, module, NULL);
        int count = opened ? dwfl_module_getsymtab(opened) : 0;
        for (int i = 0; i < count; i++) {
            GElf_Sym symbol;
            GElf_Addr address;
            const char *text = dwfl_module_getsym_info(opened, i, &symbol, &address, NULL, NULL, NULL);
            if (text && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                symbol_matches(target, pattern, text, &name) && !js_vector_push(&found, address))
                return js_fail_memory(error);
        }
    }
    js_vector_sort(&found, compare_addresses);
    for (size_t i = 0; i < found.count; i++)
        if ((!i || found.items[i] != found.items[i - 1]) && !js_vector_push(starts, found.items[i]))
            return js_fail_memory(error);
    return js_buffer_check(&name, error);
}

static bool find_bounds(js_target *target, const js_module *module, uint64_t address, uint64_t *start,
                        uint64_t *size, js_error *error) {
    Dwfl_Module *opened = js_module_dwfl(target, module, error);
    if (!opened)
        return false;
    GElf_Off offset;
    GElf_Sym symbol;
    bool has_symbol = dwfl_module_addrinfo(opened, address, &offset, &symbol, NULL, NULL, NULL) &&
                      GELF_ST_TYPE(symbol.st_info) != STT_OBJECT;
    if (has_symbol && offset < symbol.st_size) {
        *start = address - offset;
        *size = symbol.st_size;
        return true;
    }
    if (!js_module_function_bounds(target, module, address, start, size))
        return js_fail(error, JS_NOT_FOUND,
                       "no symbol or unwind information of %s has a function at 0x%" PRIx64,
                       js_path_base(module->path), address);
    /* The entry of a signal trampoline begins a byte before its label. */
    if (has_symbol && address - offset == *start + 1) {
        ++*start;
        --*size;
    }
    return true;
}

/* Runtimes make some stubs without a record of them. */
static bool capture_loose_code(js_capturer *capturer, js_target *target, uint64_t address, js_arena *arena,
                               js_body *body, js_error *error) {
    const js_mapping *mapping = js_target_mapping_at(target, address);
    if (!mapping || !(mapping->flags & JS_MAP_EXECUTE))
        return js_fail(error, JS_NOT_FOUND, "there is no method or native function at 0x%" PRIx64, address);
    if (!js_capture_range(capturer, address, js_measure_stub(capturer, address), arena, body, error))
        return false;
    body->identity.name = "[code outside any method]";
    return true;
}

bool js_capture_native(js_capturer *capturer, js_target *target, uint64_t address, js_arena *arena,
                       js_body *body, js_error *error) {
    const js_module *module = js_module_at(target, address);
    if (!module)
        return capture_loose_code(capturer, target, address, arena, body, error);
    uint64_t start, size;
    if (!find_bounds(target, module, address, &start, &size, error) ||
        !js_capture_range(capturer, start, size, arena, body, error))
        return false;
    js_native_place place = js_native_symbol(target, start);
    js_identity *identity = &body->identity;
    identity->assembly = js_path_base(module->path);
    identity->name = place.function && place.function_start == start
                         ? place.function
                         : js_arena_format(arena, "%s+0x%" PRIx64, identity->assembly, start - module->start);
    js_dwarf_lines(js_module_dwfl(target, module, NULL), start, size, arena, &body->lines);
    return identity->name || js_fail_memory(error);
}
