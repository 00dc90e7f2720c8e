/* Naming the FCalls and QCalls, by which CoreLib calls the runtime, where the runtime has no symbols. */
#include "runtime/coreclr/naming/naming.h"

#include "runtime/coreclr/naming/library_copy.h"
#include "support/text.h"

enum { FCALL_END = 1, FCALL_HAS_SIGNATURE = 2, FCALL_LIMIT = 1024 };

typedef struct call_tables {
    js_clr_naming *naming;
    const js_library_copy *texts, *pointers;
    GElf_Shdr code;
} call_tables;

static bool is_code(const call_tables *self, uint64_t address) {
    return address - self->code.sh_addr < self->code.sh_size;
}

/* A class's FCalls are records of flags, entry point, name and perhaps a signature. */
static void add_fcalls(const call_tables *self, const char *type_namespace, const char *type,
                       uint64_t record) {
    for (unsigned count = 0; count < FCALL_LIMIT; count++) {
        uint64_t flags = js_library_word(self->pointers, record),
                 entry = js_library_word(self->pointers, record + JS_CLR_WORD);
        const char *name =
            js_library_text(self->texts, js_library_word(self->pointers, record + (uint64_t)JS_CLR_WORD * 2));
        if ((flags & FCALL_END) || !name)
            return;
        js_clr_add_name(self->naming, &self->naming->internal_calls, entry,
                        js_arena_format(&self->naming->namer->arena, "%s.%s.%s", type_namespace, type, name));
        record += (uint64_t)JS_CLR_WORD * (flags & FCALL_HAS_SIGNATURE ? 4 : 3);
    }
}

static bool is_qcall(const call_tables *self, uint64_t record) {
    return js_library_text(self->texts, js_library_word(self->pointers, record)) &&
           is_code(self, js_library_word(self->pointers, record + JS_CLR_WORD));
}

/* A few FCalls are bound as the runtime starts. They have an array of their own, in which the string
 * allocator comes just before the constructors of strings. */
static void add_string_allocator(const call_tables *self) {
    js_clr_naming *naming = self->naming;
    JS_AUTO_LIBRARY_COPY data = js_library_read(naming->namer->target, naming->clr->library, JS_LIBRARY_DATA);
    for (uint64_t at = data.address; at < data.address + data.bytes.size; at += JS_CLR_WORD) {
        uint64_t entry = js_library_word(&data, at), next = js_library_word(&data, at + JS_CLR_WORD);
        js_coreclr_method_desc desc;
        JS_AUTO_BUFFER name = {0};
        if (is_code(self, entry) && next && !is_code(self, next) &&
            js_coreclr_read_method_desc(naming->clr, js_clr_precode_method(naming, next), &desc, NULL) &&
            js_coreclr_method_name(naming->clr, &desc, &name, NULL, NULL) &&
            strcmp(js_buffer_text(&name), "System.String.Ctor") == 0)
            js_clr_add_name(naming, &naming->internal_calls, entry, "System.String.FastAllocateString");
    }
}

/* Neither table has a symbol, so both are found by their shapes: a class is two names and its FCalls, and the
 * QCalls are a long run of names and entry points. */
static void read_internal_calls(js_clr_naming *naming) {
    enum { PAIR = 2 * JS_CLR_WORD, LONG_RUN = 32 };
    js_target *target = naming->namer->target;
    JS_AUTO_LIBRARY_COPY texts = js_library_read(target, naming->clr->library, JS_LIBRARY_TEXTS);
    JS_AUTO_LIBRARY_COPY pointers = js_library_read(target, naming->clr->library, JS_LIBRARY_POINTERS);
    call_tables self = {.naming = naming, .texts = &texts, .pointers = &pointers};
    if (!js_library_locate(target, naming->clr->library, JS_LIBRARY_CODE, &self.code))
        return;
    for (uint64_t at = pointers.address; at < pointers.address + pointers.bytes.size; at += JS_CLR_WORD) {
        const char *first = js_library_text(&texts, js_library_word(&pointers, at));
        if (!first)
            continue;
        const char *second = js_library_text(&texts, js_library_word(&pointers, at + JS_CLR_WORD));
        if (second && js_text_starts_with(second, "System"))
            add_fcalls(&self, second, first, js_library_word(&pointers, at + PAIR));
        uint64_t end = at;
        while (is_qcall(&self, end))
            end += PAIR;
        if (end - at < (uint64_t)LONG_RUN * PAIR)
            continue;
        for (; at < end; at += PAIR)
            js_clr_add_name(naming, &naming->internal_calls, js_library_word(&pointers, at + JS_CLR_WORD),
                            js_arena_string(&naming->namer->arena,
                                            js_library_text(&texts, js_library_word(&pointers, at))));
        at -= JS_CLR_WORD;
    }
    add_string_allocator(&self);
}

const char *js_clr_internal_call(js_clr_naming *self, uint64_t address) {
    if (!self->has_internal_calls)
        read_internal_calls(self);
    self->has_internal_calls = true;
    return js_map_get(&self->internal_calls, address);
}
