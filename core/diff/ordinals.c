#include "diff/ordinals.h"

#include "support/error.h"
#include "support/map.h"
#include "support/text.h"

#include <string.h>

static const char digits[] = "0123456789";

static bool is_ordinal(const char *name, size_t start, size_t end) {
    /* Only a state machine's ordinal stands alone. In <Run>b__1 the number tells one lambda from another. */
    static const struct {
        const char *text;
        bool may_stand_alone;
    } leads[] = {{">d__", true}, {">b__", false}, {">9__", false}, {">c__DisplayClass", false}, {"|", false}};
    for (size_t i = 0; i < JS_COUNT(leads); i++) {
        size_t length = strlen(leads[i].text);
        if (start >= length && memcmp(name + start - length, leads[i].text, length) == 0)
            return leads[i].may_stand_alone || name[end] == '_';
    }
    return false;
}

uint64_t js_hash_without_ordinals(const char *name, uint64_t seed) {
    for (name = name ? name : ""; *name;) {
        size_t start = strcspn(name, digits), end = start + strspn(name + start, digits);
        /* The digit of ">9__" belongs to the lead that follows it. */
        if (start && js_text_starts_with(name + start - 1, ">9__")) {
            start += strlen("9__");
            end = start + strspn(name + start, digits);
        }
        seed = js_hash(name, is_ordinal(name, start, end) ? start : end, seed);
        name += end;
    }
    return seed;
}
