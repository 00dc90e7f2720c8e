#include "command/disasm/view.h"

#include "support/file.h"
#include "support/text.h"

#include <ctype.h>
#include <sys/stat.h>

enum { SOURCE_SIZE_LIMIT = 64 << 20, LINE_LIMIT = 200 };

typedef struct source_file {
    js_bytes contents;
    JS_VECTOR(uint32_t) line_starts;
} source_file;

void js_sources_deinit(js_sources *sources) {
    for (size_t i = 0; i < sources->files.capacity; i++) {
        source_file *file = sources->files.slots[i].value;
        if (file) {
            js_file_unmap(&file->contents);
            free(file->line_starts.items);
        }
    }
    js_map_deinit_owned(&sources->files);
}

static void note_if_newer(js_target *target, const char *module, const char *source) {
    const js_mappings *mappings = target && module ? js_target_mappings(target, NULL) : NULL;
    for (size_t i = 0; mappings && i < mappings->count; i++) {
        if (strcmp(js_path_base(mappings->items[i].path), module) != 0)
            continue;
        JS_AUTO_BUFFER binary = {0};
        js_target_locate(target, mappings->items[i].path, &binary);
        struct stat built, edited;
        if (stat(js_buffer_text(&binary), &built) == 0 && stat(source, &edited) == 0 &&
            edited.st_mtime > built.st_mtime)
            js_target_note(target, "%s is newer than %s, so its text may not fit the line numbers", source,
                           module);
        return;
    }
}

static void read_file(js_target *target, const char *module, const char *path, source_file *file) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof byte_order_mark - 1;
    JS_AUTO_BUFFER located = {0};
    if (target)
        js_target_locate(target, path, &located);
    /* Sources are usually on the machine that debugs, whatever the target's root is. */
    if (js_file_map(js_buffer_text(&located), &file->contents, NULL))
        path = located.data;
    else if (!js_file_map(path, &file->contents, NULL))
        return;
    note_if_newer(target, module, path);
    js_bytes text = file->contents;
    size_t start = text.size >= mark_size && !memcmp(text.data, byte_order_mark, mark_size) ? mark_size : 0;
    while (start < text.size && text.size <= SOURCE_SIZE_LIMIT &&
           js_vector_push(&file->line_starts, (uint32_t)start)) {
        const uint8_t *end = memchr(text.data + start, '\n', text.size - start);
        start = end ? (size_t)(end + 1 - text.data) : text.size;
    }
}

void js_sources_line(js_sources *sources, const char *module, const js_line_row *line, js_buffer *text) {
    uint64_t key = js_hash(line->file, strlen(line->file), 0);
    source_file *file = js_map_get(&sources->files, key);
    if (!file) {
        file = calloc(1, sizeof *file);
        if (!file || !js_map_put(&sources->files, key, file)) {
            free(file);
            return;
        }
        read_file(sources->target, module, line->file, file);
    }
    if (!line->line || line->line > file->line_starts.count)
        return;
    const uint8_t *data = file->contents.data;
    size_t start = file->line_starts.items[line->line - 1];
    size_t end =
        line->line < file->line_starts.count ? file->line_starts.items[line->line] : file->contents.size;
    while (start < end && isspace(data[start]))
        start++;
    while (end > start && isspace(data[end - 1]))
        end--;
    for (size_t i = start; i < JS_MIN(end, start + LINE_LIMIT); i++)
        js_buffer_byte(text, data[i] == '\t' ? ' ' : data[i]);
}
