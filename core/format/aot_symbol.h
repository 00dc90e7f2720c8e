/* The symbols that NativeAOT's compiler makes, such as Store_Shop_Ledger_1<Int32>__Post, spelled as C# does.
 *
 * Each dot and each other sign has become an underscore, so a name is exact only where the metadata has its
 * type. Elsewhere a lone underscore in a type's name is taken for a dot. */
#ifndef JS_FORMAT_AOT_SYMBOL_H
#define JS_FORMAT_AOT_SYMBOL_H

#include "format/names.h"
#include "support/arena.h"

typedef struct js_aot_demangler {
    js_bytes assemblies; /* as js_aot_list_assemblies gives them */
    /* Appends the raw name of a type's definition if the metadata has it. */
    bool (*find_type)(void *context, const char *mangled, size_t size, js_buffer *raw_name);
    void *context;
} js_aot_demangler;

/* These three fail only by the buffer or the arena. */
void js_aot_demangle_type(const js_aot_demangler *demangler, const char *mangled, js_buffer *out);
void js_aot_demangle_method(const js_aot_demangler *demangler, const char *symbol, js_buffer *out);
/* The arguments of a method and of its type. */
bool js_aot_demangle_generics(const js_aot_demangler *demangler, const char *symbol, js_arena *arena,
                              js_generics *generics);

/* The assembly that a symbol begins with, or NULL. */
const char *js_aot_symbol_assembly(const js_aot_demangler *demangler, const char *symbol);
/* The mangled type that a MethodTable's symbol is for, or NULL for any other symbol. */
const char *js_aot_symbol_type(const char *symbol);

#endif
