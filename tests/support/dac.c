#include "dac.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef void (*com_method)(void);

typedef struct guid {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
} guid;

static const guid iid_unknown = {0, 0, 0, {0xc0, 0, 0, 0, 0, 0, 0, 0x46}};
static const guid iid_data_target = {0x3e11ccee, 0xd08b, 0x43e5, "\xaf\x01\x32\x71\x7a\x64\xda\x03"};
static const guid iid_locator = {0xb760bf44, 0x9377, 0x4597, "\x8b\xe7\x58\x08\x3b\xdc\x51\x46"};
static const guid iid_process = {0x5c552ab6, 0xfc09, 0x4cb3, "\x8e\x36\x22\xfa\x03\xc7\x98\xb7"};
static const guid iid_sos = {0x436f00f2, 0xb42a, 0x4b9f, "\x87\x0c\xe7\x3d\xb6\x6a\xe9\x30"};

enum {
    S_OK = 0,
    E_NOTIMPL = (int32_t)0x80004001,
    E_NOINTERFACE = (int32_t)0x80004002,
    E_FAIL = (int32_t)0x80004005,
};

enum { UNKNOWN_QUERY = 0, UNKNOWN_RELEASE = 2 };
enum { PROCESS_FLUSH = 3, PROCESS_TASK_BY_TID = 7 };
enum { TASK_CREATE_WALK = 11, WALK_CONTEXT = 3, WALK_NEXT = 5, WALK_MANAGED_METHODS = 2 };
enum { DLL_PROCESS_ATTACH = 1 };

/* Windows' CONTEXT. The DAC serves only its own CPU. */
#ifdef __aarch64__
enum { MACHINE = 0xaa64, CONTEXT_CONTROL_AND_INTEGER = 0x400003 };

typedef struct thread_context {
    uint32_t flags, status;
    uint64_t general[32];
    uint64_t pc;
    uint8_t floating_point[720];
} thread_context;

const js_cpu *const dac_cpu = &js_cpu_arm64;

unsigned dac_register(unsigned number) {
    return number;
}
#else
enum { MACHINE = 0x8664, CONTEXT_CONTROL_AND_INTEGER = 0x100003 };

typedef struct thread_context {
    uint64_t home[6];
    uint32_t flags;
    uint8_t segments_and_debug[68];
    uint64_t general[16];
    uint64_t pc;
    uint8_t floating_point[976];
} thread_context;

const js_cpu *const dac_cpu = &js_cpu_x64;

unsigned dac_register(unsigned number) {
    return js_x64_from_encoding[number];
}
#endif

static bool is(const guid *a, const guid *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static int32_t not_implemented(void) {
    return E_NOTIMPL;
}

static uint32_t count_reference(void) {
    return 1;
}

static int32_t query(dac *self, const guid *iid, com_object **result) {
    if (is(iid, &iid_unknown) || is(iid, &iid_data_target))
        *result = &self->data_target;
    else
        *result = is(iid, &iid_locator) ? &self->locator : NULL;
    return *result ? S_OK : E_NOINTERFACE;
}

static int32_t get_machine(dac *self, uint32_t *machine) {
    (void)self;
    *machine = MACHINE;
    return S_OK;
}

static int32_t get_pointer_size(dac *self, uint32_t *size) {
    (void)self;
    *size = sizeof(uint64_t);
    return S_OK;
}

static int32_t get_image_base(dac *self, const uint16_t *name, uint64_t *base) {
    (void)name;
    *base = self->runtime_base;
    return S_OK;
}

static int32_t read_memory(dac *self, uint64_t address, void *buffer, uint32_t size, uint32_t *done) {
    *done = js_target_read_some(self->target, address, buffer, size);
    return *done || !size ? S_OK : E_FAIL;
}

static int32_t get_context(dac *self, uint32_t tid, uint32_t flags, uint32_t size, thread_context *context) {
    (void)flags;
    const js_threads *threads = js_target_threads(self->target, NULL);
    for (size_t i = 0; threads && i < threads->count; i++) {
        const js_thread *thread = &threads->items[i];
        if (thread->tid != tid)
            continue;
        memset(context, 0, size);
        context->flags = CONTEXT_CONTROL_AND_INTEGER;
        for (size_t number = 0; number < JS_COUNT(context->general); number++)
            context->general[number] = thread->registers.values[dac_register(number)];
        context->pc = thread->registers.values[dac_cpu->pc];
        return S_OK;
    }
    return E_FAIL;
}

static int32_t get_runtime_base(com_object *locator, uint64_t *base) {
    *base = ((dac *)((char *)locator - offsetof(dac, locator)))->runtime_base;
    return S_OK;
}

/* ICLRDataTarget */
static const com_method data_target_methods[] = {
    (com_method)query,           (com_method)count_reference,  (com_method)count_reference,
    (com_method)get_machine,     (com_method)get_pointer_size, (com_method)get_image_base,
    (com_method)read_memory,     (com_method)not_implemented,  (com_method)not_implemented,
    (com_method)not_implemented, (com_method)not_implemented,  (com_method)get_context,
    (com_method)not_implemented, (com_method)not_implemented,
};

/* ICLRRuntimeLocator */
static const com_method locator_methods[] = {
    (com_method)not_implemented,
    (com_method)count_reference,
    (com_method)count_reference,
    (com_method)get_runtime_base,
};

static const js_mapping *find_runtime(js_target *target, js_error *error) {
    const js_mappings *mappings = js_target_mappings(target, error);
    for (size_t i = 0; mappings && i < mappings->count; i++)
        if (strcmp(basename(mappings->items[i].path), "libcoreclr.so") == 0)
            return &mappings->items[i];
    js_error_set(error, JS_NOT_FOUND, "the target has no libcoreclr.so");
    return NULL;
}

bool dac_open(dac *self, js_target *target, js_error *error) {
    const js_mapping *runtime = find_runtime(target, error);
    if (!runtime)
        return false;
    *self = (dac){{data_target_methods}, {locator_methods}, target, runtime->start, NULL, NULL};

    JS_AUTO_FREE char *path = NULL;
    int folder_length = (int)(basename(runtime->path) - runtime->path);
    if (asprintf(&path, "%.*slibmscordaccore.so", folder_length, runtime->path) < 0)
        return js_fail_memory(error);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return js_fail(error, JS_NOT_FOUND, "%s", dlerror());

    int (*dll_main)(void *, uint32_t, void *) = dlsym(library, "DllMain");
    int32_t (*create)(const guid *, com_object *, com_object **) = dlsym(library, "CLRDataCreateInstance");
    if (!dll_main || !create || !dll_main(library, DLL_PROCESS_ATTACH, NULL) ||
        create(&iid_process, &self->data_target, &self->process) != S_OK ||
        COM_METHOD(self->process, UNKNOWN_QUERY, const guid *, com_object **)(self->process, &iid_sos,
                                                                              &self->sos) != S_OK)
        return js_fail(error, JS_NOT_FOUND, "%s does not accept the target", path);
    return true;
}

void com_release(com_object *object) {
    if (object)
        COM_METHOD(object, UNKNOWN_RELEASE)(object);
}

void dac_close(dac *self) {
    com_release(self->sos);
    com_release(self->process);
}

static bool read_frame(com_object *walk, js_registers *registers) {
    _Alignas(16) thread_context context;
    uint32_t size;
    if (COM_METHOD(walk, WALK_CONTEXT, uint32_t, uint32_t, uint32_t *, thread_context *)(
            walk, CONTEXT_CONTROL_AND_INTEGER, sizeof context, &size, &context) != S_OK)
        return false;
    *registers = (js_registers){0};
    for (size_t number = 0; number < JS_COUNT(context.general); number++)
        js_register_set(registers, dac_register(number), context.general[number]);
    registers->known &= dac_cpu->preserved | UINT64_C(1) << dac_cpu->sp;
    js_register_set(registers, dac_cpu->pc, context.pc);
    return true;
}

bool dac_walk(dac *self, int64_t tid, dac_frame_visitor *visit, void *context) {
    com_object *task = NULL, *walk = NULL;
    if (COM_METHOD(self->process, PROCESS_TASK_BY_TID, uint32_t, com_object **)(self->process, tid, &task) !=
        S_OK)
        return false;
    int32_t status =
        COM_METHOD(task, TASK_CREATE_WALK, uint32_t, com_object **)(task, WALK_MANAGED_METHODS, &walk);
    js_registers registers;
    while (status == S_OK && read_frame(walk, &registers)) {
        visit(context, &registers);
        status = COM_METHOD(walk, WALK_NEXT)(walk);
    }
    com_release(walk);
    com_release(task);
    return true;
}
