/* A stand-in for a fork of Mono whose structures have their members in other places. It has one compiled
 * method, Fork.Engine.Run, which calls probe_stop. */
#include "probe.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    void *data;
    unsigned attrs : 16, byref : 1, type : 8;
} MonoType;

typedef struct {
    void *added, *raw_data, *class_cache;
    const char *guid, *name;
} MonoImage;

typedef struct {
    const char *name_space, *name;
    void *nested_in, *fields, *parent;
    MonoImage *image;
    int instance_size, sizes, vtable_size, type_token;
    MonoType this_arg, _byval_arg;
} MonoClass;

typedef struct {
    const char *name;
    void *signature;
    MonoClass *klass;
    unsigned is_inflated : 1, wrapper_type : 5;
    uint32_t token;
} MonoMethod;

typedef struct {
    void *try_start, *try_end, *handler_start, *data;
    uint32_t flags;
} MonoJitExceptionInfo;

typedef struct {
    void *code_start;
    MonoMethod *d;
    uint32_t code_size, unwind_info;
    unsigned is_trampoline : 1, from_aot : 1, has_arch_eh_info : 1, has_try_block_holes : 1;
    unsigned has_generic_jit_info : 1, num_clauses : 15;
    MonoJitExceptionInfo clauses[];
} MonoJitInfo;

typedef struct {
    MonoJitInfo *data[64];
    void *last_code_end;
    int num_elements;
} MonoJitInfoTableChunk;

typedef struct {
    void *domain, *added;
    MonoJitInfoTableChunk *chunks[1];
    int num_chunks;
} MonoJitInfoTable;

typedef struct {
    MonoJitInfoTable *aot_modules, *jit_info_table;
    void *runtime_info, *class_vtable_array, *debug_info, *domain_assemblies;
} MonoDomain;

/* The structures that the one method does not need. */
/* clang-format off */
typedef struct { void *seq_points; } MonoJitDomainInfo;
typedef struct { void *image; } MonoAssembly;
typedef struct { void *locations; } MonoGenericJitInfo;
typedef struct { void *name, *code; } MonoTrampInfo;
typedef struct { void *context; } MonoMethodInflated;
typedef struct { void *param_count, *params; } MonoMethodSignature;
typedef struct { void *klass, *domain, *type, *has_static_fields, *vtable; } MonoVTable;
typedef struct { void *type, *name, *parent, *offset; } MonoClassField;
typedef struct { void *jit_code_start, *jit_code_end, *method_addresses, *blob, *ex_info_offsets,
                      *extra_method_info_offsets, *plt, *plt_end, *unwind_info, *nmethods; } MonoAotFileInfo;
typedef struct { void *extra_methods, *image_table, *image_table_len, *jit_code_start; } MonoAotModule;
typedef struct { void *stack_start_limit, *stack_end, *jit_data; } MonoThreadInfo;
typedef struct { void *ex_ctx, *orig_ex_ctx; } MonoJitTlsData;
/* clang-format on */

/* As in Mono's later sources, a program is not stored in the cache itself. */
typedef struct {
    uint32_t length;
    const uint8_t *bytes;
} unwind_entry;

static MonoDomain *root_domain;
static unwind_entry *volatile unwind_cache;

MonoDomain *mono_get_root_domain(void) {
    return root_domain;
}

static void *allocate(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(void) {
    enum { ELEMENT_CLASS = 0x12 };
    /* sub rsp, 24; call rdi; add rsp, 24; ret */
    static const uint8_t code[] = {0x48, 0x83, 0xec, 0x18, 0xff, 0xd7, 0x48, 0x83, 0xc4, 0x18, 0xc3};
    static const uint8_t program[] = {0x0c, 0x07, 0x08, 0x90, 0x01, 0x44, 0x0e, 0x20, 0x46, 0x0e, 0x08};
    uint8_t *start = memcpy(allocate(sizeof code), code, sizeof code);
    unwind_cache = allocate(sizeof *unwind_cache);
    *unwind_cache = (unwind_entry){sizeof program, program};

    MonoImage image = {.name = "Fork.dll", .guid = "00112233-4455-6677-8899-AABBCCDDEEFF"};
    MonoClass class = {.name_space = "Fork", .name = "Engine", .image = &image};
    class.this_arg = (MonoType){.data = &class, .type = ELEMENT_CLASS, .byref = 1};
    class._byval_arg = (MonoType){.data = &class, .type = ELEMENT_CLASS};
    MonoMethod method = {.name = "Run", .klass = &class};
    MonoJitInfo entry = {.code_start = start, .d = &method, .code_size = sizeof code};
    MonoJitInfoTableChunk chunk = {.data = {&entry}, .last_code_end = start + sizeof code, .num_elements = 1};
    root_domain = allocate(sizeof *root_domain);
    MonoJitInfoTable table = {.domain = root_domain, .chunks = {&chunk}, .num_chunks = 1};
    root_domain->jit_info_table = &table;
    ((void (*)(void (*)(void)))start)(probe_stop);
    return 0;
}
