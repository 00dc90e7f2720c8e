/* gcinfo --hex: raw blobs, one a line. */
#include "command/gcinfo/table.h"

#include "runtime/gc_table.h"
#include "support/text.h"

#include <ctype.h>
#include <stdio.h>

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
        int low = high < 0 ? -1 : digit_value(line[++i]); /* the line ends with a NUL */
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
    js_error problem;
    if (print_blob(out, wanted, line, length, &problem)) {
        js_output_printf(out, "%s", wanted->as_text ? "" : "}\n");
        return;
    }
    js_buffer_truncate(&out->pending, start);
    if (wanted->as_text)
        js_output_printf(out, "  %s\n", problem.message);
    else
        js_output_json(out, json_pack("{ss}", "error", problem.message));
}

static void close_file(FILE **file) {
    if (*file && *file != stdin)
        (void)fclose(*file);
}

bool js_gc_print_hex_file(js_invocation *invocation, const char *path, unsigned format, js_gc_arch arch,
                          bool as_text, js_error *error) {
    bool is_input = strcmp(path, "-") == 0;
    if (is_input && invocation->in_debugger)
        return js_fail(error, JS_USAGE, "standard input belongs to the debugger: give --hex a file");
    JS_CLEANUP(close_file) FILE *file = is_input ? stdin : fopen(path, "re");
    if (!file)
        return js_fail_errno(error, "cannot open %s", path);

    request wanted = {format, arch, as_text};
    JS_AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    for (size_t number = 1; (length = getline(&line, &capacity, file)) >= 0; number++) {
        size_t skipped = js_skip_byte_order_mark(line) - line;
        print_line(&invocation->out, &wanted, number, line + skipped, length - skipped);
        /* Whoever feeds a pipe may be waiting for this answer. */
        if (is_input)
            js_output_flush(&invocation->out);
    }
    return feof(file) || js_fail_errno(error, "cannot read %s", path);
}
