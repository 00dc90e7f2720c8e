// Getting a word in before LLDB's own commands, and at each stop.
#ifndef JITSCOPE_LLDB_HOOKS_H
#define JITSCOPE_LLDB_HOOKS_H

#include "process.h"

namespace jitscope {

// NULL unless the target's process is stopped.
Process *processOf(lldb::SBTarget target);

// `debugger` must stay where it is.
void installHooks(lldb::SBDebugger &debugger);
// An editor resumes the program without any command, so everything is made ready beforehand.
void serveEditor(lldb::SBDebugger &debugger);
// `coming` is the location of one that is about to be set, or empty if it has been.
void announceBreakpoint(const lldb::SBTarget &target, const std::string &coming);
// What the stop hook runs. True if it let the process go on.
bool onStop(lldb::SBDebugger &debugger);

} // namespace jitscope

#endif
