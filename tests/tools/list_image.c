/* Prints all that is read of a ReadyToRun file: each method with its parts, then each import cell. */
#include "runtime/image.h"

#include <stdio.h>

static void print_parts(js_method *method) {
    const js_funclet_table *funclets = js_method_funclets(method, NULL);
    for (size_t i = 0; funclets && i < funclets->count; i++)
        printf("funclet\t%u\n", funclets->starts[i]);
    const js_clause_table *clauses = js_method_clauses(method, NULL);
    for (size_t i = 0; clauses && i < clauses->count; i++) {
        js_clause clause = clauses->items[i];
        printf("clause\t%d\t%u\t%u\t%u\t%u\t%u\n", clause.kind, clause.try_start, clause.try_end,
               clause.handler_start, clause.handler_end, clause.filter_start);
    }
    const js_line_table *lines = js_method_lines(method, NULL);
    for (size_t i = 0; lines && i < lines->count; i++)
        printf("line\t%u\t%u\t%s\n", lines->rows[i].offset, lines->rows[i].line,
               lines->rows[i].file ? lines->rows[i].file : "");
    js_error error;
    const js_variable_table *variables = js_method_variables(method, &error);
    for (size_t i = 0; variables && i < variables->count; i++)
        if (variables->items[i].name)
            printf("variable\t%s\n", variables->items[i].name);
    if (!variables && error.status == JS_CORRUPT)
        printf("note\t%s\n", error.message);
    if (!js_method_rules(method, &error) && error.status != JS_UNSUPPORTED)
        printf("note\t%s\n", error.message);
}

static void print_cells(js_precompiled *code) {
    enum { IMPORT_SECTION_SIZE = 20 };
    js_bytes sections;
    if (!js_pe_read(&code->pe, js_r2r_section(&code->r2r, JS_R2R_IMPORTS), "imports", &sections, NULL))
        return;
    JS_AUTO_BUFFER name = {0};
    for (size_t offset = 0; offset + IMPORT_SECTION_SIZE <= sections.size; offset += IMPORT_SECTION_SIZE) {
        uint32_t first = js_le32(sections.data + offset), size = js_le32(sections.data + offset + 4),
                 signature;
        for (uint32_t rva = first; rva - first < size; rva += code->pe.is_64_bit ? 8 : 4) {
            js_bytes fixup;
            if (!js_r2r_cell_signature(&code->r2r, rva, &signature, NULL) ||
                !js_pe_read(&code->pe, (js_pe_range){signature, 1}, "a fixup", &fixup, NULL))
                break;
            js_buffer_truncate(&name, 0);
            js_referent_kind kind = js_precompiled_name(code, code->base + rva, &name);
            printf("cell\t%u\t%u\t%s\t%s\n", rva, *fixup.data & 0x7f, js_referent_kind_name(kind),
                   js_buffer_text(&name));
        }
    }
}

static bool print_image(const char *path, js_error *error) {
    JS_AUTO_IMAGE *image = js_image_open(path, error);
    JS_AUTO_FREE js_methods methods = {0};
    if (!image || !js_runtime_methods(image->runtime, true, &methods, error))
        return false;
    for (size_t i = 0; i < methods.count; i++) {
        js_method *method = methods.items[i];
        const js_identity *identity = js_method_identity(method);
        printf("method\t%" PRIu64 "\t%u\t%s\t%s\t%s\n", method->code.start - image->code->base,
               method->code.size, identity->name, identity->signature ? identity->signature : "",
               identity->assembly ? identity->assembly : "");
        print_parts(method);
    }
    print_cells(image->code);
    for (size_t i = 0; js_target_note_at(image->target, i); i++)
        printf("note\t%s\n", js_target_note_at(image->target, i));
    return true;
}

int main(int count, char **arguments) {
    js_error error;
    if (count == 2 && print_image(arguments[1], &error))
        return 0;
    fprintf(stderr, "%s\n", count == 2 ? error.message : "usage: list_image FILE");
    return 2;
}
