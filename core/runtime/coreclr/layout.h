/* Where this build of the runtime keeps things. Offsets come from its contract descriptor where that has
 * them, as it must from .NET 11, and else from a table for each major version. Those that no version has
 * moved are constants in the files that use them. */
#ifndef JS_RUNTIME_CORECLR_LAYOUT_H
#define JS_RUNTIME_CORECLR_LAYOUT_H

#include "format/clr_debug_info.h"
#include "target/native.h"

#include <jansson.h>

typedef struct js_coreclr_layout {
    unsigned major;
    char version[48]; /* "10.0.12" */
    unsigned gc_format;
    js_clr_debug_format debug_format;

    uint64_t dac_table;                             /* g_dacTable: the addresses of the runtime's globals */
    uint64_t code_map;                              /* the top level of the range section map */
    uint64_t thread_store;                          /* the global that points to it */
    uint64_t app_domain;                            /* likewise */
    uint64_t continuation_base, continuation_class; /* likewise; 0 before .NET 11 */
    json_t *descriptor;                             /* NULL before .NET 9 */
    uint64_t descriptor_globals;

    /* 0 where a version has no such field. */
    uint16_t module_pe_assembly, module_flags, module_ready_to_run, module_dynamic_metadata;
    uint16_t domain_assemblies, assembly_module, image_loaded_layout, image_layout_base, image_layout_flags;
    uint16_t ready_to_run_entry_points;
    uint16_t code_data_tier;
    uint16_t method_code_data, method_arguments, method_argument_count, method_dynamic_name;
    uint16_t type_desc_argument, type_variable_module, type_variable_token;
    uint16_t function_pointer_count, function_pointer_types;
    uint16_t thread_store_first, thread_link, thread_os_id, thread_stack_base, thread_stack_limit;
} js_coreclr_layout;

/* JS_NOT_FOUND until the runtime has started. */
bool js_coreclr_layout_read(js_target *target, const js_module *library, uint64_t dac_table,
                            js_coreclr_layout *layout, js_error *error);
void js_coreclr_layout_deinit(js_coreclr_layout *layout);

/* The field of a type in the descriptor that gives its size. */
#define JS_DESCRIPTOR_SIZE "!"

/* From the descriptor; false if there is none, or it does not say. A global that is a variable gives its
 * address. */
bool js_coreclr_descriptor_offset(const js_coreclr_layout *layout, const char *type, const char *field,
                                  uint16_t *offset);
bool js_coreclr_descriptor_global(js_target *target, const js_coreclr_layout *layout, const char *name,
                                  uint64_t *value);

/* Where g_dacTable has a global on .NET 8, 9 and 10. */
typedef uint8_t js_coreclr_indices[3];
/* A global's address, by its name in the descriptor (if not NULL) or else its index; 0 if unknown or
 * unreadable. */
uint64_t js_coreclr_global(js_target *target, const js_coreclr_layout *layout, const char *name,
                           const js_coreclr_indices indices);

#endif
