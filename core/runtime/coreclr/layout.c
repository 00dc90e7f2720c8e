#include "runtime/coreclr/layout.h"

#include "runtime/coreclr/cpu_offsets.h"

#include <stdio.h>

/* The tables have a column for each version before the first whose descriptor is complete. */
enum { OLDEST = 8, DESCRIBED = 11, NEWEST = 11, VERSIONS = DESCRIBED - OLDEST, LOCAL_BUILD = 42 };
enum { DESCRIPTOR_LIMIT = 1 << 20 };

#define FIELD(name) offsetof(js_coreclr_layout, name)

static const struct {
    size_t field;
    const char *type, *name; /* in the descriptor */
    uint16_t offsets[VERSIONS];
} fields[] = {
    {FIELD(module_pe_assembly), "Module", "PEAssembly", {272, 280, 216}},
    {FIELD(module_flags), "Module", "Flags", {280, 296, 232}},
    {FIELD(module_ready_to_run), "Module", "ReadyToRunInfo", {1152, 984, 704}},
    {FIELD(module_dynamic_metadata), "Module", "DynamicMetadata", {0, 1120, 840}},
    {FIELD(domain_assemblies), "AppDomain", "AssemblyList", {2544, 1824, 576}},
    {FIELD(assembly_module), "Assembly", "Module", {24, 16, 16}},
    {FIELD(image_loaded_layout), "PEImage", "LoadedImageLayout", {120, 120, 128}},
    {FIELD(image_layout_base), "PEImageLayout", "Base", {8, 8, 8}},
    {FIELD(image_layout_flags), "PEImageLayout", "Flags", {20, 20, 20}},
    {FIELD(ready_to_run_entry_points), "ReadyToRunInfo", "EntryPointToMethodDescMap", {432, 432, 360}},
    {FIELD(method_code_data), "MethodDesc", "CodeData", {0, 8, 8}},
    {FIELD(code_data_tier), "MethodDescCodeData", "OptimizationTier", {0, 0, 0}},
    {FIELD(method_arguments), "InstantiatedMethodDesc", "PerInstInfo", {16, 24, 24}},
    {FIELD(method_argument_count), "InstantiatedMethodDesc", "NumGenericArgs", {26, 34, 34}},
    {FIELD(method_dynamic_name), "DynamicMethodDesc", "MethodName", {24, 32, 32}},
    {FIELD(type_desc_argument), "ParamTypeDesc", "TypeArg", {8, 16, 16}},
    {FIELD(type_variable_module), "TypeVarTypeDesc", "Module", {8, 16, 16}},
    {FIELD(type_variable_token), "TypeVarTypeDesc", "Token", {40, 40, 40}},
    {FIELD(function_pointer_count), "FnPtrTypeDesc", "NumArgs", {16, 24, 24}},
    {FIELD(function_pointer_types), "FnPtrTypeDesc", "RetAndArgTypes", {24, 32, 32}},
    {FIELD(thread_store_first), "ThreadStore", "FirstThreadLink", {160, 160, 88}},
    {FIELD(thread_link), "Thread", "LinkNext", {216, 112, 112}},
    {FIELD(thread_os_id), "Thread", "OSId", {408, 296, 296}},
    {FIELD(thread_stack_base), "Thread", "CachedStackBase", {232, 120, 120}},
    {FIELD(thread_stack_limit), "Thread", "CachedStackLimit", {240, 128, 128}},
};

static const uint8_t gc_formats[] = {2, 3, 4, 5};
static const js_clr_debug_format debug_formats[] = {JS_CLR_DEBUG_8, JS_CLR_DEBUG_8, JS_CLR_DEBUG_10,
                                                    JS_CLR_DEBUG_11};
static const js_coreclr_indices thread_store_indices = {16, 16, 15};
static const js_coreclr_indices app_domain_indices = {21, 21, 20};

/* An entry is a value, or a list of the value and its type. */
static json_t *descriptor_value(json_t *entry) {
    return json_is_array(entry) && json_array_size(entry) == 2 ? json_array_get(entry, 0) : entry;
}

bool js_coreclr_descriptor_offset(const js_coreclr_layout *layout, const char *type, const char *field,
                                  uint16_t *offset) {
    if (layout->major < DESCRIBED && strcmp(field, "AssemblyList") == 0)
        field = "DomainAssemblyList";
    json_t *fields_of_type = json_object_get(json_object_get(layout->descriptor, "types"), type);
    const json_t *value = descriptor_value(json_object_get(fields_of_type, field));
    if (json_is_integer(value))
        *offset = json_integer_value(value);
    return json_is_integer(value);
}

static json_t *global_entry(const js_coreclr_layout *layout, const char *name) {
    return descriptor_value(json_object_get(json_object_get(layout->descriptor, "globals"), name));
}

bool js_coreclr_descriptor_global(js_target *target, const js_coreclr_layout *layout, const char *name,
                                  uint64_t *value) {
    const json_t *entry = global_entry(layout, name);
    if (json_is_string(entry)) {
        *value = strtoull(json_string_value(entry), NULL, 0);
        return true;
    }
    const json_t *index = json_array_get(entry, 0);
    return json_is_integer(index) &&
           js_target_read_u64(target, layout->descriptor_globals + 8 * (uint64_t)json_integer_value(index),
                              value, NULL);
}

uint64_t js_coreclr_global(js_target *target, const js_coreclr_layout *layout, const char *name,
                           const js_coreclr_indices indices) {
    uint64_t address = 0;
    if (js_coreclr_descriptor_global(target, layout, name, &address) || layout->major >= DESCRIBED)
        return address;
    uint16_t offset = sizeof address * indices[layout->major - OLDEST];
    offset = js_coreclr_cpu_offset(target, layout->major, "g_dacTable", offset);
    js_target_read_u64(target, layout->dac_table + offset, &address, NULL);
    return address;
}

static void read_descriptor(js_target *target, const js_module *library, js_coreclr_layout *layout) {
    enum { SIZE = 12, TEXT = 16, GLOBALS = 32 };
    uint64_t address;
    if (!js_module_export(target, library, "DotNetRuntimeContractDescriptor", &address))
        return;
    js_peek peek = {.target = target};
    uint32_t size = js_peek_u32(&peek, address + SIZE);
    uint64_t text_address = js_peek_u64(&peek, address + TEXT);
    layout->descriptor_globals = js_peek_u64(&peek, address + GLOBALS);
    JS_AUTO_FREE char *text = peek.failed || size > DESCRIPTOR_LIMIT ? NULL : malloc(size + 1);
    if (text && js_target_read(target, text_address, text, size, NULL))
        layout->descriptor = json_loadb(text, strnlen(text, size), 0, NULL);
}

/* The stamp reads "@(#)Version 8.0.2225.52707", where 2225 is the patch and the year. */
static bool read_version(js_target *target, const js_module *library, js_coreclr_layout *layout,
                         js_error *error) {
    static const char lead[] = "@(#)Version ";
    uint64_t address;
    js_error failure;
    if (!js_module_find_data(target, library, (js_bytes){(const uint8_t *)lead, strlen(lead)}, &address,
                             &failure))
        return failure.status == JS_NOT_FOUND
                   ? js_fail(error, JS_UNSUPPORTED, "%s does not say which version of .NET it is",
                             library->path)
                   : js_fail(error, failure.status, "the .NET runtime's version: %s", failure.message);
    char stamp[sizeof layout->version] = {0}, *rest;
    js_target_read_some(target, address + strlen(lead), stamp, sizeof stamp - 1);
    layout->major = strtoul(stamp, &rest, 10);
    unsigned long minor = strtoul(rest + (*rest == '.'), &rest, 10);
    unsigned long build = strtoul(rest + (*rest == '.'), NULL, 10);
    snprintf(layout->version, sizeof layout->version, "%u.%lu.%lu", layout->major, minor, build / 100);
    return true;
}

/* From .NET 11 the descriptor has the full version, which tells a preview from a release. */
static bool take_described_version(js_coreclr_layout *layout) {
    const char *version = json_string_value(global_entry(layout, "RuntimeProductVersionString"));
    if (!version || !version[0] || version[strspn(version, "0123456789.-+abcdefghijklmnopqrstuvwxyz")])
        return false;
    layout->major = strtoul(version, NULL, 10);
    snprintf(layout->version, sizeof layout->version, "%s", version);
    return true;
}

/* A runtime built from source has a placeholder for a version, but its descriptor shows its age. */
static void identify_local_build(js_target *target, js_coreclr_layout *layout) {
    uint64_t gc_format = 0;
    layout->major = layout->descriptor ? OLDEST + 1 : OLDEST;
    if (js_coreclr_descriptor_global(target, layout, "GCInfoVersion", &gc_format))
        layout->major = gc_format == gc_formats[VERSIONS - 1] ? DESCRIBED - 1 : DESCRIBED;
    snprintf(layout->version, sizeof layout->version, "%u (local build)", layout->major);
}

static bool fail_undescribed(const js_coreclr_layout *layout, const char *what, const char *detail,
                             js_error *error) {
    return js_fail(error, JS_UNSUPPORTED, ".NET %s is not supported: its contract descriptor lacks %s %s",
                   layout->version, what, detail);
}

/* A contract's version stands for the algorithms and formats that offsets cannot express. */
static bool check_contracts(js_target *target, const js_coreclr_layout *layout, js_error *error) {
    static const char *const needed[] = {"CodeVersions", "DebugInfo",    "ExecutionManager",  "GCInfo",
                                         "Loader",       "PrecodeStubs", "RuntimeTypeSystem", "StackWalk",
                                         "Thread"};
    const json_t *contracts = json_object_get(layout->descriptor, "contracts");
    for (size_t i = 0; i < JS_COUNT(needed); i++) {
        const char *version = json_string_value(json_object_get(contracts, needed[i]));
        if (!version || strcmp(version, "c1") != 0)
            return fail_undescribed(layout, "version c1 of", needed[i], error);
    }
    uint64_t gc_format = 0;
    js_coreclr_descriptor_global(target, layout, "GCInfoVersion", &gc_format);
    return gc_format == layout->gc_format || fail_undescribed(layout, "a known", "GCInfoVersion", error);
}

static bool place_fields(js_target *target, js_coreclr_layout *layout, js_error *error) {
    bool is_tabled = layout->major < DESCRIBED;
    for (size_t i = 0; i < JS_COUNT(fields); i++) {
        uint16_t offset = is_tabled ? fields[i].offsets[layout->major - OLDEST] : 0;
        offset = js_coreclr_cpu_offset(target, layout->major, fields[i].type, offset);
        if (!js_coreclr_descriptor_offset(layout, fields[i].type, fields[i].name, &offset) && !is_tabled)
            return fail_undescribed(layout, fields[i].type, fields[i].name, error);
        memcpy((char *)layout + fields[i].field, &offset, sizeof offset);
    }
    return true;
}

bool js_coreclr_layout_read(js_target *target, const js_module *library, uint64_t dac_table,
                            js_coreclr_layout *layout, js_error *error) {
    *layout = (js_coreclr_layout){.dac_table = dac_table};
    if (!js_target_read_u64(target, dac_table, &layout->code_map, error))
        return js_fail_within(error, "the .NET runtime's tables");
    if (!layout->code_map)
        return js_fail(error, JS_NOT_FOUND, "the .NET runtime has not started yet");
    read_descriptor(target, library, layout);
    if (!take_described_version(layout) && !read_version(target, library, layout, error))
        return false;
    if (layout->major == LOCAL_BUILD)
        identify_local_build(target, layout);
    if (layout->major < OLDEST || layout->major > NEWEST)
        return js_fail(error, JS_UNSUPPORTED, ".NET %s is not supported; jitscope %s reads .NET %d to %d",
                       layout->version, JITSCOPE_VERSION, OLDEST, NEWEST);

    layout->gc_format = gc_formats[layout->major - OLDEST];
    layout->debug_format = debug_formats[layout->major - OLDEST];
    if ((layout->major >= DESCRIBED && !check_contracts(target, layout, error)) ||
        !place_fields(target, layout, error))
        return false;
    js_coreclr_descriptor_global(target, layout, "ExecutionManagerCodeRangeMapAddress", &layout->code_map);
    js_coreclr_descriptor_global(target, layout, "ContinuationMethodTable", &layout->continuation_base);
    js_coreclr_descriptor_global(target, layout, "ContinuationSingletonEEClass", &layout->continuation_class);
    layout->thread_store = js_coreclr_global(target, layout, "ThreadStore", thread_store_indices);
    layout->app_domain = js_coreclr_global(target, layout, "AppDomain", app_domain_indices);
    return (layout->code_map >= library->start && layout->code_map < library->end) ||
           js_fail(error, JS_CORRUPT, "the tables of .NET %s are not where they should be", layout->version);
}

void js_coreclr_layout_deinit(js_coreclr_layout *layout) {
    json_decref(layout->descriptor);
    layout->descriptor = NULL;
}
