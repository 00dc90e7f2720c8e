// Summaries of the managed values that DWARF cannot describe. core/symfile/dwarf_types.c names their types.
#ifndef JITSCOPE_LLDB_FORMATTERS_H
#define JITSCOPE_LLDB_FORMATTERS_H

#include <lldb/API/LLDB.h>

namespace jitscope {

void addFormatters(lldb::SBDebugger &debugger);

} // namespace jitscope

#endif
