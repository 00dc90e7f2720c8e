/* Hearing of new code: every method passes through one hidden function on its way into a domain's table. */
#include "runtime/watch.h"

#include "runtime/mono/assemblies.h"
#include "runtime/mono/code.h"
#include "runtime/mono/cpu.h"
#include "target/module_image.h"

static js_mono_text section_named(js_mono *mono, const char *name) {
    GElf_Shdr header;
    uint64_t bias;
    js_bytes file = {0};
    js_mono_text found = {0};
    Elf *elf = js_module_elf(mono->target, mono->module, &bias, NULL);
    if (elf && js_module_section(mono->target, mono->module, name, &header) &&
        (file.data = (const uint8_t *)elf_rawfile(elf, &file.size)) &&
        js_bytes_slice(file, header.sh_offset, header.sh_size, &found.bytes))
        found.address = header.sh_addr;
    return found;
}

/* It is mono_jit_info_table_add, the only function with this assertion. */
static bool find_hook(js_runtime *runtime, uint64_t *address, js_error *error) {
    static const char assertion[] = "ji->d.method != NULL";
    js_mono *mono = runtime->state;
    js_mono_text constants = section_named(mono, ".rodata");
    const uint8_t *text =
        constants.address ? memmem(constants.bytes.data, constants.bytes.size, assertion, sizeof assertion)
                          : NULL;
    uint64_t use = text ? mono->cpu->find_use(section_named(mono, ".text"),
                                              constants.address + (text - constants.bytes.data))
                        : 0;
    uint64_t size;
    return (use && js_module_function_bounds(mono->target, mono->module, use, address, &size)) ||
           js_fail(error, JS_UNSUPPORTED, "cannot find where %s registers new code", mono->module->path);
}

/* An AOT image's methods are not announced, but its PLT is, as a trampoline without a name. */
static bool is_plt(const js_mono *mono, const js_mono_entry *entry) {
    return !js_mono_word(mono, entry->owner + mono->layout.trampoline.name) &&
           mono->cpu->begins_plt(js_mono_u32(mono, entry->code));
}

static bool read_news(js_runtime *runtime, const js_registers *registers, js_news *news, js_error *error) {
    js_mono *mono = runtime->state;
    uint64_t domain = registers->values[mono->cpu->arguments[0]];
    js_mono_entry entry;
    *news = (js_news){JS_NEWS_NONE};
    if (!js_mono_entry_read(mono, registers->values[mono->cpu->arguments[1]], &entry, error))
        return false;
    if (entry.is_trampoline)
        news->kind = is_plt(mono, &entry) ? JS_NEWS_ASSEMBLY : JS_NEWS_NONE;
    else if (js_mono_is_own_code(mono, &entry))
        *news = (js_news){JS_NEWS_CODE, js_mono_code_of(mono, &entry, domain)};
    return true;
}

const js_watch_ops js_mono_watch = {
    /* The runtime calls this just before it loads its first managed type. */
    .started_function = "mono_install_runtime_cleanup",
    .hook = find_hook,
    .news = read_news,
    .assemblies = js_mono_visit_assemblies,
};
