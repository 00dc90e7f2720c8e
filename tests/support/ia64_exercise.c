#include "ia64_exercise.h"

#include "jitscope/ia64.h"
#include "support/map.h"

#include <stdlib.h>

enum {
    TABLE = 0x100,
    INFO = 0x200,
    DESCRIPTORS = INFO + 8,
    CODE = 0x10000,
    STACKS = 0x40000,
    STEP_LIMIT = 40
};

/* Each word of the stacks can pass for a return address, a frame marker or a pointer into the stacks. */
static uint64_t word_at(js_bytes bytes, uint64_t address) {
    const uint64_t table[] = {CODE, CODE + 0x100, INFO};
    if (address >= TABLE && address < TABLE + sizeof table)
        return table[(address - TABLE) / 8];
    if (address == INFO)
        return UINT64_C(1) << 48 | (bytes.size + 7) / 8;
    uint8_t choice = bytes.size ? bytes.data[address / 8 % bytes.size] : 0;
    const uint64_t words[] = {CODE + (choice & 0x70), CODE + (choice & 0x30), STACKS + choice * 8U, 0x48a};
    return words[(address / 8 + choice) % 4];
}

static size_t read_memory(void *context, uint64_t address, void *buffer, size_t size) {
    const js_bytes *bytes = context;
    for (size_t i = 0; i < size; i++) {
        uint64_t at = address + i;
        if (at >= 2 * STACKS)
            return i;
        if (at >= DESCRIPTORS && at < CODE)
            ((uint8_t *)buffer)[i] = at - DESCRIPTORS < bytes->size ? bytes->data[at - DESCRIPTORS] : 0;
        else
            ((uint8_t *)buffer)[i] = (uint8_t)(word_at(*bytes, at - at % 8) >> at % 8 * 8);
    }
    return size;
}

static bool find_table(void *context, uint64_t ip, js_ia64_table *table, js_error *error) {
    (void)context, (void)ip, (void)error;
    *table = (js_ia64_table){.start = TABLE, .end = TABLE + 24};
    return true;
}

static uint64_t hash_registers(js_ia64_unwinder *unwinder, uint64_t hash) {
    for (unsigned number = 0; number <= JS_IA64_REGISTER_COUNT; number++) {
        js_ia64_float value = {0};
        bool nat = false;
        bool known = js_ia64_get_float(unwinder, number, &value, NULL) ||
                     js_ia64_get_register(unwinder, number, &value.significand, NULL);
        js_ia64_get_nat(unwinder, number, &nat, NULL);
        hash =
            js_hash(&value, known ? sizeof value : 0, hash + nat + js_ia64_get_location(unwinder, number).at);
    }
    return hash;
}

static uint64_t walk(js_ia64_unwinder *unwinder, uint64_t seed, size_t *steps) {
    js_ia64_start(unwinder, CODE + (seed & 0x31), STACKS + 0x800, STACKS + (seed >> 8 & 0xff8),
                  seed >> 20 & 1 ? 0xc4a20 : seed >> 26);
    for (unsigned number = 0; number < JS_IA64_REGISTER_COUNT; number++)
        js_ia64_set_register(unwinder, number,
                             number == JS_IA64_PR    ? seed
                             : number == JS_IA64_PFS ? 0x48a
                                                     : CODE + 0x10,
                             seed >> number % 64 & 1);
    uint64_t hash = 0;
    js_error error;
    for (*steps = 0; *steps < STEP_LIMIT && js_ia64_step(unwinder, &error) == JS_IA64_STEPPED; ++*steps)
        hash = hash_registers(unwinder, hash);
    return hash;
}

size_t exercise_ia64(js_bytes bytes) {
    const js_ia64_host host = {.context = &bytes, .read = read_memory, .find_table = find_table};
    js_ia64_unwinder *cached = js_ia64_create(&host, NULL), *uncached = js_ia64_create(&host, NULL);
    if (!cached || !uncached)
        abort();
    js_ia64_reset_cache(uncached, false);
    size_t total = 0;
    for (uint64_t round = 0; round < 3; round++) {
        size_t steps, other_steps;
        uint64_t seed = js_hash(bytes.data, bytes.size, round);
        if (walk(cached, seed, &steps) != walk(uncached, seed, &other_steps) || steps != other_steps)
            abort();
        total += steps;
    }
    js_ia64_destroy(cached);
    js_ia64_destroy(uncached);
    return total;
}
