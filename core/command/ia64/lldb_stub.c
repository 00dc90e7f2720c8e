/* The core as LLDB sees it. */
#include "command/ia64/lldb_layout.h"
#include "command/ia64/personas.h"
#include "command/ia64/stub.h"
#include "support/numbers.h"
#include "support/text.h"

enum { WORD = sizeof(uint64_t), DWARF_FIRST_BR = 320, DWARF_UNUSED = 1000 };

static uint64_t record_address(size_t thread, size_t level) {
    return JS_LLDB_RECORDS + ((uint64_t)thread << JS_LLDB_THREAD_SHIFT) + level * JS_LLDB_RECORD_SIZE;
}

typedef struct frame_key {
    size_t thread, level;
} frame_key;

static frame_key key_of(uint64_t record_offset) {
    return (frame_key){record_offset >> JS_LLDB_THREAD_SHIFT,
                       record_offset % (UINT64_C(1) << JS_LLDB_THREAD_SHIFT) / JS_LLDB_RECORD_SIZE};
}

static unsigned ia64_number(unsigned number) {
    return number < JS_LLDB_FIRST_BR ? number : number - JS_LLDB_FIRST_BR + JS_IA64_BR;
}

static bool register_value(js_served_core *core, frame_key key, uint64_t number, uint64_t *value) {
    *value = record_address(key.thread, key.level);
    if (number >= JS_LLDB_RECORD)
        return number == JS_LLDB_RECORD;
    js_ia64_unwinder *unwinder =
        key.thread < core->threads->count ? js_served_seek(core, key.thread, key.level) : NULL;
    return unwinder && js_ia64_get_register(unwinder, ia64_number((unsigned)number), value, NULL);
}

/* False outside the records and the pages. */
static bool made_up_word(js_served_core *core, uint64_t address, uint64_t *value) {
    if (address < JS_LLDB_RECORDS) {
        uint64_t offset = address - JS_LLDB_PAGES, page = offset / JS_LLDB_PAGE;
        uint64_t pages_per_frame = ((uint64_t)JS_LLDB_RECORD_SIZE << JS_LLDB_PAGES_SHIFT) / JS_LLDB_PAGE;
        return register_value(core, key_of(offset >> JS_LLDB_PAGES_SHIFT), page % pages_per_frame, value);
    }
    frame_key key = key_of(address - JS_LLDB_RECORDS);
    const js_served_stack *stack =
        key.thread < core->threads->count ? js_served_stack_of(core, key.thread) : NULL;
    if (!stack)
        return false;
    size_t caller = key.level + 1;
    if (address % JS_LLDB_RECORD_SIZE < WORD)
        *value = record_address(key.thread, caller);
    else
        *value = caller < stack->frames.count ? stack->frames.items[caller].pc : 0;
    return true;
}

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    js_served_core *core = context;
    if (address < JS_LLDB_PAGES || address >= JS_LLDB_RECORDS + JS_LLDB_PAGES)
        return js_target_read_some(core->target, address, buffer, size);
    size_t done = 0;
    for (uint64_t value = 0; done < size; done++) {
        uint64_t next = address + done;
        if ((!done || next % WORD == 0) && !made_up_word(core, next, &value))
            break;
        ((uint8_t *)buffer)[done] = (uint8_t)(value >> 8 * (next % WORD));
    }
    return done;
}

static void report_register(js_served_core *core, size_t thread, uint64_t number, js_buffer *reply) {
    uint64_t value;
    if (!register_value(core, (frame_key){thread, 0}, number, &value)) {
        js_buffer_put(reply, "E16");
        return;
    }
    value = htole64(value);
    js_buffer_hex(reply, &value, sizeof value);
}

/* Only `p` can say that one register has no value. */
static void report_registers(void *context, size_t thread, js_buffer *reply) {
    (void)context, (void)thread, (void)reply;
}

static void describe_register(uint64_t index, js_buffer *reply) {
    if (index >= JS_LLDB_REGISTER_COUNT) {
        js_buffer_put(reply, "E45");
        return;
    }
    unsigned number = (unsigned)index, dwarf = number < JS_LLDB_FIRST_BR ? number : DWARF_UNUSED + number;
    if (number >= JS_LLDB_FIRST_BR && number < JS_LLDB_PC)
        dwarf = DWARF_FIRST_BR + number - JS_LLDB_FIRST_BR;
    char name[JS_IA64_NAME_SIZE];
    bool is_record = number == JS_LLDB_RECORD;
    js_buffer_printf(
        reply, "name:%s;bitsize:64;offset:%u;encoding:uint;format:hex;set:%s;ehframe:%u;dwarf:%u;",
        is_record ? "frame_record" : js_ia64_register_name(ia64_number(number), name), number * WORD,
        is_record ? "Internal Registers" : "General Purpose Registers", number, dwarf);
    if (number == JS_LLDB_PC)
        js_buffer_put(reply, "generic:pc;alt-name:pc;");
    else if (number == JS_IA64_SP)
        js_buffer_put(reply, "generic:sp;alt-name:sp;");
}

static void describe_process(const js_served_core *core, js_buffer *reply) {
    static const char triple[] = "x86_64-unknown-linux-gnu";
    js_buffer_printf(reply, "pid:%" PRIx64 ";endian:little;ptrsize:8;triple:", core->threads->items[0].tid);
    js_buffer_hex(reply, triple, strlen(triple));
    js_buffer_put(reply, ";");
}

static void query(void *context, const char *packet, size_t thread, js_buffer *reply) {
    const char *rest;
    if ((rest = js_text_after(packet, "qRegisterInfo")))
        describe_register(strtoull(rest, NULL, 16), reply);
    else if ((rest = js_text_after(packet, "p")))
        report_register(context, thread, strtoull(rest, NULL, 16), reply);
    else if (strcmp(packet, "qProcessInfo") == 0 || strcmp(packet, "qHostInfo") == 0)
        describe_process(context, reply);
}

bool js_serve_lldb(js_served_core *core, int socket, js_error *error) {
    const js_stub_persona persona = {core, "", read_memory, report_registers, query};
    return js_stub_serve(core, &persona, socket, socket, error);
}
