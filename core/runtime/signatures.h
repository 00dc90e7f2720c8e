/* Types from ECMA-335 signatures, for runtimes. Neither keeps the true types of a method's locals. */
#ifndef JS_RUNTIME_SIGNATURES_H
#define JS_RUNTIME_SIGNATURES_H

#include "runtime/types.h"

/* What the tokens and the generic parameters of a signature stand for. */
typedef struct js_signature_context {
    js_definition scope; /* the method or the type that has the signature */
    js_type_span type, method;
} js_signature_context;

static inline uint64_t js_hash_text(const char *text, uint64_t seed) {
    return js_hash(text, strlen(text) + 1, seed);
}

static inline uint64_t js_definition_key(js_definition definition) {
    return js_hash(&definition.token, sizeof definition.token, definition.module);
}

/* The type of `this` in a method of `owner`. */
static inline js_type *js_types_receiver(js_types *types, js_type *owner) {
    return js_type_is_object(owner) ? owner : js_types_pointer(types, JS_TYPE_BY_REFERENCE, owner);
}

/* Counts a step. False once types->depth, or the work of the whole job, is past its limit. */
bool js_types_may_go_on(js_types *types);
/* Room for `count` types, or an empty span. */
js_type_span js_types_span(js_types *types, size_t count);
/* NULL if it cannot be spelled. Without `name_of`, arguments have their own names. */
const char *js_types_spell(js_types *types, js_definition definition, js_type_span arguments,
                           const char *(*name_of)(const js_type *argument));

js_type *js_types_read(js_types *types, const js_signature_context *within, js_cursor *signature);
js_type *js_types_of_token(js_types *types, const js_signature_context *within, uint32_t token,
                           js_type_span arguments, bool is_value);

/* These two append what the method `within->scope` of declarations->assembly declares. */
void js_types_declare_arguments(js_types *types, const js_signature_context *within, js_type *owner,
                                js_declarations *declarations);
void js_types_declare_locals(js_types *types, const js_signature_context *within,
                             js_declarations *declarations);

/* definitions.c: the TypeDef that a TypeDef or a TypeRef means. Its module is 0 if none is loaded. */
js_definition js_types_resolve(js_types *types, js_definition type);

#endif
