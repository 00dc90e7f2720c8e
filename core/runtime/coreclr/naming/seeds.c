/* The random numbers that CoreLib keeps in readonly fields, which the JIT folds into code.
 *
 * Only these fields are recognised. To name any number after a field that happens to hold it would hide an
 * edit to that field's value. */
#include "runtime/coreclr/naming/naming.h"

#include <stdio.h>

/* System.HashCode adds the primes of xxHash32 to its seed, and then a length. */
static const uint32_t prime1 = 2654435761U, prime2 = 2246822519U, prime5 = 374761393U;
enum { HASHED_LENGTH_LIMIT = 32 };

/* Instructions extend 32 bits either way. */
static void add_half(js_clr_naming *self, uint32_t value, const char *field, const char *detail) {
    const char *name = js_namer_keep(self->namer, JS_REFERENT_FOLDED, "%s%s", field, detail).name;
    self->namer->failed |= !js_vector_push(&self->seeds, (js_clr_seed){(int32_t)value, name}) ||
                           !js_vector_push(&self->seeds, (js_clr_seed){value, name});
}

static void add_hash_code_seed(js_clr_naming *self, uint32_t seed) {
    static const char field[] = "System.HashCode.s_seed";
    add_half(self, seed, field, "");
    add_half(self, seed + prime1 + prime2, field, "+Prime1+Prime2");
    add_half(self, seed + prime2, field, "+Prime2");
    add_half(self, seed - prime1, field, "-Prime1");
    for (uint32_t length = 0; length <= HASHED_LENGTH_LIMIT; length += sizeof(uint32_t)) {
        char detail[sizeof "+Prime5+32"];
        snprintf(detail, sizeof detail, "+Prime5+%u", length);
        add_half(self, seed + prime5 + length, field, detail);
    }
}

static void read_seeds(js_clr_naming *self) {
    static const char marvin_field[] = "System.Marvin.DefaultSeed";
    self->has_seeds = true;
    uint64_t marvin =
        js_clr_word(self, js_clr_corelib_static(self, "System", "Marvin", "<DefaultSeed>k__BackingField"));
    if (marvin) {
        self->namer->failed |= !js_vector_push(&self->seeds, (js_clr_seed){(int64_t)marvin, marvin_field});
        add_half(self, (uint32_t)marvin, marvin_field, ":low");
        add_half(self, marvin >> 32, marvin_field, ":high");
    }
    uint32_t hash_code =
        (uint32_t)js_clr_word(self, js_clr_corelib_static(self, "System", "HashCode", "s_seed"));
    if (hash_code)
        add_hash_code_seed(self, hash_code);
}

const char *js_clr_seed_name(js_clr_naming *self, int64_t value) {
    if (!self->has_seeds)
        read_seeds(self);
    for (size_t i = 0; i < self->seeds.count; i++)
        if (self->seeds.items[i].value == value)
            return self->seeds.items[i].name;
    return NULL;
}
