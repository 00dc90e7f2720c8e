#include "command/disasm/view.h"

#include "support/file.h"
#include "support/text.h"
#include "support/utf8.h"

#include <ctype.h>
#include <sys/stat.h>

enum { SOURCE_SIZE_LIMIT = 64 << 20, LINE_LIMIT = 200 };

typedef struct source_file {
    js_buffer text;
    JS_VECTOR(uint32_t) line_starts;
} source_file;

void js_sources_deinit(js_sources *sources) {
    for (size_t i = 0; i < sources->files.capacity; i++) {
        source_file *file = sources->files.slots[i].value;
        if (file) {
            js_buffer_deinit(&file->text);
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

/* A lone carriage return ends a line too, for the compilers of both C and C#. */
static void find_lines(source_file *file) {
    const char *text = js_buffer_text(&file->text);
    size_t start = js_skip_byte_order_mark(text) - text;
    while (start < file->text.size && js_vector_push(&file->line_starts, (uint32_t)start)) {
        while (start < file->text.size && text[start] != '\r' && text[start] != '\n')
            start++;
        start += js_text_starts_with(text + start, "\r\n") ? 2 : 1;
    }
}

static void read_file(js_target *target, const char *module, const char *path, source_file *file) {
    enum { UTF16_MARK = 0xfeff };
    JS_AUTO_BUFFER located = {0};
    JS_CLEANUP(js_file_unmap) js_bytes contents = {0};
    if (target)
        js_target_locate(target, path, &located);
    /* Sources are usually on the machine that debugs, whatever the target's root is. */
    if (js_file_map(js_buffer_text(&located), &contents, NULL))
        path = located.data;
    else if (!js_file_map(path, &contents, NULL))
        return;
    note_if_newer(target, module, path);
    if (contents.size > SOURCE_SIZE_LIMIT)
        return;
    if (contents.size >= sizeof(uint16_t) && js_le16(contents.data) == UTF16_MARK)
        js_text_from_utf16(&file->text, contents.data, contents.size / sizeof(uint16_t));
    else
        js_buffer_append(&file->text, contents.data, contents.size);
    find_lines(file);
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
    const uint8_t *data = (const uint8_t *)js_buffer_text(&file->text);
    size_t start = file->line_starts.items[line->line - 1];
    size_t end = line->line < file->line_starts.count ? file->line_starts.items[line->line] : file->text.size;
    while (start < end && isspace(data[start]))
        start++;
    while (end > start && isspace(data[end - 1]))
        end--;
    for (size_t i = start; i < JS_MIN(end, start + LINE_LIMIT); i++)
        js_buffer_byte(text, data[i] == '\t' ? ' ' : data[i]);
}
