/* One managed assembly, in a file or in a target's memory, with its symbol file.
 *
 * Spell its tokens with format/names.h: js_name_member(&assembly->metadata, token, generics, &out, error). */
#ifndef JS_RUNTIME_ASSEMBLY_H
#define JS_RUNTIME_ASSEMBLY_H

#include "format/names.h"
#include "format/pe.h"
#include "format/symbols.h"
#include "runtime/method.h"
#include "runtime/steady_file.h"

/* A static field whose initial value is in the image. */
typedef struct js_data_field {
    uint32_t rva, token;
} js_data_field;

typedef struct js_assembly {
    js_pe pe; /* zeroed for bare metadata */
    js_metadata metadata;
    uint64_t address;      /* of an image in the target, else 0 */
    const char *path;      /* as given, or NULL */
    const char *file_name; /* without the folder; the module's own name if there is no path */
    const uint8_t *mvid;   /* JS_GUID_SIZE bytes */
    /* Once js_assembly_symbols has succeeded: the file it used, which may be the assembly itself. */
    const char *symbols_path;

    js_target *target;
    js_arena arena;
    js_steady_file file;
    js_lazy_bytes *bare_metadata;
    js_symbols *symbols;
    js_bytes symbols_contents; /* if they are not part of the image */
    js_error symbols_failure;
    JS_VECTOR(js_data_field) data_fields; /* ascending */
    bool has_data_fields;
} js_assembly;

/* `path` is as the target knows it, and the symbol file is sought there. The target may be NULL for a file
 * of this machine. */
js_assembly *js_assembly_open_file(js_target *target, const char *path, js_error *error);
/* The same where the file's contents are at hand. They must outlive the result. `path` may be NULL. */
js_assembly *js_assembly_open_bytes(js_target *target, js_bytes contents, const char *path, js_error *error);
/* These two read pages when they are first needed and then keep them, so close the assembly when the target
 * unloads it. `path` may be NULL. */
js_assembly *js_assembly_open_image(js_target *target, uint64_t address, js_pe_layout layout,
                                    const char *path, js_error *error);
js_assembly *js_assembly_open_metadata(js_target *target, uint64_t address, uint32_t size, const char *path,
                                       js_error *error);
/* Metadata that the caller pieced together in `memory`, which the assembly takes over even on failure. */
js_assembly *js_assembly_adopt(js_target *target, const js_metadata *metadata, js_arena memory,
                               js_error *error);
/* Accepts NULL. */
void js_assembly_close(js_assembly *assembly);

/* Fills in the name, signature and assembly of method->identity. `generics` may be NULL. */
bool js_assembly_identify(js_assembly *assembly, uint32_t token, const js_generics *generics,
                          js_method *method, js_error *error);

/* `index` counts `this` if the method has one. NULL where the metadata has no name. */
const char *js_assembly_argument_name(js_assembly *assembly, uint32_t token, uint32_t index);
/* Names each variable of a method from the metadata and the symbol file, as far as they go, with strings
 * in `arena`. False only when memory runs out. */
bool js_assembly_name_variables(js_assembly *assembly, uint32_t token, js_variable *variables, size_t count,
                                js_arena *arena, js_error *error);

/* The RVA of an address in the target, or 0 if it is not in this image. */
uint32_t js_assembly_rva(const js_assembly *assembly, uint64_t address);
/* Whether a static field has its initial value at `rva`. Appends "Type.Field" or "Type.Field+0x8" unless
 * `name` is NULL. */
bool js_assembly_name_data(js_assembly *assembly, uint32_t rva, js_buffer *name);

/* The symbol file, sought on first use: embedded, beside the assembly, or where the debug directory says.
 * A missing one is JS_NOT_FOUND. A stale one is JS_MISMATCH, and like any other failure it names the file. */
js_symbols *js_assembly_symbols(js_assembly *assembly, js_error *error);
/* JS_MISMATCH unless a symbol file from elsewhere was made with this build of the assembly. */
bool js_assembly_check_symbols(const js_assembly *assembly, const js_symbols *symbols, js_error *error);
/* For js_assembly_close. */
void js_assembly_drop_symbols(js_assembly *assembly);

js_byte_source js_target_byte_source(js_target *target, uint64_t address);

#endif
