/* The runtime's notifications for a native debugger. Once asked, it fills in a few global words and throws a
 * C++ exception, which it catches itself, for each assembly it loads and each body of a listed method. */
#include "runtime/watch.h"

#include "runtime/coreclr/coreclr.h"

enum { WORD = 8 };
enum { MODULE_LOADED = 1, CODE_READY = 8, WANTS_MODULES = 1, WANTS_CODE = 1 };
enum { RECORD_MODULE = 8, RECORD_TOKEN = 16, RECORD_SIZE = 24, RECORD_LIMIT = 1000 };

static const js_coreclr_indices table_indices = {27, 31, 30}, flags_indices = {28, 32, 31},
                                arguments_indices = {88, 91, 87};

static bool list_assemblies(js_runtime *runtime, js_assembly_visitor *visit, void *context, js_error *error) {
    js_coreclr *clr = js_coreclr_of(runtime);
    JS_AUTO_FREE js_coreclr_modules modules = {0};
    bool listed = js_coreclr_list_modules(clr, &modules, error);
    for (size_t i = 0; listed && i < modules.count; i++) {
        js_assembly *assembly = js_coreclr_assembly(clr, modules.items[i], NULL);
        listed = !assembly || visit(context, modules.items[i], assembly, error);
    }
    return listed;
}

static bool find_hook(js_runtime *runtime, uint64_t *address, js_error *error) {
    return js_native_export(runtime->target, "__cxa_throw", address) ||
           js_fail(error, JS_UNSUPPORTED, "no library exports __cxa_throw, by which .NET announces new code");
}

/* Whether these words are a notification's: its kind, and then the module or the method that it is about. */
static bool holds_news(js_coreclr *clr, uint64_t arguments) {
    js_peek peek = {.target = clr->target};
    uint64_t kind = js_peek_u64(&peek, arguments), subject = js_peek_u64(&peek, arguments + WORD);
    js_coreclr_method_desc desc;
    if (kind == CODE_READY)
        return js_coreclr_read_method_desc(clr, subject, &desc, NULL);
    JS_AUTO_FREE js_coreclr_modules modules = {0};
    if (kind == MODULE_LOADED)
        js_coreclr_list_modules(clr, &modules, NULL);
    for (size_t i = 0; i < modules.count; i++)
        if (modules.items[i] == subject)
            return true;
    return false;
}

/* Patch releases add globals before these words, so without a descriptor their neighbours are tried too. The
 * runtime clears the words after each notification, so this gives 0 for any other exception. */
static uint64_t find_arguments(js_coreclr *clr) {
    enum { FARTHEST = 4 };
    uint64_t address;
    if (js_coreclr_descriptor_global(clr->target, &clr->layout, "ClrNotificationArguments", &address))
        return address;
    for (unsigned shift = 0; shift <= FARTHEST; shift++) {
        js_coreclr_indices shifted;
        for (size_t i = 0; i < JS_COUNT(shifted); i++)
            shifted[i] = arguments_indices[i] + shift;
        address = js_coreclr_global(clr->target, &clr->layout, NULL, shifted);
        if (holds_news(clr, address))
            return address;
    }
    return 0;
}

static bool read_news(js_runtime *runtime, const js_registers *registers, js_news *news, js_error *error) {
    (void)registers;
    js_coreclr *clr = js_coreclr_of(runtime);
    js_peek peek = {.target = clr->target};
    uint64_t arguments = find_arguments(clr);
    news->kind = JS_NEWS_NONE;
    if (!arguments)
        return true;
    uint64_t kind = js_peek_u64(&peek, arguments), code = js_peek_u64(&peek, arguments + (uint64_t)2 * WORD);
    news->kind = kind == MODULE_LOADED ? JS_NEWS_ASSEMBLY : kind == CODE_READY ? JS_NEWS_CODE : JS_NEWS_NONE;
    return js_peek_check(&peek, "the runtime's notification", error) &&
           (news->kind != JS_NEWS_CODE || runtime->ops->find(runtime, code, &news->code, error));
}

static void put_record(js_buffer *table, uint64_t state, uint64_t module, uint64_t token) {
    js_buffer_integer(table, state, RECORD_MODULE);
    js_buffer_integer(table, module, RECORD_TOKEN - RECORD_MODULE);
    js_buffer_integer(table, token, RECORD_SIZE - RECORD_TOKEN);
}

static bool request(js_runtime *runtime, const js_watched_method *methods, size_t count,
                    js_target_writer *write, void *context, js_error *error) {
    js_coreclr *clr = js_coreclr_of(runtime);
    js_peek peek = {.target = clr->target};
    const js_coreclr_layout *layout = &clr->layout;
    uint64_t flags_address = js_coreclr_global(clr->target, layout, "DacNotificationFlags", flags_indices);
    uint64_t table =
        js_peek_u64(&peek, js_coreclr_global(clr->target, layout, "JITNotificationTable", table_indices));
    /* .NET 10 describes the flags but not the table, so the flags vouch for the indices. */
    uint64_t indexed = js_coreclr_global(clr->target, layout, NULL, flags_indices);
    uint8_t flags = js_peek_u8(&peek, flags_address) | WANTS_MODULES;
    js_peek_u64(&peek, table + (uint64_t)RECORD_SIZE * RECORD_LIMIT);
    if (peek.failed || (indexed && indexed != flags_address) || js_peek_u32(&peek, flags_address) > UINT8_MAX)
        return js_fail(error, JS_UNSUPPORTED, "the notification table of .NET %s is not where it should be",
                       clr->layout.version);
    if (count > RECORD_LIMIT)
        js_target_note(clr->target, "breakpoints cover %zu methods, but .NET announces new code for only %d",
                       count, RECORD_LIMIT);
    count = JS_MIN(count, (size_t)RECORD_LIMIT);

    /* The first record holds the capacity and the length. Other threads may be reading, so it goes last. */
    JS_AUTO_BUFFER records = {0};
    put_record(&records, 0, RECORD_LIMIT, count);
    for (size_t i = 0; i < count; i++)
        put_record(&records, WANTS_CODE, methods[i].assembly, methods[i].token);
    return js_buffer_check(&records, error) &&
           write(context, table + RECORD_SIZE, records.data + RECORD_SIZE, records.size - RECORD_SIZE,
                 error) &&
           write(context, table, records.data, RECORD_SIZE, error) &&
           write(context, flags_address, &flags, sizeof flags, error);
}

const js_watch_ops js_coreclr_watch = {
    .started_function = "coreclr_execute_assembly",
    .hook = find_hook,
    .news = read_news,
    .assemblies = list_assemblies,
    .request = request,
};
