// The stops that the user is not to see.
#include "process.h"

#include <algorithm>
#include <csignal>

namespace jitscope {

// LLDB delivers the signal as it steps off the breakpoint, and so hits that again when the handler returns.
void Process::noteSignalsAtBreakpoints() {
    for (uint32_t i = 0; has_runtime_ && is_local_ && i < process_.GetNumThreads(); i++) {
        lldb::SBThread thread = process_.GetThreadAtIndex(i);
        if (thread.GetStopReason() == lldb::eStopReasonBreakpoint &&
            js_thread_has_pending_signal(static_cast<int64_t>(thread.GetThreadID())))
            echoes_[thread.GetThreadID()] = placeOf(thread);
    }
}

Process::Place Process::placeOf(lldb::SBThread &thread) {
    lldb::SBFrame frame = thread.GetFrameAtIndex(0);
    return {frame.GetPC(), frame.GetSP()};
}

bool Process::isEcho(lldb::SBThread &thread) {
    auto expected = echoes_.extract(thread.GetThreadID());
    return expected && thread.GetStopReason() == lldb::eStopReasonBreakpoint &&
           expected.mapped() == placeOf(thread);
}

bool Process::isRuntimeSignal(lldb::SBThread &thread, int signal) {
    return std::count(newly_passed_signals_.begin(), newly_passed_signals_.end(), signal) ||
           (!process_.GetUnixSignals().GetShouldSuppress(signal) && borrow(thread) &&
            js_inferior_passes_fault(inferior_, tid(), signal));
}

// LLDB runs no stop hook after its own interrupt.
void Process::pause(const std::string &coming) {
    lldb::SBUnixSignals signals = process_.GetUnixSignals();
    bool is_harmless = signals.GetShouldStop(SIGSTOP) && signals.GetShouldSuppress(SIGSTOP);
    if (has_runtime_ && is_local_ && is_harmless && !std::exchange(pausing_for_, coming))
        kill(static_cast<pid_t>(process_.GetProcessID()), SIGSTOP);
}

bool Process::endsPause(lldb::SBThread &thread, int signal) {
    if (!pausing_for_ || signal != SIGSTOP)
        return false;
    updateBreakpoints(thread, *std::exchange(pausing_for_, std::nullopt));
    printMessages();
    return true;
}

bool Process::isHiddenStop() {
    findRuntime();
    bool has_hidden_cause = false, has_other_cause = false;
    for (uint32_t i = 0; has_runtime_ && !is_core_ && i < process_.GetNumThreads(); i++) {
        lldb::SBThread thread = process_.GetThreadAtIndex(i);
        lldb::StopReason reason = thread.GetStopReason();
        if (reason == lldb::eStopReasonNone)
            continue;
        int signal =
            reason == lldb::eStopReasonSignal ? static_cast<int>(thread.GetStopReasonDataAtIndex(0)) : 0;
        if (signal ? endsPause(thread, signal) || isRuntimeSignal(thread, signal) : isEcho(thread))
            has_hidden_cause = true;
        else
            has_other_cause |= !signal || process_.GetUnixSignals().GetShouldStop(signal);
    }
    newly_passed_signals_.clear();
    return has_hidden_cause && !has_other_cause;
}

} // namespace jitscope
