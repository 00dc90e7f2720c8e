#include "disasm/debug_info.h"

#include "runtime/dwarf_lines.h"

#include <dwarf.h>

enum { DEPTH_LIMIT = 32, HOME_LIMIT = 1 << 14 };

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *value) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), value) == 0;
}

static uint64_t size_of(Dwarf_Die *type) {
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

/* The attribute's location, if it is one operation wherever the code is. */
static const Dwarf_Op *fixed_location(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool is_fixed =
        dwarf_getlocation(dwarf_attr(die, name, &attribute), &operations, &count) == 0 && count == 1;
    return is_fixed ? operations : NULL;
}

bool js_dwarf_lines(Dwfl_Module *module, uint64_t start, uint64_t size, js_arena *arena,
                    js_line_table *lines) {
    Dwarf_Die unit;
    Dwarf_Addr bias;
    JS_AUTO_FREE js_line_rows rows = {0};
    if (!js_module_unit_at(module, start, &unit, &bias) ||
        !js_dwarf_line_rows(&unit, start - bias, size, &rows))
        return false;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    for (size_t i = 0; folder && i < rows.count; i++)
        if (rows.items[i].file[0] != '/')
            rows.items[i].file = js_arena_format(arena, "%s/%s", folder, rows.items[i].file);
    lines->rows = js_arena_copy_vector(arena, &rows);
    lines->count = lines->rows ? rows.count : 0;
    return lines->rows != NULL;
}

typedef struct function_search {
    Dwarf_Addr address;
    Dwarf_Die *found;
} function_search;

static int keep_if_covering(Dwarf_Die *function, void *context) {
    function_search *search = context;
    if (dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    *search->found = *function;
    return DWARF_CB_ABORT;
}

static bool find_function(Dwfl_Module *module, uint64_t address, Dwarf_Die *function, Dwarf_Addr *bias) {
    Dwarf_Die unit;
    return js_module_unit_at(module, address, &unit, bias) &&
           dwarf_getfuncs(&unit, keep_if_covering, &(function_search){address - *bias, function}, 0) > 0;
}

bool js_dwarf_return_type(Dwfl_Module *module, uint64_t function, Dwarf_Die *type) {
    Dwarf_Die die;
    Dwarf_Addr bias;
    return find_function(module, function, &die, &bias) && type_of(&die, type);
}

bool js_dwarf_global_type(Dwfl_Module *module, uint64_t code, uint64_t start, Dwarf_Die *type) {
    Dwarf_Die unit, die;
    Dwarf_Addr bias;
    if (!js_module_unit_at(module, code, &unit, &bias))
        return false;
    for (int status = dwarf_child(&unit, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
        const Dwarf_Op *place =
            dwarf_tag(&die) == DW_TAG_variable ? fixed_location(&die, DW_AT_location) : NULL;
        if (place && place->atom == DW_OP_addr && place->number + bias == start)
            return type_of(&die, type);
    }
    return false;
}

typedef struct collector {
    js_homes *homes;
    Dwarf_Addr bias;
    const Dwarf_Op *frame_base;
} collector;

static bool read_place(const collector *self, const Dwarf_Op *place, js_home *home) {
    const Dwarf_Op *base = place->atom == DW_OP_fbreg ? self->frame_base : place;
    home->offset = (int64_t)place->number;
    if (!base)
        return false;
    if (base->atom >= DW_OP_reg0 && base->atom <= DW_OP_reg31) {
        home->kind = base == place ? JS_HOME_REGISTER : JS_HOME_BASED;
        home->base = base->atom - DW_OP_reg0;
    } else if (place->atom >= DW_OP_breg0 && place->atom <= DW_OP_breg31) {
        home->kind = JS_HOME_BASED;
        home->base = place->atom - DW_OP_breg0;
    } else {
        home->kind = JS_HOME_CFA;
        return base != place && base->atom == DW_OP_call_frame_cfa;
    }
    return true;
}

static void add_home(collector *self, const Dwarf_Op *place, Dwarf_Addr start, Dwarf_Addr end, js_home home) {
    home.start = start + self->bias;
    home.end = end + self->bias;
    if (self->homes->count < HOME_LIMIT && read_place(self, place, &home))
        (void)js_vector_push(self->homes, home);
}

static void add_variable(collector *self, Dwarf_Die *scope, Dwarf_Die *variable) {
    js_home home = {.name = dwarf_diename(variable)};
    Dwarf_Attribute location;
    if (!home.name || !type_of(variable, &home.type) || !dwarf_attr(variable, DW_AT_location, &location))
        return;
    home.size = size_of(&home.type);
    Dwarf_Addr base, start, end;
    const Dwarf_Op *fixed = fixed_location(variable, DW_AT_location);
    if (fixed) {
        for (ptrdiff_t next = 0; (next = dwarf_ranges(scope, next, &base, &start, &end)) > 0;)
            add_home(self, fixed, start, end, home);
        return;
    }
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&location, next, &base, &start, &end, &operations, &count)) > 0;)
        if (count == 1)
            add_home(self, operations, start, end, home);
}

static void add_scope(collector *self, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die die;
    for (int status = dwarf_child(scope, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(self, scope, &die);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && depth < DEPTH_LIMIT)
            add_scope(self, &die, depth + 1);
    }
}

bool js_dwarf_homes(Dwfl_Module *module, uint64_t address, js_homes *homes) {
    Dwarf_Die function;
    collector self = {.homes = homes};
    if (!find_function(module, address, &function, &self.bias))
        return false;
    self.frame_base = fixed_location(&function, DW_AT_frame_base);
    add_scope(&self, &function, 0);
    return true;
}

/* The tag of the type without its typedefs and qualifiers, or 0. */
static int peel(Dwarf_Die *type, Dwarf_Die *bare) {
    return dwarf_peel_type(type, bare) == 0 ? dwarf_tag(bare) : 0;
}

static bool has_fields(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool js_dwarf_pointee(Dwarf_Die *pointer, Dwarf_Die *pointee) {
    Dwarf_Die bare;
    int tag = peel(pointer, &bare);
    return (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
            tag == DW_TAG_rvalue_reference_type) &&
           type_of(&bare, pointee);
}

bool js_dwarf_put_aggregate(Dwarf_Die *type, js_buffer *out) {
    Dwarf_Die bare, named = *type;
    int tag = peel(type, &bare);
    if (!has_fields(tag))
        return false;
    if (dwarf_diename(&bare)) {
        js_buffer_printf(out, "%s %s",
                         tag == DW_TAG_union_type   ? "union"
                         : tag == DW_TAG_class_type ? "class"
                                                    : "struct",
                         dwarf_diename(&bare));
        return true;
    }
    for (int depth = 0; depth < DEPTH_LIMIT && !dwarf_diename(&named) && type_of(&named, &named);)
        depth++;
    js_buffer_put(out, dwarf_diename(&named) ? dwarf_diename(&named) : "struct");
    return true;
}

/* Whether the member shares bytes with the access. `start` is its offset. */
static bool overlaps(Dwarf_Die *member, uint64_t offset, unsigned size, Dwarf_Die *type, Dwarf_Word *start) {
    int tag = dwarf_tag(member);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(member, DW_AT_declaration) ||
        !type_of(member, type))
        return false;
    Dwarf_Word length = size_of(type), bit, bits;
    Dwarf_Die bare;
    *start = 0;
    if (number_of(member, DW_AT_data_bit_offset, &bit) && number_of(member, DW_AT_bit_size, &bits)) {
        *start = bit / 8;
        length = (bit + bits + 7) / 8 - *start;
    } else if (dwarf_hasattr(member, DW_AT_data_member_location) &&
               !number_of(member, DW_AT_data_member_location, start)) {
        return false;
    }
    if (!length && peel(type, &bare) == DW_TAG_array_type)
        return offset >= *start; /* a flexible array */
    /* An empty base class has a size, but takes no room. */
    if (tag == DW_TAG_inheritance && length == 1)
        return false;
    return *start < offset + JS_MAX(size, 1U) && offset < *start + length;
}

/* Steps into the one member that the access touches. If it touches several, lists them. */
static bool enter_member(Dwarf_Die *aggregate, uint64_t *offset, unsigned size, Dwarf_Die *type,
                         js_buffer *out) {
    JS_AUTO_BUFFER names = {0};
    Dwarf_Die member, member_type;
    Dwarf_Word start, found_start = 0;
    unsigned count = 0;
    for (int status = dwarf_child(aggregate, &member); status == 0;
         status = dwarf_siblingof(&member, &member)) {
        if (!overlaps(&member, *offset, size, &member_type, &start))
            continue;
        count++;
        *type = member_type;
        found_start = start;
        if (dwarf_diename(&member))
            js_buffer_printf(&names, "%s%s", names.size ? ", " : "", dwarf_diename(&member));
    }
    if (names.size)
        js_buffer_printf(out, count > 1 ? ".{%s}" : ".%s", names.data);
    if (count != 1 || found_start > *offset)
        return false;
    *offset -= found_start;
    return true;
}

bool js_dwarf_put_path(Dwarf_Die *type, uint64_t offset, unsigned size, bool is_indexed, js_buffer *out) {
    for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
        Dwarf_Die bare;
        int tag = peel(type, &bare);
        if (has_fields(tag)) {
            if (!enter_member(&bare, &offset, size, type, out))
                return false;
            continue;
        }
        if (tag != DW_TAG_array_type)
            return !offset && size == size_of(type);
        uint64_t stride = type_of(&bare, type) ? size_of(type) : 0;
        if (!stride)
            return false;
        if (is_indexed)
            js_buffer_put(out, "[]");
        else
            js_buffer_printf(out, "[%" PRIu64 "]", offset / stride);
        offset %= stride;
    }
    return false;
}
