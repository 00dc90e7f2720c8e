/* The PE container of a managed assembly. */
#ifndef JS_FORMAT_PE_H
#define JS_FORMAT_PE_H

#include "format/lazy_bytes.h"

typedef enum js_pe_layout {
    JS_PE_FLAT,   /* as in the file */
    JS_PE_MAPPED, /* each section at its RVA */
} js_pe_layout;

typedef struct js_pe_range {
    uint32_t rva, size;
} js_pe_range;

typedef struct js_pe_section {
    uint32_t rva, size;
    uint32_t file_offset, file_size; /* the rest of the section is zeros */
    bool is_executable;
} js_pe_section;

typedef struct js_pe {
    js_bytes bytes;
    js_lazy_bytes *lazy;
    js_pe_layout layout;
    uint16_t machine;
    bool is_64_bit;
    uint64_t preferred_base;
    uint32_t image_size, headers_size;
    js_bytes section_table;
    js_pe_range exports, relocations, debug;
    /* From the CLI header. They are zero if there is none. */
    js_pe_range metadata, resources, native_header;
} js_pe;

bool js_pe_has_magic(js_bytes bytes);

/* `bytes` must outlive the result. */
bool js_pe_open(js_pe *pe, js_bytes bytes, js_pe_layout layout, js_error *error);
/* Reads the headers now, and any other page when it is first needed. */
bool js_pe_open_source(js_pe *pe, js_byte_source source, js_pe_layout layout, js_error *error);
/* Accepts a zeroed record, and one that failed to open. */
void js_pe_close(js_pe *pe);

size_t js_pe_section_count(const js_pe *pe);
js_pe_section js_pe_section_at(const js_pe *pe, size_t index);

/* `what` names the range in an error. */
bool js_pe_read(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error);
/* The same without fetching, for a large range that the caller passes to js_lazy_fetch piece by piece. */
bool js_pe_view(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error);
/* For data that does not store its length: `range` is cut short at the end of its section. */
bool js_pe_read_some(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error);

/* The RVA of an exported symbol, or JS_NOT_FOUND. */
bool js_pe_export(const js_pe *pe, const char *name, uint32_t *rva, js_error *error);

enum { JS_GUID_SIZE = 16, JS_PDB_ID_SIZE = 20 };

/* What the debug directory says of the assembly's PDB. */
typedef struct js_pe_debug {
    const char *pdb_path; /* on the machine that built it; NULL if no PDB was made */
    bool is_portable;
    uint8_t pdb_id[JS_PDB_ID_SIZE];
    js_pe_range embedded_pdb;
} js_pe_debug;

bool js_pe_read_debug(const js_pe *pe, js_pe_debug *debug, js_error *error);
/* Inflates debug.embedded_pdb into memory that the caller frees. */
bool js_pe_embedded_pdb(const js_pe *pe, js_pe_range range, js_bytes *pdb, js_error *error);

/* The embedded manifest resource at `offset`, which the metadata gives. */
bool js_pe_resource(const js_pe *pe, uint32_t offset, js_bytes *contents, js_error *error);

#endif
