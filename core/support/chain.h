/* Noticing that a target's linked list leads back into itself, within three times its length and without
 * memory (Brent's method). A mere limit on the length would have each lookup go round until it was reached.
 */
#ifndef JS_SUPPORT_CHAIN_H
#define JS_SUPPORT_CHAIN_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct js_chain {
    uint64_t marked, length;
} js_chain;

/* Call it with each node in turn. None is 0. */
static inline bool js_chain_repeats(js_chain *chain, uint64_t node) {
    if (node == chain->marked)
        return true;
    chain->length++;
    if (!(chain->length & (chain->length - 1)))
        chain->marked = node;
    return false;
}

#endif
