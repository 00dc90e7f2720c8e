#include "isa/rule.h"

#include "support/search.h"

js_rule js_rule_at_entry(const js_cpu *cpu) {
    if (cpu->return_column != cpu->pc)
        return (js_rule){.cfa = js_cfa_from(cpu->sp, 0)};
    return (js_rule){
        .cfa = js_cfa_from(cpu->sp, 8), .save_count = 1, .saves = {js_saved_at_cfa(cpu->pc, -8)}};
}

const js_place *js_rule_place(const js_rule *rule, unsigned number) {
    for (unsigned i = 0; i < rule->save_count; i++)
        if (rule->saves[i].number == number)
            return &rule->saves[i];
    return NULL;
}

bool js_rule_save(js_rule *rule, js_place place) {
    js_rule_restore(rule, place.number);
    if (rule->save_count == JS_RULE_SAVE_LIMIT)
        return false;
    rule->saves[rule->save_count++] = place;
    return true;
}

void js_rule_restore(js_rule *rule, unsigned number) {
    const js_place *place = js_rule_place(rule, number);
    if (place)
        rule->saves[place - rule->saves] = rule->saves[--rule->save_count];
}

const js_rule *js_rule_table_find(const js_rule_table *table, uint64_t offset) {
    size_t count = js_count_up_to(table->rows, table->count, offset, offset);
    return &table->rows[count ? count - 1 : 0].rule;
}
