/* A program that embeds Mono and runs the assembly that its arguments name. */
#include <stddef.h>

/* From Mono's embedding interface, whose headers are in a package that the tests do without. */
void mono_config_parse(const char *file);
void *mono_jit_init_version(const char *name, const char *version);
void *mono_domain_assembly_open(void *domain, const char *path);
int mono_jit_exec(void *domain, void *assembly, int argc, char **argv);

int main(int argc, char **argv) {
    mono_config_parse(NULL);
    void *domain = mono_jit_init_version("host", "v4.0.30319");
    void *assembly = argc > 1 ? mono_domain_assembly_open(domain, argv[1]) : NULL;
    return assembly ? mono_jit_exec(domain, assembly, argc - 1, argv + 1) : 2;
}
