#include "runtime/traits.h"

const js_runtime_traits js_mono_traits = {
    .teardown_function = "mono_runtime_cleanup",
    /* Precompiled methods would otherwise be missing from the snapshot. */
    .repeatable_settings = (const char *const[]){"MONO_ENV_OPTIONS=-O=-aot", NULL},
    .setting_patterns =
        (const char *const[]){"MONO_ENV_OPTIONS", "MONO_DEBUG", "MONO_GC_PARAMS", "MONO_INLINELIMIT",
                              "MONO_THREADS_SUSPEND", "MONO_USE_LLVM", NULL},
    .option_patterns =
        (const char *const[]){"-O", "--optimize", "--debug", "--*llvm", "--*-aot", "--gc*", NULL},
    .jit_export = "mono_jit_init",
    .launcher_files = (const char *const[]){"xbuild.exe", "MSBuild.dll", NULL},
};
