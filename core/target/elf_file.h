/* An ELF file as a target without threads: its segments, where the file would have them loaded. */
#ifndef JS_TARGET_ELF_FILE_H
#define JS_TARGET_ELF_FILE_H

#include "target/target.h"

js_target *js_elf_file_open(const char *path, js_error *error);

#endif
