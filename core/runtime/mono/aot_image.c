#include "runtime/mono/aot_image.h"

#include "runtime/mono/jit_table.h"
#include "runtime/mono/parts.h"
#include "support/search.h"

enum { METHOD_LIMIT = 1 << 24 };

static bool add_image(void *context, const js_mono_entry *entry, js_error *error) {
    js_mono *mono = context;
    js_mono_aot_image *image = js_map_get(&mono->known_aot_images, entry->code);
    if (!image) {
        image = malloc(sizeof *image);
        if (!image || !js_map_put(&mono->known_aot_images, entry->code, image)) {
            free(image);
            return js_fail_memory(error);
        }
        *image = (js_mono_aot_image){
            .mono = mono, .image = entry->owner, .code = entry->code, .code_size = entry->code_size};
    }
    return js_vector_push(&mono->aot_images, image) || js_fail_memory(error);
}

bool js_mono_aot_enumerate(js_mono *mono, js_error *error) {
    uint64_t root = js_mono_word(mono, mono->root_domain);
    uint64_t table = root ? js_mono_word(mono, root + mono->layout.domain.aot_table) : 0;
    return js_mono_table_visit(mono, table, add_image, mono, error);
}

void js_mono_aot_destroy(js_mono_aot_image *image) {
    if (!image)
        return;
    js_mono_window_deinit(&image->records);
    js_mono_window_deinit(&image->extras);
    free(image->starts.items);
    free(image);
}

js_mono_aot_image *js_mono_aot_image_at(js_mono *mono, uint64_t address) {
    for (size_t i = 0; i < mono->aot_images.count; i++)
        if (address - mono->aot_images.items[i]->code < mono->aot_images.items[i]->code_size)
            return mono->aot_images.items[i];
    return NULL;
}

js_mono_aot_image *js_mono_aot_image_of(const js_method *method) {
    return js_map_get(&js_mono_of(method)->known_aot_images, method->code.private[JS_MONO_CONTEXT]);
}

static uint64_t header_word(const js_mono_aot_image *image, js_mono_offset offset) {
    return js_mono_word(image->mono, image->header + offset);
}

/* The image points to the runtime's record of its module, which ends with a copy of the module's header.
 * Both places move from one release to the next, and both are known by the range of code that they hold. */
static bool find_header(js_mono_aot_image *image, js_error *error) {
    enum { SEARCH_SIZE = 2048 };
    if (image->header)
        return true;
    const js_mono *mono = image->mono;
    const js_mono_layout *layout = &mono->layout;
    for (uint64_t slot = image->image; !image->module && slot < image->image + SEARCH_SIZE;
         slot += JS_MONO_WORD) {
        uint64_t module = js_mono_word(mono, slot);
        if (js_mono_is_pointer(module) &&
            js_mono_word(mono, module + layout->aot_module.code_start) == image->code)
            image->module = module;
    }
    for (uint64_t header = image->module + layout->aot_module.code_start;
         image->module && header < image->module + SEARCH_SIZE; header += JS_MONO_WORD)
        if (js_mono_word(mono, header + layout->aot_header.code_start) == image->code &&
            js_mono_word(mono, header + layout->aot_header.code_end) == image->code + image->code_size) {
            image->header = header;
            image->records = (js_mono_window){.target = mono->target,
                                              .address = header_word(image, layout->aot_header.records)};
            image->extras = (js_mono_window){.target = mono->target,
                                             .address = header_word(image, layout->aot_header.extras)};
            return true;
        }
    return js_fail(error, JS_UNSUPPORTED, "cannot find the header of the AOT image at 0x%" PRIx64,
                   image->code);
}

bool js_mono_aot_is_plt(js_mono *mono, uint64_t address) {
    for (size_t i = 0; i < mono->aot_images.count; i++) {
        js_mono_aot_image *image = mono->aot_images.items[i];
        if (find_header(image, NULL) && address >= header_word(image, mono->layout.aot_header.plt) &&
            address < header_word(image, mono->layout.aot_header.plt_end))
            return true;
    }
    return false;
}

static int compare_starts(const void *a, const void *b) {
    return JS_COMPARE(((const js_mono_aot_start *)a)->offset, ((const js_mono_aot_start *)b)->offset);
}

static bool index_methods(js_mono_aot_image *image, js_error *error) {
    if (image->is_indexed)
        return true;
    if (!find_header(image, error))
        return false;
    js_mono *mono = image->mono;
    uint32_t count = js_mono_u32(mono, image->header + mono->layout.aot_header.method_count);
    if (count > METHOD_LIMIT)
        return js_fail(error, JS_CORRUPT, "an AOT image claims %" PRIu32 " methods", count);
    uint64_t address = header_word(image, mono->layout.aot_header.methods);
    const js_cpu *cpu = js_target_cpu(mono->target);
    size_t size = (size_t)count * js_mono_aot_call_size(cpu);
    JS_AUTO_FREE uint8_t *table = malloc(size + 1);
    if (!table || !js_vector_reserve(&image->starts, count))
        return js_fail_memory(error);
    if (!js_target_read(mono->target, address, table, size, error))
        return js_fail_within(error, "the method table of an AOT image");

    bool is_sorted = true;
    image->starts.count = 0;
    for (uint32_t index = 0, previous = 0; index < count; index++) {
        int64_t distance;
        if (!js_mono_aot_method_offset(cpu, (js_bytes){table, size}, index, &distance, error))
            return false;
        uint64_t offset = address + distance - image->code;
        if (offset >= image->code_size) /* it was not compiled */
            continue;
        image->starts.items[image->starts.count++] = (js_mono_aot_start){offset, index};
        is_sorted &= offset >= previous;
        previous = offset;
    }
    if (!is_sorted)
        js_vector_sort(&image->starts, compare_starts);
    image->is_indexed = true;
    return true;
}

static bool record_address(js_mono_aot_image *image, uint32_t index, uint64_t *address, js_error *error) {
    uint32_t offset;
    while (!js_mono_aot_blob_offset(image->records.bytes, index, &offset, error))
        if (!js_mono_window_grow(&image->records, error))
            return false;
    *address = header_word(image, image->mono->layout.aot_header.blob) + offset;
    return true;
}

static bool describe(js_mono_aot_image *image, size_t position, js_code *code, js_error *error) {
    js_mono_aot_start start = image->starts.items[position];
    bool is_last = position + 1 == image->starts.count;
    uint32_t room = (is_last ? image->code_size : image->starts.items[position + 1].offset) - start.offset;
    uint8_t head[JS_MONO_AOT_HEAD_LIMIT];
    uint64_t record;
    if (!record_address(image, start.index, &record, error) ||
        !js_target_read(image->mono->target, record, head, sizeof head, error))
        return js_fail_within(error, "an AOT image");
    uint32_t size = js_mono_aot_code_size((js_bytes){head, sizeof head});
    if (size > room)
        return js_fail(error, JS_CORRUPT, "the methods of the AOT image at 0x%" PRIx64 " overlap",
                       image->code);
    *code = (js_code){
        .start = image->code + start.offset,
        .size = size ? size : room,
        .is_stub = js_mono_aot_identify(image, start.index).kind == JS_MONO_REFERENCE_WRAPPER,
        .private = {JS_MONO_AOT_METHOD, start.index, image->code},
    };
    return true;
}

bool js_mono_aot_find(js_mono_aot_image *image, uint64_t address, js_code *code, js_error *error) {
    if (!index_methods(image, error))
        return false;
    size_t begun = js_count_up_to(image->starts.items, image->starts.count, offset, address - image->code);
    if (begun && !describe(image, begun - 1, code, error))
        return false;
    return (begun && address - code->start < code->size) ||
           js_fail(error, JS_NOT_FOUND, "no AOT method is at 0x%" PRIx64, address);
}

bool js_mono_aot_list(js_mono_aot_image *image, js_code_visitor *visit, void *context, js_error *error) {
    if (!index_methods(image, error))
        return false;
    for (size_t position = 0; position < image->starts.count; position++) {
        js_code code;
        if (!describe(image, position, &code, error) || (code.size && !visit(context, &code, error)))
            return false;
    }
    return true;
}

void js_mono_aot_record_deinit(js_mono_aot_record *record) {
    free(record->clauses.items);
    js_mono_window_deinit(&record->window);
}

bool js_mono_aot_record_read(const js_method *method, js_mono_aot_record *record, js_error *error) {
    js_mono_aot_image *image = js_mono_aot_image_of(method);
    record->window.target = image->mono->target;
    uint32_t index = method->code.private[JS_MONO_RECORD];
    if (!record_address(image, index, &record->window.address, error))
        return false;
    while (js_mono_window_grow(&record->window, error)) {
        record->clauses.count = 0;
        if (js_mono_aot_decode_method(record->window.bytes, &record->fields, &record->clauses, error))
            return true;
    }
    return false;
}

bool js_mono_aot_rules(js_method *method, js_error *error) {
    JS_AUTO_MONO_AOT_RECORD record = {0};
    if (!js_mono_aot_record_read(method, &record, error))
        return false;
    js_mono_aot_image *image = js_mono_aot_image_of(method);
    uint64_t programs = header_word(image, image->mono->layout.aot_header.unwind);
    JS_AUTO_MONO_WINDOW window = {image->mono->target, .address = programs + record.fields.unwind_offset};
    while (js_mono_window_grow(&window, error)) {
        js_cursor cursor = js_cursor_at(window.bytes, 0);
        js_bytes program = js_mono_aot_bytes(&cursor);
        if (js_cursor_check(&cursor, "an unwind program of an AOT image", error))
            return js_mono_run_unwind_program(method, program, record.fields.epilog_size, error);
    }
    return false;
}

uint64_t js_mono_aot_extra_method(js_mono_aot_image *image, uint32_t index) {
    const js_mono *mono = image->mono;
    uint64_t table = js_mono_word(mono, image->module + mono->layout.aot_module.extra_methods);
    return js_mono_hash_get(mono, table, index);
}

static js_mono_reference reference_at(const js_mono_aot_image *image, uint32_t offset) {
    uint8_t bytes[JS_MONO_AOT_REFERENCE_LIMIT];
    uint64_t address = header_word(image, image->mono->layout.aot_header.blob) + offset;
    return js_mono_aot_reference(
        (js_bytes){bytes, js_target_read_some(image->mono->target, address, bytes, sizeof bytes)});
}

js_mono_reference js_mono_aot_identify(js_mono_aot_image *image, uint32_t index) {
    uint32_t offset;
    js_error failure;
    while (!js_mono_aot_extra_offset(image->extras.bytes, index, &offset, &failure)) {
        if (failure.status == JS_NOT_FOUND)
            return (js_mono_reference){JS_MONO_REFERENCE_TOKEN, js_token(JS_TABLE_METHOD_DEF, index + 1), 0};
        if (!js_mono_window_grow(&image->extras, NULL))
            return (js_mono_reference){0};
    }
    js_mono_reference reference = reference_at(image, offset);
    return reference.kind == JS_MONO_REFERENCE_ELSEWHERE ? reference_at(image, reference.value) : reference;
}

uint64_t js_mono_aot_referenced_image(const js_mono_aot_image *image, js_mono_reference reference) {
    const js_mono *mono = image->mono;
    if (!reference.image)
        return image->image;
    if (reference.image >= js_mono_u32(mono, image->module + mono->layout.aot_module.image_count))
        return 0;
    uint64_t images = js_mono_word(mono, image->module + mono->layout.aot_module.images);
    return js_mono_word(mono, images + (uint64_t)reference.image * JS_MONO_WORD);
}
