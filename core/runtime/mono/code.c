#include "runtime/mono/code.h"

#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/stubs.h"

/* A jump to a method not yet compiled is entered as that method, and in 4.8 the exception stubs are entered
 * with empty unwind programs. */
bool js_mono_is_own_code(js_mono *mono, const js_mono_entry *entry) {
    js_code stub;
    bool is_small = entry->code_size <= (entry->is_trampoline ? JS_MONO_STUB_LIMIT : JS_MONO_LAZY_STUB_LIMIT);
    return !entry->is_aot && !(is_small && mono->cpu->find_stub(mono, entry->code, &stub));
}

/* A dynamic method can take over the code, the entry and the record of one that was freed. */
static uint64_t name_hash(js_mono *mono, uint64_t method) {
    JS_AUTO_BUFFER name = {0};
    js_mono_name_method(mono, method, &name, NULL);
    return js_hash(js_buffer_text(&name), name.size, 0);
}

js_code js_mono_code_of(js_mono *mono, const js_mono_entry *entry, uint64_t domain) {
    js_code code = {
        .start = entry->code,
        .size = entry->code_size,
        .is_stub = true,
        .may_unload = domain != js_mono_word(mono, mono->root_domain),
        .private = {JS_MONO_TRAMPOLINE, entry->address, domain},
    };
    if (entry->is_trampoline)
        return code;
    code.handle = entry->owner;
    code.is_stub = js_mono_is_stub_wrapper(mono, entry->owner);
    code.private[JS_MONO_KIND] = JS_MONO_JIT_METHOD;
    /* The wrappers that marshal a delegate are freed as well. */
    code.may_unload |= js_mono_wrapper_kind(mono, entry->owner) != 0;
    if (code.may_unload && !code.is_stub)
        code.private[JS_MONO_KIND] |= name_hash(mono, entry->owner) << JS_MONO_KIND_BITS;
    return code;
}
