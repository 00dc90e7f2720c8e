#include "runtime/mono/layout.h"

#include "support/text.h"

#include <dwarf.h>

typedef enum measure_unit { BYTES, BITS, SIZE } measure_unit;

typedef struct member {
    size_t place; /* in js_mono_layout */
    const char *structure, *name;
    measure_unit unit;
    js_mono_offset known[JS_MONO_6 + 1]; /* on x86-64: in 4.8, in 5.14, and in 6.8 and 6.12 */
} member;

#define AT(name) offsetof(js_mono_layout, name)
#define NONE JS_MONO_ABSENT

static const member members[] = {
    {AT(domain.jit_table), "MonoDomain", "jit_info_table", BYTES, {328, 328, 328}},
    {AT(domain.aot_table), "MonoDomain", "aot_modules", BYTES, {336, 336, 336}},
    {AT(domain.jit_state), "MonoDomain", "runtime_info", BYTES, {504, 496, 496}},
    {AT(domain.debug_table), "MonoDomain", "debug_info", BYTES, {NONE, NONE, 504}},
    {AT(domain.vtables), "MonoDomain", "class_vtable_array", BYTES, {224, 224, 224}},
    {AT(domain.assemblies), "MonoDomain", "domain_assemblies", BYTES, {200, 200, 200}},
    {AT(assembly.image), "MonoAssembly", "image", BYTES, {96, 96, 96}},
    {AT(jit_state.sequence_points), "MonoJitDomainInfo", "seq_points", BYTES, {88, 88, 88}},
    {AT(table.chunk_count), "MonoJitInfoTable", "num_chunks", BYTES, {8, 8, 8}},
    {AT(table.chunks), "MonoJitInfoTable", "chunks", BYTES, {16, 16, 16}},
    {AT(chunk.count), "MonoJitInfoTableChunk", "num_elements", BYTES, {4, 4, 4}},
    {AT(chunk.code_end), "MonoJitInfoTableChunk", "last_code_end", BYTES, {8, 8, 8}},
    {AT(chunk.entries), "MonoJitInfoTableChunk", "data", BYTES, {24, 24, 24}},
    {AT(entry.owner), "MonoJitInfo", "d", BYTES, {0, 0, 0}},
    {AT(entry.code), "MonoJitInfo", "code_start", BYTES, {16, 16, 16}},
    {AT(entry.unwind_index), "MonoJitInfo", "unwind_info", BYTES, {24, 24, 24}},
    {AT(entry.code_size), "MonoJitInfo", "code_size", BYTES, {28, 28, 28}},
    {AT(entry.clauses), "MonoJitInfo", "clauses", BYTES, {48, 48, 56}},
    {AT(entry.clause_count_bits), "MonoJitInfo", "num_clauses", BITS, {256, 256, 256}},
    {AT(entry.generic_bit), "MonoJitInfo", "has_generic_jit_info", BITS, {272, 272, 272}},
    {AT(entry.holes_bit), "MonoJitInfo", "has_try_block_holes", BITS, {273, 273, 273}},
    {AT(entry.epilog_bit), "MonoJitInfo", "has_arch_eh_info", BITS, {274, 274, 274}},
    {AT(entry.aot_bit), "MonoJitInfo", "from_aot", BITS, {276, 277, 277}},
    {AT(entry.trampoline_bit), "MonoJitInfo", "is_trampoline", BITS, {283, 284, 284}},
    {AT(clause.size), "MonoJitExceptionInfo", NULL, SIZE, {64, 64, 64}},
    {AT(clause.kind), "MonoJitExceptionInfo", "flags", BYTES, {0, 0, 0}},
    {AT(clause.try_start), "MonoJitExceptionInfo", "try_start", BYTES, {8, 8, 8}},
    {AT(clause.try_end), "MonoJitExceptionInfo", "try_end", BYTES, {16, 16, 16}},
    {AT(clause.handler_start), "MonoJitExceptionInfo", "handler_start", BYTES, {24, 24, 24}},
    {AT(clause.detail), "MonoJitExceptionInfo", "data", BYTES, {56, 56, 56}},
    {AT(generic_info.size), "MonoGenericJitInfo", NULL, SIZE, {32, 32, 32}},
    {AT(trampoline.code), "MonoTrampInfo", "code", BYTES, {0, 0, 0}},
    {AT(trampoline.name), "MonoTrampInfo", "name", BYTES, {16, 16, 16}},
    {AT(method.token), "MonoMethod", "token", BYTES, {4, 4, 4}},
    {AT(method.class), "MonoMethod", "klass", BYTES, {8, 8, 8}},
    {AT(method.signature), "MonoMethod", "signature", BYTES, {16, 16, 16}},
    {AT(method.name), "MonoMethod", "name", BYTES, {24, 24, 24}},
    {AT(method.wrapper_bits), "MonoMethod", "wrapper_type", BITS, {258, 258, 258}},
    {AT(method.inflated_bit), "MonoMethod", "is_inflated", BITS, {268, 268, 268}},
    {AT(method.context), "MonoMethodInflated", "context", BYTES, {64, 64, 64}},
    {AT(signature.count), "MonoMethodSignature", "param_count", BYTES, {8, 8, 8}},
    {AT(signature.parameters), "MonoMethodSignature", "params", BYTES, {16, 16, 16}},
    {AT(class.enclosing), "MonoClass", "nested_in", BYTES, {48, 48, 48}},
    {AT(class.parent), "MonoClass", "parent", BYTES, {40, 40, 40}},
    {AT(class.token), "MonoClass", "type_token", BYTES, {80, 80, 80}},
    {AT(class.image), "MonoClass", "image", BYTES, {56, 56, 56}},
    {AT(class.name), "MonoClass", "name", BYTES, {64, 64, 64}},
    {AT(class.name_space), "MonoClass", "name_space", BYTES, {72, 72, 72}},
    {AT(class.type), "MonoClass", "byval_arg", BYTES, {200, 176, 176}},
    {AT(class.instance_size), "MonoClass", "instance_size", BYTES, {28, 28, 28}},
    {AT(class.element_size), "MonoClass", "sizes", BYTES, {128, 136, 136}},
    {AT(class.fields), "MonoClass", "fields", BYTES, {168, 144, 144}},
    {AT(class.vtable_size), "MonoClass", "vtable_size", BYTES, {84, 84, 84}},
    {AT(vtable.class), "MonoVTable", "klass", BYTES, {0, 0, 0}},
    {AT(vtable.domain), "MonoVTable", "domain", BYTES, {16, 16, 16}},
    {AT(vtable.type_object), "MonoVTable", "type", BYTES, {24, 24, 24}},
    {AT(vtable.has_statics_bit), "MonoVTable", "has_static_fields", BITS, {354, 370, 378}},
    {AT(vtable.slots), "MonoVTable", "vtable", BYTES, {64, 64, 72}},
    {AT(field.size), "MonoClassField", NULL, SIZE, {32, 32, 32}},
    {AT(field.type), "MonoClassField", "type", BYTES, {0, 0, 0}},
    {AT(field.name), "MonoClassField", "name", BYTES, {8, 8, 8}},
    {AT(field.class), "MonoClassField", "parent", BYTES, {16, 16, 16}},
    {AT(field.offset), "MonoClassField", "offset", BYTES, {24, 24, 24}},
    {AT(type.element_bits), "MonoType", "type", BITS, {80, 80, 80}},
    {AT(type.by_reference_bit), "MonoType", "byref", BITS, {94, 94, 89}},
    {AT(image.path), "MonoImage", "name", BYTES, {32, 32, 32}},
    {AT(image.guid), "MonoImage", "guid", BYTES, {72, 72, 88}},
    {AT(image.classes), "MonoImage", "class_cache", BYTES, {1192, 1216, 1232}},
    {AT(image.contents), "MonoImage", "raw_data", BYTES, {16, 16, 16}},
    {AT(aot_header.code_start), "MonoAotFileInfo", "jit_code_start", BYTES, {48, 48, 48}},
    {AT(aot_header.code_end), "MonoAotFileInfo", "jit_code_end", BYTES, {56, 56, 56}},
    {AT(aot_header.methods), "MonoAotFileInfo", "method_addresses", BYTES, {64, 64, 64}},
    {AT(aot_header.blob), "MonoAotFileInfo", "blob", BYTES, {72, 72, 88}},
    {AT(aot_header.records), "MonoAotFileInfo", "ex_info_offsets", BYTES, {104, 104, 120}},
    {AT(aot_header.extras), "MonoAotFileInfo", "extra_method_info_offsets", BYTES, {112, 112, 128}},
    {AT(aot_header.plt), "MonoAotFileInfo", "plt", BYTES, {224, 232, 264}},
    {AT(aot_header.plt_end), "MonoAotFileInfo", "plt_end", BYTES, {232, 240, 272}},
    {AT(aot_header.unwind), "MonoAotFileInfo", "unwind_info", BYTES, {240, 248, 280}},
    {AT(aot_header.method_count), "MonoAotFileInfo", "nmethods", BYTES, {284, 292, 324}},
    {AT(aot_module.extra_methods), "MonoAotModule", "extra_methods", BYTES, {40, 40, 40}},
    {AT(aot_module.images), "MonoAotModule", "image_table", BYTES, {88, 88, 88}},
    {AT(aot_module.image_count), "MonoAotModule", "image_table_len", BYTES, {96, 96, 96}},
    {AT(aot_module.code_start), "MonoAotModule", "jit_code_start", BYTES, {128, 128, 128}},
    {AT(thread.stack_start), "MonoThreadInfo", "stack_start_limit", BYTES, {40, 40, 40}},
    {AT(thread.stack_end), "MonoThreadInfo", "stack_end", BYTES, {48, 48, 48}},
    {AT(thread.jit_data), "MonoThreadInfo", "jit_data", BYTES, {896, 1136, 1136}},
    {AT(jit_data.pending_context), "MonoJitTlsData", "ex_ctx", BYTES, {104, 96, 96}},
    {AT(jit_data.original_context), "MonoJitTlsData", "orig_ex_ctx", BYTES, {1216, 1712, 1712}},
};

static js_mono_offset *place_of(js_mono_layout *layout, const member *wanted) {
    return (js_mono_offset *)((char *)layout + wanted->place);
}

/* Its mutexes and its saved contexts are larger. */
static void adapt_to_arm64(js_mono_layout *layout) {
    layout->domain.assemblies = 208;
    layout->domain.vtables = 232;
    layout->domain.jit_table = 344;
    layout->domain.aot_table = 352;
    layout->domain.jit_state = 528;
    layout->domain.debug_table = 536;
    layout->thread.jit_data = 1928;
    layout->jit_data.original_context = 3296;
}

void js_mono_layout_of_family(js_mono_family family, js_mono_layout *layout) {
    *layout = (js_mono_layout){.has_isinst_wrapper = family == JS_MONO_4};
    for (size_t i = 0; i < JS_COUNT(members); i++)
        *place_of(layout, &members[i]) = members[i].known[family == JS_MONO_6_ARM64 ? JS_MONO_6 : family];
    if (family == JS_MONO_6_ARM64)
        adapt_to_arm64(layout);
}

/* Mono puts underscores around the names of structure tags, and of members that it wants to hide. */
static bool is_called(Dwarf_Die *die, const char *wanted) {
    const char *name = dwarf_diename(die);
    if (!name)
        return false;
    name += *name == '_';
    size_t length = strlen(wanted);
    return strncmp(name, wanted, length) == 0 && !name[length + strspn(name + length, "_")];
}

static bool find_child(Dwarf_Die *parent, const char *name, Dwarf_Die *child) {
    for (int more = dwarf_child(parent, child); more == 0; more = dwarf_siblingof(child, child))
        if (is_called(child, name))
            return true;
    return false;
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static Dwarf_Word first_bit(Dwarf_Die *die) {
    Dwarf_Word bits = 0, bytes = 0, from_top;
    if (number_of(die, DW_AT_data_bit_offset, &bits))
        return bits;
    number_of(die, DW_AT_data_member_location, &bytes);
    /* Before DWARF 4, a bit field is placed from the top of the word that holds it. */
    if (number_of(die, DW_AT_bit_offset, &from_top))
        bits = (Dwarf_Word)dwarf_bytesize(die) * 8 - from_top - dwarf_bitsize(die);
    return bytes * 8 + bits;
}

static js_mono_offset measure(Dwarf_Die *structure, const member *wanted) {
    Dwarf_Die die;
    Dwarf_Word value = NONE;
    if (wanted->unit == SIZE)
        number_of(structure, DW_AT_byte_size, &value);
    else if (find_child(structure, wanted->name, &die))
        value = first_bit(&die) / (wanted->unit == BITS ? 1 : 8);
    return JS_MIN(value, NONE);
}

typedef struct search {
    js_mono_layout *layout;
    bool seen[JS_COUNT(members)];
    size_t seen_count;
    bool has_seen_wrappers;
} search;

static void consider(search *found, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    Dwarf_Die type, child;
    if (!name || !js_text_starts_with(name + (*name == '_'), "Mono") || dwarf_peel_type(die, &type) != 0 ||
        !dwarf_haschildren(&type))
        return;
    if (is_called(die, "MonoWrapperType")) {
        found->layout->has_isinst_wrapper = find_child(&type, "MONO_WRAPPER_ISINST", &child);
        found->has_seen_wrappers = true;
    }
    for (size_t i = 0; i < JS_COUNT(members); i++)
        if (!found->seen[i] && is_called(die, members[i].structure)) {
            *place_of(found->layout, &members[i]) = measure(&type, &members[i]);
            found->seen[i] = true;
            found->seen_count++;
        }
}

static bool is_optional(const member *wanted) {
    for (unsigned family = 0; family < JS_COUNT(wanted->known); family++)
        if (wanted->known[family] == NONE)
            return true;
    return false;
}

bool js_mono_layout_from_dwarf(js_target *target, const js_module *module, js_mono_layout *layout,
                               js_error *error) {
    Dwfl_Module *handle = js_module_dwfl(target, module, error);
    if (!handle)
        return false;
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(handle, &bias);
    if (!dwarf)
        return js_fail(error, JS_NOT_FOUND, "%s has no debug information", module->path);

    memset(layout, UINT8_MAX, sizeof *layout);
    layout->has_isinst_wrapper = false;
    search found = {.layout = layout};
    Dwarf_Die root, die;
    for (Dwarf_CU *unit = NULL; (found.seen_count < JS_COUNT(members) || !found.has_seen_wrappers) &&
                                dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;)
        for (int more = dwarf_child(&root, &die); more == 0; more = dwarf_siblingof(&die, &die))
            if (dwarf_tag(&die) == DW_TAG_structure_type || dwarf_tag(&die) == DW_TAG_typedef)
                consider(&found, &die);

    for (const member *wanted = members; wanted < members + JS_COUNT(members); wanted++)
        if (*place_of(layout, wanted) == NONE && !is_optional(wanted))
            return js_fail(error, JS_UNSUPPORTED, "the debug information of %s does not describe %s%s%s",
                           module->path, wanted->structure, wanted->name ? "." : "",
                           wanted->name ? wanted->name : "");
    return true;
}
