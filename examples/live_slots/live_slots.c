/* Decodes one blob of .NET's GC info for x64, and prints the references that are live at each call.
 *
 *     cc live_slots.c $(pkg-config --cflags --libs jitscope) -o live_slots
 *     ./live_slots FORMAT HEX
 */
#include <jitscope/gcinfo.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_slot(const js_gc_info *info, const js_gc_slot *slot) {
    static const char *const bases[] = {
        [JS_GC_CALLER_SP] = "caller_sp", [JS_GC_SP] = "sp", [JS_GC_FRAME] = "frame"};
    if (slot->base == JS_GC_REGISTER)
        printf(" %s", js_gc_register_name(info->arch, slot->number));
    else
        printf(" [%s%+d]", bases[slot->base], slot->offset);
}

static void print_safepoints(const js_gc_info *info) {
    uint64_t *live = calloc(info->set_words, sizeof *live);
    if (!live)
        err(EXIT_FAILURE, "calloc");
    for (uint32_t i = 0; i < info->safepoint_count; i++) {
        js_gc_query query = {.offset = info->safepoints[i]};
        js_gc_position position;
        js_error error;
        if (!js_gc_live_slots(info, &query, live, &position, &error))
            errx(EXIT_FAILURE, "%s", error.message);
        printf("+%#x:", query.offset);
        for (uint32_t slot = 0; slot < info->slot_count; slot++)
            if (js_gc_set_has(live, slot))
                print_slot(info, &info->slots[slot]);
        printf("\n");
    }
    free(live);
}

int main(int count, char **arguments) {
    if (count != 3)
        errx(EXIT_FAILURE, "give a format (2 for .NET 8, up to 5 for .NET 11) and a blob in hexadecimal");
    size_t size = strlen(arguments[2]) / 2;
    unsigned char *bytes = malloc(size + 1);
    if (!bytes)
        err(EXIT_FAILURE, "malloc");
    for (size_t i = 0; i < size; i++)
        if (sscanf(arguments[2] + 2 * i, "%2hhx", &bytes[i]) != 1)
            errx(EXIT_FAILURE, "the blob is not hexadecimal");

    js_error error;
    js_gc_info *info = js_gc_decode(bytes, size, atoi(arguments[1]), JS_GC_X64, &error);
    if (!info)
        errx(EXIT_FAILURE, "%s", error.message);
    print_safepoints(info);
    js_gc_free(info);
    free(bytes);
}
