/* Code described as an ELF file with symbols, CFI and DWARF, in the one form that GDB and LLDB both take. */
#ifndef JS_SYMFILE_SYMFILE_H
#define JS_SYMFILE_SYMFILE_H

#include "runtime/types.h"
#include "support/buffer.h"

/* LLDB's time grows faster than the number of sections, and a function may have its own. */
enum { JS_SYMFILE_FUNCTION_LIMIT = 2048 };

/* A frame whose return address is not the one on the stack. */
typedef struct js_true_return {
    uint64_t cfa, address;
} js_true_return;

typedef struct js_symfile_function {
    uint64_t start;
    uint32_t size;
    const char *name;
    const char *const *aliases; /* other names that a breakpoint may use */
    size_t alias_count;
    js_rule_table rules; /* may be empty */
    js_line_table lines; /* may be empty */
    const js_true_return *true_returns;
    size_t true_return_count;
    uint64_t fixed_cfa;
    js_method *method;   /* whose variables to describe, or NULL */
    bool joins_previous; /* in one section with the function before it: see bridges.h */
} js_symfile_function;

/* The result points into the method. */
js_symfile_function js_symfile_describe(js_method *method);

/* A CFA with this base is `fixed_cfa`. */
enum { JS_BASE_FIXED = 0xfe };

/* No two functions may overlap, in one file or across those that a debugger has loaded. The file is out of
 * date once a class in `awaited`, which starts zeroed, has arrived. */
bool js_symfile_write(const js_cpu *cpu, const js_symfile_function *functions, size_t count, int descriptor,
                      js_awaited *awaited, js_error *error);

/* The sections, for js_symfile_write. */
typedef struct js_dwarf_sections {
    js_buffer info, abbrev, line, ranges, aranges, frame, locations;
    js_awaited *awaited;
} js_dwarf_sections;

void js_symfile_write_frames(const js_cpu *cpu, const js_symfile_function *functions, size_t count,
                             js_buffer *frame);
void js_symfile_write_units(const js_cpu *cpu, const js_symfile_function *functions, size_t count,
                            js_dwarf_sections *sections);

/* DWARF records start with their own length, which js_dwarf_end_record fills in. */
static inline size_t js_dwarf_begin_record(js_buffer *section) {
    js_buffer_integer(section, 0, sizeof(uint32_t));
    return section->size;
}

static inline void js_dwarf_end_record(js_buffer *section, size_t begun) {
    js_buffer_patch(section, begun - sizeof(uint32_t), section->size - begun, sizeof(uint32_t));
}

/* The pieces of .debug_frame. `common_entry` is an offset in the section. */
void js_dwarf_put_common_entry(js_buffer *out, const js_cpu *cpu, bool is_signal_frame);
size_t js_dwarf_begin_frame_entry(js_buffer *out, size_t common_entry, uint64_t start, uint64_t size);
void js_dwarf_end_frame_entry(js_buffer *out, size_t begun);
void js_dwarf_put_constant(js_buffer *expression, uint64_t value);
void js_dwarf_put_block(js_buffer *out, const js_buffer *expression);

/* A target's text, made harmless, and its terminator. */
void js_symfile_put_string(js_buffer *section, const char *text);

#endif
