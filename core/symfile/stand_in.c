#include "symfile/stand_in.h"

#include "support/file.h"
#include "symfile/symfile.h"

#include <dwarf.h>
#include <gelf.h>

static const char section_name[] = ".debug_frame";

typedef struct writer {
    const js_cpu *cpu;
    const js_true_steps *steps;
    js_buffer *out;
} writer;

/* Several threads may be at one place, so a value is the sum of (sp == that frame's sp) * its value there.
 * For any other frame the sum is zero, which ends the walk. */
static void put_value(const writer *self, uint64_t place, unsigned number) {
    JS_AUTO_BUFFER sum = {0};
    js_buffer_byte(&sum, DW_OP_lit0);
    for (size_t i = 0; i < self->steps->count; i++) {
        const js_true_step *step = &self->steps->items[i];
        if (step->place != place)
            continue;
        js_buffer_byte(&sum, DW_OP_breg0 + self->cpu->sp);
        js_buffer_sleb(&sum, 0);
        js_dwarf_put_constant(&sum, step->sp);
        js_buffer_byte(&sum, DW_OP_eq);
        js_dwarf_put_constant(&sum, step->caller.values[number]);
        js_buffer_byte(&sum, DW_OP_mul);
        js_buffer_byte(&sum, DW_OP_plus);
    }
    js_dwarf_put_block(self->out, &sum);
}

/* The entry covers the byte before a return address and the address itself. */
static void put_entry(const writer *self, const js_true_step *step, uint64_t bias) {
    js_buffer *out = self->out;
    size_t common = out->size;
    js_dwarf_put_common_entry(out, self->cpu, step->caller_interrupted);
    size_t begun = js_dwarf_begin_frame_entry(out, common, step->place - bias, 2);
    js_buffer_byte(out, DW_CFA_def_cfa_expression);
    put_value(self, step->place, self->cpu->sp);
    for (unsigned number = 0; number < self->cpu->register_count; number++) {
        bool is_return = number == self->cpu->return_column && !step->caller_interrupted;
        unsigned source = is_return ? self->cpu->pc : number;
        if (number == self->cpu->sp || !js_register_known(&step->caller, source))
            continue;
        js_buffer_byte(out, DW_CFA_val_expression);
        js_buffer_uleb(out, number);
        put_value(self, step->place, source);
    }
    js_dwarf_end_frame_entry(out, begun);
}

static void put_entries(const writer *self, const js_module *module, uint64_t bias) {
    const js_true_step *steps = self->steps->items;
    for (size_t i = 0; i < self->steps->count; i++) {
        size_t first = 0;
        while (steps[first].place != steps[i].place)
            first++;
        if (first == i && steps[i].place >= module->start && steps[i].place < module->end)
            put_entry(self, &steps[i], bias);
    }
}

/* After the file's own bytes go the new section, the section names and the section headers. */
static bool put_tail(Elf *elf, size_t file_size, const js_buffer *frames, GElf_Ehdr *header,
                     js_buffer *tail) {
    Elf_Data *names = elf_rawdata(elf_getscn(elf, header->e_shstrndx), NULL);
    if (!names || !header->e_shnum || header->e_shnum >= SHN_LORESERVE - 1)
        return false;
    js_buffer_append(tail, frames->data, frames->size);
    uint64_t names_offset = file_size + tail->size;
    js_buffer_append(tail, names->d_buf, names->d_size);
    js_buffer_append(tail, section_name, sizeof section_name);
    while ((file_size + tail->size) % sizeof(uint64_t) && !tail->failed)
        js_buffer_byte(tail, 0);

    header->e_shoff = file_size + tail->size;
    for (size_t i = 0; i < header->e_shnum; i++) {
        GElf_Shdr section;
        if (!gelf_getshdr(elf_getscn(elf, i), &section))
            return false;
        const char *name = elf_strptr(elf, header->e_shstrndx, section.sh_name);
        if (name && strcmp(name, section_name) == 0)
            section.sh_name = 0;
        if (i == header->e_shstrndx) {
            section.sh_offset = names_offset;
            section.sh_size = names->d_size + sizeof section_name;
        }
        js_buffer_append(tail, &section, sizeof section);
    }
    GElf_Shdr added = {.sh_name = names->d_size,
                       .sh_type = SHT_PROGBITS,
                       .sh_offset = file_size,
                       .sh_size = frames->size,
                       .sh_addralign = 1};
    js_buffer_append(tail, &added, sizeof added);
    header->e_shnum++;
    return true;
}

bool js_stand_in_write(js_target *target, const js_module *module, const js_true_steps *steps, int descriptor,
                       uint64_t *bias, js_error *error) {
    Elf *elf = js_module_elf(target, module, bias, error);
    if (!elf)
        return false;
    JS_AUTO_BUFFER frames = {0};
    JS_AUTO_BUFFER tail = {0};
    put_entries(&(writer){js_target_cpu(target), steps, &frames}, module, *bias);

    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    GElf_Ehdr header;
    if (!file || gelf_getclass(elf) != ELFCLASS64 || !gelf_getehdr(elf, &header) ||
        !put_tail(elf, size, &frames, &header, &tail))
        return js_fail(error, JS_UNSUPPORTED, "cannot add a section to a copy of %s", module->path);
    if (!js_buffer_check(&frames, error) || !js_buffer_check(&tail, error))
        return false;
    return (js_file_write_all(descriptor, (js_bytes){(const uint8_t *)&header, sizeof header}) &&
            js_file_write_all(descriptor, (js_bytes){file + sizeof header, size - sizeof header}) &&
            js_file_write_all(descriptor, js_buffer_bytes(&tail))) ||
           js_fail_errno(error, "cannot write a copy of %s", module->path);
}
