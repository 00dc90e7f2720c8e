/* gcinfo --hex: raw blobs, one a line. */
#include "command/gcinfo/table.h"

#include "runtime/gc_table.h"
#include "support/file.h"
#include "support/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

static int digit_value(char digit) {
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 'a' - 'A';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

/* Turns the line into bytes, in place. Spaces may stand between bytes. */
static bool parse_line(char *line, size_t length, size_t *size, js_error *error) {
    *size = 0;
    for (size_t i = 0; i < length; i++) {
        int high = digit_value(line[i]);
        /* Else the blobs after it would pass for bytes beyond the end of the first. */
        if (line[i] == '\r' && digit_value(line[i + 1]) >= 0)
            return js_fail(error, JS_CORRUPT,
                           "column %zu is a carriage return; end each line with a line feed", i + 1);
        if (high < 0 && isspace((unsigned char)line[i]))
            continue;
        int low = high < 0 ? -1 : digit_value(line[++i]); /* a line feed or a NUL follows the last digit */
        if (low < 0)
            return js_fail(error, JS_CORRUPT, "column %zu (bit %zu) should be a hexadecimal digit", i + 1,
                           *size * 8);
        line[(*size)++] = (char)(high << 4 | low);
    }
    return true;
}

typedef struct request {
    unsigned format;
    js_gc_arch arch;
    bool as_text;
} request;

static bool print_blob(js_output *out, const request *wanted, char *line, size_t length, js_error *error) {
    size_t size;
    if (!parse_line(line, length, &size, error))
        return false;
    JS_AUTO_GC_INFO *info = js_gc_decode(line, size, wanted->format, wanted->arch, error);
    if (!info)
        return false;
    if (wanted->as_text)
        return js_gc_print_table(out, info, NULL, error);
    js_buffer_put(&out->pending, "{");
    return js_gc_print_table_json(out, info, error);
}

static void print_line(js_output *out, const request *wanted, size_t number, char *line, size_t length) {
    if (wanted->as_text)
        js_output_printf(out, "%sLine %zu\n", number > 1 ? "\n" : "", number);
    size_t start = out->pending.size;
    size_t skipped = js_skip_byte_order_mark(line) - line;
    js_error problem;
    if (print_blob(out, wanted, line + skipped, length - skipped, &problem)) {
        js_output_printf(out, "%s", wanted->as_text ? "" : "}\n");
        return;
    }
    js_buffer_truncate(&out->pending, start);
    if (wanted->as_text)
        js_output_printf(out, "  %s\n", problem.message);
    else
        js_output_json(out, json_pack("{ss}", "error", problem.message));
}

/* Answers the whole lines in `text`, in whose first `searched` bytes none ends, and leaves the rest. */
static void print_whole_lines(js_output *out, const request *wanted, js_buffer *text, size_t searched,
                              size_t *count) {
    char *line = text->data, *end = text->data + text->size;
    for (char *next = line + searched; (next = memchr(next, '\n', end - next)); line = ++next)
        print_line(out, wanted, ++*count, line, next + 1 - line);
    if (line != text->data) {
        memmove(text->data, line, end - line);
        js_buffer_truncate(text, end - line);
    }
}

static bool print_lines(js_output *out, const request *wanted, int descriptor, const char *path,
                        js_error *error) {
    enum { CHUNK = 1 << 16, LINE_LIMIT = 64 << 20 };
    JS_AUTO_BUFFER text = {0};
    size_t count = 0;
    for (ssize_t got = 1; got;) {
        size_t before = text.size;
        if (before > LINE_LIMIT)
            return js_fail(error, JS_LIMIT, "line %zu of %s is longer than %d MiB", count + 1, path,
                           LINE_LIMIT >> 20);
        char *space = js_buffer_extend(&text, CHUNK);
        if (!space)
            return js_fail_memory(error);
        if ((got = TEMP_FAILURE_RETRY(read(descriptor, space, CHUNK))) < 0)
            return js_fail_errno(error, "cannot read %s", path);
        js_buffer_truncate(&text, before + got);
        print_whole_lines(out, wanted, &text, before, &count);
        /* Whoever feeds a pipe may be waiting for these answers. */
        js_output_flush(out);
    }
    if (text.size)
        print_line(out, wanted, count + 1, text.data, text.size);
    return true;
}

bool js_gc_print_hex_file(js_invocation *invocation, const char *path, unsigned format, js_gc_arch arch,
                          bool as_text, js_error *error) {
    bool is_input = strcmp(path, "-") == 0;
    if (is_input && invocation->in_debugger)
        return js_fail(error, JS_USAGE, "standard input belongs to the debugger: give --hex a file");
    JS_AUTO_CLOSE int file = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 ? print_lines(&invocation->out, &(request){format, arch, as_text}, file, path, error)
                     : js_fail_errno(error, "cannot open %s", path);
}
