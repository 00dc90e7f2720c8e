#include "runtime/traits.h"

#include <fnmatch.h>

static bool has_tier(const js_snapshot *snapshot, const char *pattern) {
    for (size_t i = 0; i < snapshot->bodies.count; i++) {
        const char *tier = snapshot->bodies.items[i].identity.tier;
        if (tier && fnmatch(pattern, tier, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

/* The code says more than the settings, which may also come from the program's runtimeconfig.json. */
static const char *caution(const js_snapshot *snapshot) {
    if (has_tier(snapshot, "*instrumented*"))
        return "tiered compilation and PGO were on, so optimized code depends on timing and differs from run "
               "to run; take snapshots with --repeatable, or set DOTNET_TieredPGO=0";
    if (has_tier(snapshot, "Tier-*"))
        return "tiered compilation was on, so which methods were optimized depends on timing; take snapshots "
               "with --repeatable";
    return NULL;
}

const js_runtime_traits js_coreclr_traits = {
    .repeatable_settings = (const char *const[]){"DOTNET_TieredCompilation=0", "DOTNET_TieredPGO=0",
                                                 "DOTNET_ReadyToRun=0", NULL},
    /* Not all of DOTNET_*: applications keep their own settings there, secrets included. */
    .setting_patterns = (const char *const[]){"COMPlus_*", "DOTNET_Jit*", "DOTNET_AltJit*", "DOTNET_Tiered*",
                                              "DOTNET_TC_*", "DOTNET_OSR_*", "DOTNET_ReadyToRun*",
                                              "DOTNET_Enable[A-CE-Z]*", "DOTNET_PreferredVectorBitWidth",
                                              "DOTNET_MaxVectorTBitWidth", "DOTNET_GC*", "DOTNET_gc*", NULL},
    .jit_export = "getJit",
    .launcher_files =
        (const char *const[]){"dotnet.dll", "MSBuild.dll", "VBCSCompiler.dll", "dotnet-watch.dll",
                              "vstest.console.dll", "datacollector.dll", NULL},
    .caution = caution,
};
