/* usage: arm64_rules < FUNCTIONS
 *
 * Each line has the second word of a function's entry and then its .xdata record, if any, in hexadecimal. For
 * each, prints a line of JSON: its rows as [offset, CFA, {register: place}], or an error. */
#include "format/arm64_unwind.h"
#include "support/buffer.h"

#include <jansson.h>
#include <stdio.h>

enum { HEXADECIMAL = 16 };

static json_t *describe(js_place place) {
    return json_pack("[si]", place.base == JS_BASE_CFA ? "cfa" : js_cpu_arm64.register_names[place.base],
                     place.offset);
}

static json_t *decode(js_arm64_unwind unwind) {
    JS_AUTO_FREE js_rule_rows rows = {0};
    js_error error;
    if (!js_arm64_unwind_rows(unwind, (js_bytes){0}, 0, &rows, &error))
        return json_string(error.message);
    json_t *listed = json_array();
    for (const js_rule_row *row = rows.items; row < rows.items + rows.count; row++) {
        json_t *saves = json_object();
        for (const js_place *place = row->rule.saves; place < row->rule.saves + row->rule.save_count; place++)
            json_object_set_new(saves, js_cpu_arm64.register_names[place->number], describe(*place));
        json_array_append_new(listed, json_pack("[ioo]", (int)row->offset, describe(row->rule.cfa), saves));
    }
    return listed;
}

int main(void) {
    JS_AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *rest;
        uint32_t entry = strtoul(line, &rest, HEXADECIMAL);
        JS_AUTO_BUFFER record = {0};
        while (*rest == ' ' && rest[1] != '\n')
            js_buffer_byte(&record, strtoul(rest, &rest, HEXADECIMAL));
        json_auto_t *answer = decode((js_arm64_unwind){entry, js_buffer_bytes(&record)});
        json_dumpf(answer, stdout, JSON_ENCODE_ANY);
        puts("");
    }
    return 0;
}
