/* Where arguments and locals are, from the DWARF in the .dbg file. */
#include "runtime/nativeaot/nativeaot.h"

#include <dwarf.h>

typedef JS_VECTOR(js_variable) variables;

/* All methods are children of one unit, in no order. */
static void index_methods(js_aot *aot, Dwarf_Die *unit) {
    aot->has_method_entries = true;
    Dwarf_Die entry;
    for (int end = dwarf_child(unit, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        Dwarf_Addr start;
        if (dwarf_tag(&entry) == DW_TAG_subprogram && dwarf_lowpc(&entry, &start) == 0 &&
            !js_map_put(&aot->method_entries, start, entry.addr))
            return;
    }
}

static bool read_place(const js_cpu *cpu, const Dwarf_Op *ops, size_t count, js_variable *variable) {
    variable->by_reference = count == 2 && ops[1].atom == DW_OP_deref;
    if (count != 1U + variable->by_reference)
        return false;
    variable->in_memory = ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31;
    unsigned number = ops->atom - (variable->in_memory ? DW_OP_breg0 : DW_OP_reg0);
    variable->base = number;
    variable->offset = variable->in_memory ? (int32_t)ops->number : 0;
    return number < cpu->register_count && number != cpu->pc;
}

static bool add_places(js_method *method, Dwarf_Die *entry, uint64_t start, js_variable variable,
                       variables *found) {
    Dwarf_Attribute location;
    Dwarf_Addr base, low, high;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(entry, DW_AT_location, &location))
        return true;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&location, next, &base, &low, &high, &ops, &count)) > 0;) {
        /* .NET 8 writes whole addresses where it should count from the unit's start. */
        if (low >= base && js_aot_of(method->runtime)->version->has_absolute_locations) {
            low -= base;
            high -= base;
        }
        variable.start = JS_MIN(JS_MAX(low, start) - start, method->code.size);
        variable.end = JS_MIN(JS_MAX(high, start) - start, method->code.size);
        if (variable.start < variable.end &&
            read_place(js_target_cpu(method->runtime->target), ops, count, &variable) &&
            !js_vector_push(found, variable))
            return false;
    }
    return true;
}

bool js_aot_decode_variables(js_method *method, js_error *error) {
    js_aot *aot = js_aot_of(method->runtime);
    Dwarf_Die unit, entry;
    uint64_t bias;
    bool has_unit = js_aot_unit_at(aot, method->code.start, &unit, &bias);
    if (has_unit && !aot->has_method_entries)
        index_methods(aot, &unit);
    void *place = has_unit ? js_map_get(&aot->method_entries, method->code.start - bias) : NULL;
    if (!place || !dwarf_die_addr_die(dwarf_cu_getdwarf(unit.cu), place, &entry))
        return js_fail(error, JS_NOT_FOUND, "the method has no variables in the program's .dbg file");
    JS_AUTO_FREE variables found = {0};
    uint32_t counts[2] = {0};
    for (int end = dwarf_child(&entry, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        bool is_argument = dwarf_tag(&entry) == DW_TAG_formal_parameter;
        if (!is_argument && dwarf_tag(&entry) != DW_TAG_variable)
            continue;
        js_variable variable = {
            .name = dwarf_diename(&entry), .is_argument = is_argument, .index = counts[is_argument]++};
        if (!add_places(method, &entry, method->code.start - bias, variable, &found))
            return js_fail_memory(error);
    }
    method->variables =
        (js_variable_table){.items = js_arena_copy_vector(&method->arena, &found), .count = found.count};
    return method->variables.items || js_fail_memory(error);
}
