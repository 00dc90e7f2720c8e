/* Prints the token and the spelling of every type, member and method instance of an assembly. */
#include "format/speller.h"
#include "runtime/assembly.h"

#include <stdio.h>

static bool spell_field_type(js_metadata *metadata, uint32_t field, js_bytes signature, js_buffer *text,
                             js_error *error) {
    js_speller speller;
    js_speller_init(&speller, metadata, text);
    /* Spelling the owner binds the generic parameters. */
    js_spell_owner_of(&speller, field);
    js_buffer_truncate(text, speller.start);
    js_cursor type = js_cursor_at(signature, 1); /* past the mark of a field */
    js_spell_type(&speller, &type);
    return js_speller_finish(&speller, error);
}

static bool spell(js_metadata *metadata, uint32_t token, js_buffer *text, js_error *error) {
    enum { FIELD_SIGNATURE = 6 };
    js_table table = js_token_table(token);
    if (table == JS_TABLE_TYPE_DEF || table == JS_TABLE_TYPE_REF || table == JS_TABLE_TYPE_SPEC)
        return js_name_type(metadata, token, NULL, text, error);
    if (!js_name_member(metadata, token, NULL, text, error))
        return false;
    js_bytes signature = table == JS_TABLE_MEMBER_REF
                             ? js_metadata_blob(metadata, token, JS_MEMBER_REF_SIGNATURE)
                             : (js_bytes){0};
    if (table != JS_TABLE_FIELD && !(signature.size && *signature.data == FIELD_SIGNATURE))
        return js_name_parameters(metadata, token, NULL, text, error);
    if (table == JS_TABLE_FIELD)
        signature = js_metadata_blob(metadata, token, JS_FIELD_SIGNATURE);
    js_buffer_put(text, ": ");
    return spell_field_type(metadata, token, signature, text, error);
}

static bool print_assembly(js_assembly *assembly, js_error *error) {
    static const js_table tables[] = {JS_TABLE_TYPE_REF,   JS_TABLE_TYPE_DEF,   JS_TABLE_FIELD,
                                      JS_TABLE_METHOD_DEF, JS_TABLE_MEMBER_REF, JS_TABLE_TYPE_SPEC,
                                      JS_TABLE_METHOD_SPEC};
    JS_AUTO_BUFFER text = {0};
    for (size_t i = 0; i < JS_COUNT(tables); i++)
        for (uint32_t row = 1; row <= js_metadata_rows(&assembly->metadata, tables[i]); row++) {
            js_buffer_truncate(&text, 0);
            if (!spell(&assembly->metadata, js_token(tables[i], row), &text, error))
                return false;
            printf("%08x %s\n", js_token(tables[i], row), js_buffer_text(&text));
        }
    return true;
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        js_error error;
        js_assembly *assembly = js_assembly_open_file(NULL, arguments[i], &error);
        bool printed = assembly && print_assembly(assembly, &error);
        js_assembly_close(assembly);
        if (!printed) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
