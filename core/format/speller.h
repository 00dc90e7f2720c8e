/* The steps behind format/names.h, for formats that extend ECMA-335's signatures. Failure is sticky. */
#ifndef JS_FORMAT_SPELLER_H
#define JS_FORMAT_SPELLER_H

#include "format/names.h"
#include "support/arena.h"

typedef js_metadata *js_module_resolver(void *context, uint32_t index, js_error *error);

typedef struct js_speller {
    js_metadata *metadata; /* that tokens belong to */
    js_generics generics;  /* what generic parameters stand for */
    /* ReadyToRun can switch to another module for one type, whose arguments are in `outer` again. */
    js_module_resolver *resolve;
    void *resolver_context;
    js_metadata *outer;

    js_buffer *out;
    size_t start; /* the size of `out` at the beginning */
    size_t work;
    unsigned depth;
    js_arena arena;
    js_error failure;
} js_speller;

void js_speller_init(js_speller *speller, js_metadata *metadata, js_buffer *out);
/* Releases the speller. On failure it takes back what was written. */
bool js_speller_finish(js_speller *speller, js_error *error);

static inline bool js_speller_ok(const js_speller *speller) {
    return speller->failure.status == JS_OK;
}

/* Where to record a failure: NULL if there is one already. */
static inline js_error *js_speller_error(js_speller *speller) {
    return js_speller_ok(speller) ? &speller->failure : NULL;
}

void js_spell_text(js_speller *speller, const char *text);
/* Changes the module that tokens belong to. */
void js_speller_use(js_speller *speller, js_metadata *metadata);
void js_speller_use_module(js_speller *speller, uint32_t index);

void js_spell_type(js_speller *speller, js_cursor *signature);
/* A type that a member will follow. Its arguments become speller->generics.type. */
void js_spell_owner(js_speller *speller, js_cursor *signature);
/* The same for the type that the metadata gives a member. */
void js_spell_owner_of(js_speller *speller, uint32_t member);
/* Reads a count and that many types, writing nothing. */
js_type_arguments js_spell_arguments(js_speller *speller, js_cursor *signature);
/* ".Name<A, B>", with speller->generics.method. */
void js_spell_member(js_speller *speller, uint32_t member);
void js_spell_parameters(js_speller *speller, uint32_t method);

#endif
