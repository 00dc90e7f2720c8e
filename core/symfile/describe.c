#include "symfile/symfile.h"

js_symfile_function js_symfile_describe(js_method *method) {
    const js_rule_table *rules = js_method_rules(method, NULL);
    const js_line_table *lines = js_method_lines(method, NULL);
    return (js_symfile_function){.start = method->code.start,
                                 .size = method->code.size,
                                 .name = js_method_identity(method)->name,
                                 .rules = rules ? *rules : (js_rule_table){0},
                                 .lines = lines ? *lines : (js_line_table){0},
                                 .method = method};
}
