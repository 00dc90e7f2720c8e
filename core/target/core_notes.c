#include "target/core_notes.h"

#include <gelf.h>

/* These offsets are the same on every 64-bit Linux. */
enum { PRSTATUS_SIGNAL = 12, PRSTATUS_TID = 32, PRSTATUS_REGISTERS = 112 };

static bool read_thread(js_core_notes *notes, const js_cpu *cpu, js_bytes note, js_error *error) {
    if (note.size <= PRSTATUS_REGISTERS)
        return js_fail(error, JS_CORRUPT, "a thread's note has only %zu bytes", note.size);
    js_thread thread = {
        .tid = js_le32(note.data + PRSTATUS_TID),
        .signal = js_le16(note.data + PRSTATUS_SIGNAL),
        .kernel_registers = {note.data + PRSTATUS_REGISTERS, note.size - PRSTATUS_REGISTERS},
    };
    js_registers_from_kernel(cpu, thread.kernel_registers, &thread.registers);
    return js_vector_push(&notes->threads, thread) || js_fail_memory(error);
}

static bool read_files(js_core_notes *notes, js_bytes note, js_error *error) {
    enum { RECORD_SIZE = 24 };
    js_cursor records = js_cursor_at(note, 0);
    uint64_t count = js_cursor_u64(&records), page_size = js_cursor_u64(&records);
    if (count > js_cursor_remaining(&records) / RECORD_SIZE)
        return js_fail(error, JS_CORRUPT, "the list of mapped files claims %" PRIu64 " entries", count);
    js_cursor paths = js_cursor_at(note, records.offset + count * RECORD_SIZE);
    for (uint64_t i = 0; i < count; i++) {
        js_mapping file = {.path = js_cursor_string(&paths)};
        file.start = js_cursor_u64(&records);
        file.end = js_cursor_u64(&records);
        file.file_offset = js_cursor_u64(&records) * page_size;
        if (file.start < file.end && !js_vector_push(&notes->files, file))
            return js_fail_memory(error);
    }
    return js_cursor_check(&paths, "the list of mapped files", error);
}

uint64_t js_auxv_value(js_bytes auxv, uint64_t type) {
    for (js_cursor cursor = js_cursor_at(auxv, 0); js_cursor_remaining(&cursor);) {
        uint64_t found = js_cursor_u64(&cursor), value = js_cursor_u64(&cursor);
        if (found == type)
            return value;
    }
    return 0;
}

static void read_auxiliary_vector(js_core_notes *notes, js_bytes note) {
    notes->auxv = note;
    notes->entry_point = js_auxv_value(note, AT_ENTRY);
    notes->vdso = js_auxv_value(note, AT_SYSINFO_EHDR);
}

static bool read_note(js_core_notes *notes, const js_cpu *cpu, unsigned type, js_bytes note,
                      js_error *error) {
    if (type == NT_PRSTATUS)
        return read_thread(notes, cpu, note, error);
    if (type == NT_FILE)
        return read_files(notes, note, error);
    if (type == NT_AUXV)
        read_auxiliary_vector(notes, note);
    else if (type == NT_FPREGSET && notes->threads.count)
        notes->threads.items[notes->threads.count - 1].kernel_float_registers = note;
    return true;
}

bool js_core_notes_read(js_core_notes *notes, const js_cpu *cpu, Elf_Data *segment, js_error *error) {
    const uint8_t *bytes = segment->d_buf;
    GElf_Nhdr note;
    size_t name, contents;
    for (size_t next = 0; (next = gelf_getnote(segment, next, &note, &name, &contents));) {
        bool from_kernel = note.n_namesz >= 4 && memcmp(bytes + name, "CORE", 4) == 0;
        if (from_kernel &&
            !read_note(notes, cpu, note.n_type, (js_bytes){bytes + contents, note.n_descsz}, error))
            return false;
    }
    return true;
}

void js_core_notes_deinit(js_core_notes *notes) {
    free(notes->threads.items);
    free(notes->files.items);
}
