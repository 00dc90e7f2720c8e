/* Decodes the header, the slots and every safepoint's live set of each blob in a file, through the public
 * API, for the benchmark to count instructions in. Each blob follows its size as four bytes. */
#include "jitscope/gcinfo.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>

enum { WORD_LIMIT = 1024 };

typedef struct totals {
    uint64_t code, slots, live;
} totals;

__attribute__((noinline)) static bool decode_all(js_bytes file, unsigned format, totals *sum,
                                                 js_error *error) {
    js_cursor cursor = js_cursor_at(file, 0);
    while (js_cursor_remaining(&cursor)) {
        js_bytes blob = js_cursor_take(&cursor, js_cursor_u32(&cursor));
        js_gc_info *info = js_gc_decode(blob.data, blob.size, format, JS_GC_X64, error);
        if (!info)
            return false;
        sum->code += info->header.code_length;
        sum->slots += info->slot_count;
        for (uint32_t i = 0; i < info->safepoint_count && info->set_words <= WORD_LIMIT; i++) {
            uint64_t live[WORD_LIMIT];
            js_gc_safepoint_live(info, i, live);
            /* One step for each live slot, as a decoder with a callback takes. */
            for (uint32_t word = 0; word < info->set_words; word++)
                for (uint64_t rest = live[word]; rest; rest &= rest - 1)
                    sum->live += word * 64 + __builtin_ctzll(rest) + 1;
        }
        js_gc_free(info);
    }
    return true;
}

int main(int count, char **arguments) {
    js_error error = {.message = "usage: gc_decode_all FILE FORMAT"};
    js_bytes file = {0};
    totals sum = {0};
    if (count != 3 || !js_file_map(arguments[1], &file, &error) ||
        !decode_all(file, strtoul(arguments[2], NULL, 10), &sum, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", sum.code, sum.slots, sum.live);
    js_file_unmap(&file);
    return 0;
}
