# shellcheck shell=bash
# The test runners, and the newest debuggers.

apt_install libcmocka-dev python3-pytest python3-pytest-xdist

for debugger in gdb lldb; do
    conda_install "$debugger" "$debugger" ||
        say "no $debugger from conda-forge (it needs micromamba, mamba or conda); its tests will be skipped"
done

# The C# compiler as a program to debug: this version runs on .NET 8 and comes with PDBs.
for package in Common CSharp; do
    nuget_fetch "Microsoft.CodeAnalysis.$package" 4.11.0 >/dev/null
done

# A runtime that jitscope does not know.
dotnet_install_runtime 7.0.20
