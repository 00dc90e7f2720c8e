/* Spelling metadata tokens and signatures as C# does: Shop.Outer<int>.Inner<string>.Post<T>.
 *
 * Primitive types are keywords, except before a member (System.String.Concat). Constructors keep their
 * names (Shop.Ledger..ctor), and so does all that a compiler generated. */
#ifndef JS_FORMAT_NAMES_H
#define JS_FORMAT_NAMES_H

#include "format/elements.h"
#include "format/metadata.h"
#include "support/buffer.h"

enum { JS_NAME_LIMIT = 1 << 16, JS_NAME_DEPTH_LIMIT = 128 };

/* Generic arguments, already spelled. A nested type's include those of the types around it. Where there are
 * none, the names of the parameters stand in. */
typedef struct js_type_arguments {
    const char *const *items;
    size_t count;
} js_type_arguments;

typedef struct js_generics {
    js_type_arguments type, method;
} js_generics;

/* These append to `out`, and leave it as it was if they fail. `generics` may be NULL. */

/* A TypeDef, TypeRef or TypeSpec. */
bool js_name_type(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                  js_error *error);
/* A MethodDef, Field, MemberRef or MethodSpec, with the type that declares it. */
bool js_name_member(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                    js_error *error);
/* "(int, string)", for a MethodDef, MemberRef or MethodSpec. A conversion has "(long) -> int". */
bool js_name_parameters(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                        js_error *error);
/* Both at once, for little more than the cost of one. */
bool js_name_method(js_metadata *metadata, uint32_t token, const js_generics *generics, js_buffer *out,
                    size_t *name_end, js_error *error);

/* Appends "[,]" and the like. Rank 0 is the usual kind of array, "[]"; any other with one dimension is "[*]".
 */
void js_name_rank(js_buffer *out, uint32_t rank);
/* The keyword for a primitive ELEMENT_TYPE, or NULL. */
const char *js_element_keyword(unsigned element);
/* The same for a type in System, by its own name. */
const char *js_type_keyword(const char *name);
/* Conversions are the only methods that C# overloads on the result. */
bool js_is_conversion(const char *name);

#endif
