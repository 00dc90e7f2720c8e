#include "runtime/mono/globals.h"

#include "runtime/mono/cpu.h"

#include <gelf.h>

uint64_t js_mono_static_used_by(js_mono *mono, const char *function, js_mono_recogniser *recognise) {
    uint8_t code[512];
    uint64_t address;
    if (!js_module_export(mono->target, mono->module, function, &address))
        return 0;
    js_bytes bytes = {code, js_target_read_some(mono->target, address, code, sizeof code)};
    return mono->cpu->find_static(mono, (js_mono_text){address, bytes}, recognise);
}

js_address_range js_mono_writable_data(js_mono *mono) {
    enum { DATA_LIMIT = 64 << 20 };
    js_address_range data = {0};
    uint64_t bias;
    Elf *elf = js_module_elf(mono->target, mono->module, &bias, NULL);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) && segment.p_memsz <= DATA_LIMIT) {
            uint64_t start = bias + segment.p_vaddr, end = start + segment.p_memsz;
            data = (js_address_range){start, end - end % JS_MONO_WORD};
        }
    return data;
}

uint64_t js_mono_static_anywhere(js_mono *mono, js_mono_recogniser *recognise) {
    js_address_range data = js_mono_writable_data(mono);
    /* What is sought starts out as zero, and such variables come last. It points to the heap. */
    for (uint64_t address = data.end; address >= data.start + JS_MONO_WORD;) {
        address -= JS_MONO_WORD;
        uint64_t value = js_mono_word(mono, address);
        if (js_mono_is_pointer(value) && (value < mono->module->start || value >= data.end) &&
            recognise(mono, address, JS_MONO_WORD))
            return address;
    }
    return 0;
}

bool js_mono_static_is_due(js_mono *mono, js_mono_static *sought) {
    uint64_t epoch = js_target_epoch(mono->target);
    if (sought->address || epoch < 2 * sought->sought_epoch)
        return false;
    sought->sought_epoch = epoch;
    return true;
}
