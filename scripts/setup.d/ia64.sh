# shellcheck shell=bash
# The GDB that knows IA-64, and the assembler, linker and readelf that the IA-64 tests use.
apt_install gdb-multiarch binutils-ia64-linux-gnu
