/* host HOSTFXR CONFIG ASSEMBLY: a C program that starts .NET and calls Shop.Program.OnOrder, as a game
 * engine or a database would. No managed Main ever runs. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

enum { LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER = 5, AMOUNT = 42 };

typedef int initialize_function(const char *config, const void *parameters, void **context);
typedef int get_delegate_function(void *context, int kind, void *delegate);
typedef int load_function(const char *assembly, const char *type, const char *method, intptr_t delegate_type,
                          void *reserved, void *function);

int main(int argc, char **argv) {
    const intptr_t unmanaged_callers_only = -1;
    void *library = argc == 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library)
        return 2;
    initialize_function *initialize = dlsym(library, "hostfxr_initialize_for_runtime_config");
    get_delegate_function *get_delegate = dlsym(library, "hostfxr_get_runtime_delegate");
    void *context;
    load_function *load;
    int (*on_order)(int);
    if (initialize(argv[2], NULL, &context) ||
        get_delegate(context, LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER, &load) ||
        load(argv[3], "Shop.Program, Demo", "OnOrder", unmanaged_callers_only, NULL, &on_order)) {
        fputs("cannot start .NET\n", stderr);
        return 2;
    }
    return on_order(AMOUNT) != AMOUNT; /* @host */
}
