#include "runtime/coreclr/cpu_offsets.h"

#include "support/text.h"
#include "target/native.h"

/* Until .NET 10 the runtime's locks each hold a pthread_mutex_t, which in glibc is a word longer on arm64. */
enum { LOCK = 8 };

/* The fields that x86-64 has at `from` or later move by `growth`; of several rows, the last counts. */
static const struct {
    uint8_t oldest, newest;
    const char *type;
    uint16_t from, growth;
    bool is_for_locks;
} moves[] = {
    {8, 8, "g_dacTable", 544, 8, false},        {8, 8, "Thread", 216, 40, false},
    {9, 10, "Thread", 112, 40, false},          {11, 11, "Thread", 224, 48, false},
    {8, 9, "ThreadStore", 160, LOCK, true},     {8, 9, "ReadyToRunInfo", 432, LOCK, true},
    {8, 9, "Module", 272, LOCK, true},          {8, 8, "Module", 752, 4 * LOCK, true},
    {8, 8, "Module", 1152, 5 * LOCK, true},     {9, 9, "Module", 624, 3 * LOCK, true},
    {9, 9, "Module", 984, 4 * LOCK, true},      {8, 8, "AppDomain", 1712, 11 * LOCK, true},
    {8, 8, "AppDomain", 1976, 12 * LOCK, true}, {8, 8, "AppDomain", 2240, 13 * LOCK, true},
    {8, 8, "AppDomain", 2520, 14 * LOCK, true}, {9, 9, "AppDomain", 1568, 10 * LOCK, true},
    {9, 9, "AppDomain", 1824, 11 * LOCK, true},
};

static bool has_musl(js_target *target) {
    const js_module *module;
    for (size_t i = 0; (module = js_module_by_index(target, i)); i++)
        if (js_text_starts_with(js_path_base(module->path), "ld-musl-"))
            return true;
    return false;
}

uint16_t js_coreclr_cpu_offset(js_target *target, unsigned major, const char *type, uint16_t offset) {
    uint16_t growth = 0;
    for (size_t i = 0; js_target_cpu(target) == &js_cpu_arm64 && i < JS_COUNT(moves); i++)
        if (major >= moves[i].oldest && major <= moves[i].newest && offset >= moves[i].from &&
            strcmp(type, moves[i].type) == 0 && !(moves[i].is_for_locks && has_musl(target)))
            growth = moves[i].growth;
    return offset + growth;
}
