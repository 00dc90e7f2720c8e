// Hearing of the breakpoints that an editor sets, which takes a thread of our own.
#ifndef JITSCOPE_LLDB_LISTENER_H
#define JITSCOPE_LLDB_LISTENER_H

#include <lldb/API/LLDB.h>

#include <shared_mutex>

namespace jitscope {

void listenForBreakpoints(const lldb::SBTarget &target);
// For `jitscope sync`. False unless it is that thread which runs it.
bool serveListener(lldb::SBDebugger &debugger);
// Keeps that thread out while one of LLDB's is in the plugin.
std::shared_lock<std::shared_mutex> takeTurn();

} // namespace jitscope

#endif
