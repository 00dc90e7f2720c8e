#include "format_exercise.h"

#include "types_exercise.h"

enum { PAGE = 4096, ROW_LIMIT = 300, CELL_LIMIT = 200, IMPORT_SECTION_SIZE = 20 };

static size_t read_every_method(js_symbols *symbols) {
    JS_AUTO_FREE js_sequence_points points = {0};
    JS_CLEANUP(js_method_details_deinit) js_method_details details = {0};
    js_error error;
    size_t decoded = 0;
    for (uint32_t i = 0; i < JS_MIN(symbols->document_count, ROW_LIMIT); i++)
        decoded += js_symbols_document(symbols, i, &error) != NULL;
    for (uint32_t i = 0; i < JS_MIN(symbols->method_count, ROW_LIMIT); i++) {
        js_symbols_points(symbols, js_symbols_token_at(symbols, i), &points, &error);
        js_symbols_details(symbols, js_symbols_token_at(symbols, i), &details, &error);
        for (size_t point = 0; point < points.count; point++)
            decoded += strlen(points.items[point].file) > 0;
        for (size_t local = 0; local < details.locals.count; local++)
            decoded += strlen(details.locals.items[local].name) > 0;
    }
    return decoded;
}

size_t exercise_symbols(js_bytes file) {
    js_error error;
    js_symbols *symbols = js_symbols_open(file, &error);
    size_t decoded = symbols ? read_every_method(symbols) : 0;
    js_symbols_close(symbols);
    return decoded;
}

static size_t name_every_token(js_assembly *assembly) {
    js_metadata *metadata = &assembly->metadata;
    JS_AUTO_BUFFER text = {0};
    js_error error;
    size_t decoded = 0;
    for (js_table table = 0; table < JS_TABLE_COUNT; table++)
        for (uint32_t row = 1; row <= JS_MIN(js_metadata_rows(metadata, table), ROW_LIMIT); row++) {
            uint32_t token = js_token(table, row);
            js_buffer_truncate(&text, 0);
            decoded += js_name_type(metadata, token, NULL, &text, NULL);
            if (!js_name_member(metadata, token, NULL, &text, &error))
                continue;
            decoded += js_name_parameters(metadata, token, NULL, &text, &error);
            decoded += js_assembly_argument_name(assembly, token, 1) != NULL;
        }
    for (uint32_t rva = 0; rva < JS_MIN(assembly->pe.image_size, PAGE * CELL_LIMIT); rva += PAGE) {
        js_assembly_name_data(assembly, rva, &text);
        js_assembly_rva(assembly, assembly->address + rva);
    }
    js_pe_resource(&assembly->pe, 0, &(js_bytes){0}, &error);
    return decoded + exercise_types(assembly, ROW_LIMIT);
}

typedef struct code_reader {
    js_precompiled *image;
    size_t decoded;
} code_reader;

static bool decode_part(js_method *method, js_method_part part, js_error *error) {
    return js_precompiled_decode(method->runtime->state, method, part, error);
}

static bool decode_every_part(void *context, const js_code *code, js_error *error) {
    code_reader *reader = context;
    /* One part may ask for another. */
    static const js_runtime_ops ops = {.decode = decode_part};
    js_runtime runtime = {.ops = &ops, .target = reader->image->target, .state = reader->image};
    js_method method = {.code = *code, .runtime = &runtime};
    for (js_method_part part = 0; part < JS_PART_COUNT; part++)
        reader->decoded += decode_part(&method, part, error);
    js_arena_deinit(&method.arena);
    js_precompiled_find(reader->image, code->start + code->size - 1, &(js_code){0}, error);
    return true;
}

static size_t name_every_cell(js_precompiled *image) {
    JS_AUTO_BUFFER name = {0};
    js_bytes sections;
    size_t decoded = 0;
    if (!js_pe_read(&image->pe, js_r2r_section(&image->r2r, JS_R2R_IMPORTS), "imports", &sections, NULL))
        return 0;
    js_cursor cursor = js_cursor_at(sections, 0);
    for (unsigned budget = CELL_LIMIT; budget && js_cursor_remaining(&cursor) >= IMPORT_SECTION_SIZE;
         budget--) {
        js_bytes section = js_cursor_take(&cursor, IMPORT_SECTION_SIZE);
        /* The address past the last cell is asked for too. */
        for (uint32_t offset = 0; budget > 1 && offset <= js_le32(section.data + 4); offset += 8, budget--) {
            uint64_t address = image->base + js_le32(section.data) + offset;
            decoded += js_precompiled_name(image, address, &name) != JS_REFERENT_UNKNOWN;
            js_precompiled_is_constant(image, address);
        }
    }
    return decoded;
}

static size_t read_and_close(js_assembly *assembly, js_precompiled *image) {
    js_error error;
    code_reader reader = {image, assembly ? name_every_token(assembly) : 0};
    js_symbols *symbols = assembly ? js_assembly_symbols(assembly, &error) : NULL;
    reader.decoded += symbols ? read_every_method(symbols) : 0;
    if (image) {
        js_precompiled_list(image, NULL, decode_every_part, &reader, &error);
        js_precompiled_list(image, "Page.Post", decode_every_part, &reader, &error);
        reader.decoded += name_every_cell(image);
    }
    js_precompiled_close(image);
    js_assembly_close(assembly);
    return reader.decoded;
}

static void map_sections(const js_pe *pe, uint64_t offset, uint8_t *buffer, size_t size) {
    memset(buffer, 0, size);
    for (size_t i = 0; i <= js_pe_section_count(pe); i++) {
        js_pe_section section =
            i ? js_pe_section_at(pe, i - 1) : (js_pe_section){.file_size = pe->headers_size};
        uint64_t start = JS_MAX(offset, section.rva);
        uint64_t end = JS_MIN(offset + size, (uint64_t)section.rva + section.file_size);
        js_bytes part;
        if (start < end &&
            js_bytes_slice(pe->bytes, section.file_offset + start - section.rva, end - start, &part))
            memcpy(buffer + (start - offset), part.data, part.size);
    }
}

static size_t read_loaded(void *source, uint64_t address, void *buffer, size_t size) {
    loaded_file *loaded = source;
    js_pe pe;
    bool is_mapped = loaded->layout == JS_PE_MAPPED;
    uint64_t offset = address - loaded->base;
    if (!js_pe_open(&pe, loaded->file, JS_PE_FLAT, NULL) ||
        offset >= (is_mapped ? pe.image_size : pe.bytes.size))
        return 0;
    size = JS_MIN(size, (is_mapped ? pe.image_size : pe.bytes.size) - offset);
    if (loaded->hole && address < loaded->hole + PAGE && address + size > loaded->hole)
        size = address < loaded->hole ? loaded->hole - address : 0;
    if (is_mapped)
        map_sections(&pe, offset, buffer, size);
    else
        memcpy(buffer, pe.bytes.data + offset, size);
    loaded->bytes_read += size;
    return size;
}

/* No path in a file leads anywhere. */
static void locate_nothing(void *source, const char *path, js_buffer *local_path) {
    (void)source, (void)path;
    js_buffer_put(local_path, "");
}

static js_target *target_for(const js_cpu *cpu, loaded_file *loaded) {
    static const js_target_ops ops = {.read = read_loaded, .locate = locate_nothing};
    js_target *target = js_target_create(cpu, &ops, loaded, NULL);
    if (!target)
        abort();
    return target;
}

js_target *loaded_file_target(loaded_file *loaded) {
    return target_for(&js_cpu_x64, loaded);
}

size_t exercise_assembly(js_bytes file) {
    js_error error;
    js_precompiled *image = js_precompiled_open_file(NULL, file, &error);
    bool is_arm64 = image && image->r2r.arch == JS_GC_ARM64;

    /* A target's page cache is costly to make under a sanitizer. */
    static loaded_file loaded;
    static js_target *targets[2];
    if (!targets[is_arm64])
        targets[is_arm64] = target_for(is_arm64 ? &js_cpu_arm64 : &js_cpu_x64, &loaded);
    js_target *target = targets[is_arm64];
    js_target_invalidate(target);

    /* As in a runtime, only a file with code is mapped by its sections. */
    loaded = (loaded_file){
        .file = file, .layout = image ? JS_PE_MAPPED : JS_PE_FLAT, .base = image ? image->base : PAGE};
    if (image)
        image->target = target;
    size_t decoded = read_and_close(js_assembly_open_bytes(target, file, NULL, &error), image);
    return decoded + read_and_close(js_assembly_open_image(target, loaded.base, loaded.layout, NULL, &error),
                                    js_precompiled_open(target, loaded.base, NULL, &error));
}
