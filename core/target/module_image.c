#include "target/module_image.h"

#include <dwarf.h>

enum { ROW_SIZE = 8, CIE_AUGMENTATION = 9 };

const js_image_segment *js_module_segment(const js_module_image *image, uint64_t address) {
    for (size_t i = 0; i < image->segment_count; i++)
        if (address - image->segments[i].start < image->segments[i].size)
            return &image->segments[i];
    return NULL;
}

js_bytes js_module_bytes(const js_module_image *image, uint64_t address) {
    const js_image_segment *segment = js_module_segment(image, address);
    js_cursor cursor = segment ? js_cursor_at(segment->stored, address - segment->start) : (js_cursor){0};
    return js_cursor_take(&cursor, js_cursor_remaining(&cursor));
}

/* libdw does not tell an entry's range, so this reads the one encoding that linkers write. */
static void open_function_table(js_module_image *image) {
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    js_cursor cursor = js_cursor_at(js_module_bytes(image, image->function_table), 0);
    if (js_cursor_u32(&cursor) != js_le32(usual))
        return;
    js_cursor_u32(&cursor);
    uint64_t count = js_cursor_u32(&cursor);
    image->function_rows = js_cursor_take(&cursor, count * ROW_SIZE);
    image->function_count = image->function_rows.size / ROW_SIZE;
}

bool js_module_image_open(js_target *target, const js_module *module, js_module_image *image,
                          js_error *error) {
    *image = (js_module_image){0};
    Elf *elf = js_module_elf(target, module, &image->bias, error);
    if (!elf)
        return false;
    js_bytes file = {0};
    file.data = (const uint8_t *)elf_rawfile(elf, &file.size);
    GElf_Phdr header;
    for (int i = 0; image->segment_count < JS_IMAGE_SEGMENT_LIMIT && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_GNU_EH_FRAME)
            image->function_table = header.p_vaddr + image->bias;
        if (header.p_type != PT_LOAD)
            continue;
        js_cursor cursor = js_cursor_at(file, header.p_offset);
        image->segments[image->segment_count++] = (js_image_segment){
            .start = header.p_vaddr + image->bias,
            .size = header.p_memsz,
            .stored = js_cursor_take(&cursor, JS_MIN(header.p_filesz, js_cursor_remaining(&cursor))),
            .is_writable = header.p_flags & PF_W,
            .is_executable = header.p_flags & PF_X,
        };
    }
    if (image->function_table)
        open_function_table(image);
    return true;
}

static uint64_t row_field(const js_module_image *image, size_t index, size_t field) {
    const uint8_t *row = image->function_rows.data + index * ROW_SIZE;
    return image->function_table + (int32_t)js_le32(row + field * sizeof(int32_t));
}

static uint64_t read_relative(js_cursor *cursor, uint64_t base) {
    uint64_t place = base + cursor->offset;
    return place + (int32_t)js_cursor_u32(cursor);
}

bool js_module_function(const js_module_image *image, size_t index, js_function_entry *function) {
    static const char data_alone[] = "zLR";
    if (index >= image->function_count)
        return false;
    uint64_t fde = row_field(image, index, 1);
    js_cursor cursor = js_cursor_at(js_module_bytes(image, fde), sizeof(uint32_t));
    uint64_t cie = fde + sizeof(uint32_t) - js_cursor_u32(&cursor);
    *function = (js_function_entry){.index = index, .start = read_relative(&cursor, fde)};
    function->size = js_cursor_u32(&cursor);
    js_bytes augmentation = js_module_bytes(image, cie + CIE_AUGMENTATION);
    if (augmentation.size >= sizeof data_alone && !memcmp(augmentation.data, data_alone, sizeof data_alone) &&
        js_cursor_u8(&cursor) == sizeof(int32_t))
        function->own_data = read_relative(&cursor, fde);
    return !cursor.failed;
}

bool js_module_function_before(const js_module_image *image, uint64_t address, js_function_entry *function) {
    size_t low = 0, high = image->function_count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(row_field(image, middle, 0) > address ? &high : &low) = middle;
    }
    return js_module_function(image, low, function) && function->start <= address;
}

bool js_module_function_at(const js_module_image *image, uint64_t address, js_function_entry *function) {
    return js_module_function_before(image, address, function) && address - function->start < function->size;
}

bool js_module_function_bounds(js_target *target, const js_module *module, uint64_t address, uint64_t *start,
                               uint64_t *size) {
    js_module_image image;
    js_function_entry function;
    if (!js_module_image_open(target, module, &image, NULL) ||
        !js_module_function_at(&image, address, &function))
        return false;
    *start = function.start;
    *size = function.size;
    return true;
}
