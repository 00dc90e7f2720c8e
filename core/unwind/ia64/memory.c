#include "unwind/ia64/memory.h"

enum { MARGIN = 256 };

void js_ia64_memory_forget(js_ia64_memory *memory) {
    for (size_t i = 0; i < JS_IA64_AREA_COUNT; i++)
        memory->windows[i].size = memory->windows[i].word_limit = 0;
}

static void fill_window(const js_ia64_host *host, js_ia64_window *window, uint64_t start) {
    window->start = start;
    window->size = host->read(host->context, start, window->bytes, JS_IA64_WINDOW_SIZE);
    window->word_limit = window->size < sizeof(uint64_t) ? 0 : window->size - sizeof(uint64_t) + 1;
}

/* A walk goes down the backing store and up the memory stack, but looks both ways within a frame. */
static void move_window(js_ia64_memory *memory, js_ia64_area area, uint64_t address) {
    js_ia64_window *window = &memory->windows[area];
    uint64_t nearby = address - address % MARGIN;
    fill_window(&memory->host, window,
                nearby - (area == JS_IA64_BACKING_STORE ? JS_IA64_WINDOW_SIZE - 2 * MARGIN : MARGIN));
    if (address - window->start >= window->size)
        fill_window(&memory->host, window, nearby);
}

const uint8_t *js_ia64_memory_fetch(js_ia64_memory *memory, js_ia64_area area, uint64_t address, size_t size,
                                    void *spare, js_error *error) {
    if (!js_ia64_memory_at_hand(memory, area, address, 1))
        move_window(memory, area, address);
    const uint8_t *bytes = js_ia64_memory_at_hand(memory, area, address, size);
    if (bytes)
        return bytes;
    size_t got = memory->host.read(memory->host.context, address, spare, size);
    if (got == size)
        return spare;
    js_error_set(error, JS_UNREADABLE, "cannot read memory at 0x%" PRIx64, address + got);
    return NULL;
}
