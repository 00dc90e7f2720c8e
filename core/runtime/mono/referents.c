/* What the addresses in Mono's code stand for. */
#include "runtime/referents.h"

#include "runtime/mono/assemblies.h"
#include "runtime/mono/globals.h"
#include "runtime/mono/heap.h"
#include "runtime/mono/idioms.h"
#include "runtime/mono/memory.h"
#include "runtime/mono/names.h"
#include "runtime/mono/statics.h"
#include "runtime/mono/stubs.h"
#include "support/text.h"

static js_mono *mono_of(const js_namer *namer) {
    return namer->runtime->state;
}

static bool open_names(js_namer *namer, js_error *error) {
    return js_mono_refresh(mono_of(namer), error) &&
           ((namer->state = calloc(1, sizeof(js_mono_statics))) || js_fail_memory(error));
}

static void close_names(js_namer *namer) {
    js_mono_statics *statics = namer->state;
    free(statics->blocks.items);
    free(statics);
}

static js_referent_kind kind_if(bool is_named, js_referent_kind kind) {
    return is_named ? kind : JS_REFERENT_UNKNOWN;
}

static bool put_method(js_mono *mono, uint64_t method, js_buffer *name) {
    if (!js_mono_name_method(mono, method, name, NULL))
        return false;
    js_mono_name_parameters(mono, method, name, NULL);
    return true;
}

static js_referent_kind name_lazy_stub(js_namer *namer, uint64_t address, js_buffer *name) {
    js_mono *mono = mono_of(namer);
    js_mono_lazy_stub stub;
    JS_AUTO_BUFFER trampoline = {0};
    if (!js_mono_read_lazy_stub(mono, address, &stub) ||
        !js_mono_trampoline_name(mono, stub.trampoline, &trampoline))
        return JS_REFERENT_UNKNOWN;
    if (js_mono_is_method(mono, stub.argument))
        return kind_if(put_method(mono, stub.argument, name), JS_REFERENT_METHOD);
    js_referent argument = js_namer_name(namer, JS_USE_VALUE, stub.argument);
    if (argument.kind == JS_REFERENT_NUMBER)
        js_buffer_printf(name, "%s(0x%" PRIx64 ")", trampoline.data, stub.argument);
    else if (argument.kind != JS_REFERENT_UNKNOWN)
        js_buffer_printf(name, "%s(%s)", trampoline.data, argument.name);
    return kind_if(name->size, JS_REFERENT_HELPER);
}

static js_referent_kind follow(js_namer *namer, uint64_t stub, js_buffer *name) {
    js_mono *mono = mono_of(namer);
    uint64_t destination = mono->cpu->skip_stub ? mono->cpu->skip_stub(mono, stub) : 0;
    return destination ? js_namer_forward(namer, JS_USE_CALL, destination, name)
                       : js_namer_follow(namer, stub, name);
}

/* The namer does the methods that are not stubs. */
static js_referent_kind name_stub(js_namer *namer, js_method *stub, js_buffer *name) {
    js_mono *mono = mono_of(namer);
    js_mono_kind kind = js_mono_kind_of(&stub->code);
    if (kind == JS_MONO_LAZY_STUB)
        return name_lazy_stub(namer, stub->code.start, name);
    if (kind == JS_MONO_THUNK)
        return follow(namer, stub->code.start, name);
    if (kind == JS_MONO_TRAMPOLINE) {
        uint64_t record = js_mono_word(mono, stub->code.private[JS_MONO_RECORD] + mono->layout.entry.owner);
        if (js_mono_trampoline_name(mono, record, name))
            return JS_REFERENT_HELPER;
        return follow(namer, stub->code.start, name);
    }
    if (js_mono_stub_name(kind)) {
        js_buffer_put(name, js_mono_stub_name(kind));
        return JS_REFERENT_HELPER;
    }
    const js_identity *identity = js_method_identity(stub);
    js_buffer_printf(name, "%s%s", identity->name, identity->signature ? identity->signature : "");
    return kind_if(!stub->failures[JS_PART_IDENTITY], JS_REFERENT_METHOD);
}

static js_referent_kind name_string(js_mono *mono, const js_mono_object *string, js_buffer *name) {
    enum { LENGTH_LIMIT = 1 << 24 };
    size_t size = string->length * sizeof(uint16_t);
    JS_AUTO_FREE void *units = string->length <= LENGTH_LIMIT ? malloc(size + 1) : NULL;
    if (!units || !js_target_read(mono->target, string->start + JS_MONO_STRING_TEXT, units, size, NULL))
        return JS_REFERENT_UNKNOWN;
    js_referent_quote(name, units, string->length);
    return JS_REFERENT_STRING;
}

static js_referent_kind name_object(js_mono *mono, const js_mono_object *object, js_buffer *name) {
    if (object->is_string)
        return name_string(mono, object, name);
    JS_AUTO_BUFFER class = {0};
    if (!js_mono_name_class(mono, object->class, &class, NULL) ||
        (strcmp(class.data, "System.RuntimeType") != 0 && strcmp(class.data, "System.MonoType") != 0))
        return JS_REFERENT_UNKNOWN;
    js_buffer_put(name, "typeof(");
    bool is_named =
        js_mono_name_type(mono, js_mono_word(mono, object->start + JS_MONO_OBJECT_HEADER), name, NULL);
    js_buffer_put(name, ")");
    return kind_if(is_named, JS_REFERENT_OBJECT);
}

static bool put_image(js_mono *mono, uint64_t image, js_buffer *name) {
    JS_AUTO_BUFFER path = {0};
    if (!js_mono_is_image(mono, image) || !js_mono_image_path(mono, image, &path, NULL))
        return false;
    js_buffer_put(name, js_path_base(js_buffer_text(&path)));
    return true;
}

static bool put_checked_method(js_mono *mono, uint64_t method, js_buffer *name) {
    return js_mono_is_method(mono, method) && put_method(mono, method, name);
}

static bool put_domain(js_mono *mono, uint64_t domain, js_buffer *name) {
    js_buffer_put(name, domain == js_mono_word(mono, mono->root_domain) ? "root" : "other");
    return js_mono_is_domain(mono, domain);
}

/* What shared code for a generic method is passed: its class's vtable, then its own type arguments. */
static bool put_generic_context(js_mono *mono, uint64_t context, js_buffer *name) {
    uint64_t class = js_mono_class_of_vtable(mono, js_mono_word(mono, context));
    if (!class || !js_mono_name_class(mono, class, name, NULL))
        return false;
    js_buffer_put(name, ", ");
    return js_mono_name_arguments(mono, context + JS_MONO_WORD, name, NULL);
}

/* What a delegate's trampoline is passed: the Invoke method, then the target if that is known. */
static bool put_delegate_call(js_mono *mono, uint64_t record, js_buffer *name) {
    uint64_t target = js_mono_word(mono, record + JS_MONO_WORD);
    if (!put_checked_method(mono, js_mono_word(mono, record), name) ||
        !strstr(js_buffer_text(name), ".Invoke"))
        return false;
    js_buffer_put(name, target ? ", " : "");
    return !target || put_checked_method(mono, target, name);
}

static js_referent_kind name_handle(js_mono *mono, uint64_t address, js_buffer *name) {
    static const struct {
        const char *opening;
        bool (*put)(js_mono *mono, uint64_t address, js_buffer *name);
    } handles[] = {
        {"methodof(", put_checked_method}, {"fieldof(", js_mono_name_field}, {"moduleof(", put_image},
        {"context(", put_generic_context}, {"delegate(", put_delegate_call}, {"domain(", put_domain},
    };
    for (size_t i = 0; i < JS_COUNT(handles); i++) {
        js_buffer_put(name, handles[i].opening);
        if (handles[i].put(mono, address, name)) {
            js_buffer_put(name, ")");
            return JS_REFERENT_HANDLE;
        }
        js_buffer_truncate(name, 0);
    }
    return JS_REFERENT_UNKNOWN;
}

static js_referent_kind name_record(js_namer *namer, uint64_t address, js_buffer *name) {
    js_mono *mono = mono_of(namer);
    if (js_mono_name_static(mono, namer->state, address, name))
        return JS_REFERENT_STATIC;
    uint64_t class = js_mono_class_of_vtable(mono, address);
    if (class || js_mono_is_class(mono, address)) {
        js_buffer_put(name, class ? "vtable of " : "");
        return kind_if(js_mono_name_class(mono, class ? class : address, name, NULL), JS_REFERENT_TYPE);
    }
    js_mono_object object;
    if (js_mono_read_object(mono, address, &object) &&
        js_mono_heap_find(mono, address, &object) == JS_OBJECT_VALID)
        return name_object(mono, &object, name);
    return name_handle(mono, address, name);
}

/* Where addresses fit in 32 bits, a new delegate's entry points are read straight from its record. */
static js_referent_kind name_delegate_member(js_mono *mono, uint64_t address, js_buffer *name) {
    enum { TARGET_CODE = 32, INVOKE_CODE = 40 };
    for (unsigned offset = TARGET_CODE; offset <= INVOKE_CODE; offset += JS_MONO_WORD)
        if (name_handle(mono, address - offset, name) == JS_REFERENT_HANDLE) {
            js_referent_put_offset(name, offset);
            return JS_REFERENT_HANDLE;
        }
    return JS_REFERENT_UNKNOWN;
}

/* From 6.0 on, the runtime's data has a table of the C functions that compiled code calls, each after its
 * name. That serves where there are no symbols. */
static js_referent_kind name_runtime_function(js_mono *mono, uint64_t function, js_buffer *name) {
    enum { NAME_LIMIT = 256 };
    const js_mapping *mapping = js_target_mapping_at(mono->target, function);
    if (!mapping || (mapping->flags & JS_MAP_WRITE) || js_native_symbol(mono->target, function).function)
        return JS_REFERENT_UNKNOWN;
    js_address_range data = js_mono_writable_data(mono);
    for (uint64_t slot = data.end; slot > data.start + JS_MONO_WORD;) {
        slot -= JS_MONO_WORD;
        if (js_mono_word(mono, slot) != function)
            continue;
        uint64_t text = js_mono_word(mono, slot - JS_MONO_WORD);
        if (js_mono_has_text(mono, text, strlen("mono_")) &&
            js_target_read_string(mono->target, text, NAME_LIMIT, name, NULL))
            return JS_REFERENT_NATIVE;
    }
    return JS_REFERENT_UNKNOWN;
}

static js_referent_kind name_address(js_namer *namer, js_use use, uint64_t address, js_buffer *name) {
    if (use == JS_USE_CALL_CELL || (use == JS_USE_VALUE && !js_namer_is_address(namer, address)))
        return JS_REFERENT_UNKNOWN;
    js_method *method = js_runtime_method_at(namer->runtime, address, NULL);
    if (method)
        return method->code.is_stub ? name_stub(namer, method, name) : JS_REFERENT_UNKNOWN;
    const js_module *module = js_module_at(namer->target, address);
    if (module)
        return module == mono_of(namer)->module ? name_runtime_function(mono_of(namer), address, name)
                                                : JS_REFERENT_UNKNOWN;
    if (use == JS_USE_CALL)
        return follow(namer, address, name);
    js_referent_kind kind = name_record(namer, address, name);
    if (kind != JS_REFERENT_UNKNOWN)
        return kind;
    js_buffer_truncate(name, 0);
    if (use == JS_USE_MEMORY)
        return name_delegate_member(mono_of(namer), address, name);
    return kind_if(js_mono_name_holder(mono_of(namer), namer->state, address, name), JS_REFERENT_FOLDED);
}

const js_referent_ops js_mono_referents = {
    .open = open_names, .close = close_names, .name = name_address, .refine = js_mono_refine};
