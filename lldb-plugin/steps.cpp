// Helps LLDB's own steps through managed code.
#include "process.h"

namespace jitscope {

void Process::overrideSetting(const char *name, const char *value) {
    const char *debugger = target.GetDebugger().GetInstanceName();
    lldb::SBStringList setting = lldb::SBDebugger::GetInternalVariableValue(name, debugger);
    if (const char *old = setting.GetStringAtIndex(0)) {
        overridden_.emplace(name, old);
        lldb::SBDebugger::SetInternalVariable(name, value, debugger);
    }
}

void Process::willStep(const lldb::SBThread &thread, js_step_kind kind, bool is_guess) {
    if (!has_runtime_ || !borrow(thread))
        return;
    is_step_guessed_ = is_guess;
    stepping_ = thread;
    stepped_sp_ = kind == JS_STEP_OVER ? thread_.GetFrameAtIndex(0).GetSP() : 0;
    size_t traps_before = traps_.size();
    uint64_t sp = kind == JS_STEP_OUT ? thread_.GetSelectedFrame().GetSP() : 0;
    if (js_inferior_will_step(inferior_, tid(), sp, kind))
        overrideSetting("target.process.thread.step-out-avoid-nodebug", "true");
    // LLDB can stop for good where its own breakpoint on the next branch meets one of ours.
    if (kind == JS_STEP_INTO && traps_.size() > traps_before)
        overrideSetting("target.use-fast-stepping", "false");
}

void Process::checkGuess() {
    lldb::SBCommandReturnObject listed;
    std::string command = "thread plan list " + std::to_string(stepping_.GetIndexID());
    target.GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), listed);
    std::string plans = listed.GetOutput() ? listed.GetOutput() : "";
    is_step_guessed_ = false;
    if (plans.find("Element 1: Stepping in") == std::string::npos)
        js_inferior_revise_step(inferior_, plans.find("Element 1: Stepping over") != std::string::npos);
}

// Where LLDB single-steps into a callee that has no symbols yet, it takes that for the end of the line.
bool Process::resumesStep() {
    uint64_t sp = std::exchange(stepped_sp_, 0);
    bool was_leaving = std::exchange(is_leaving_callee_, false);
    if (stepping_.GetStopReason() != lldb::eStopReasonPlanComplete)
        return false;
    if (was_leaving) {
        willStep(stepping_, JS_STEP_OVER);
        stepping_.StepOver(lldb::eAllThreads);
        return true;
    }
    // A frame's own pushes move sp too.
    if (!sp || stepping_.GetFrameAtIndex(0).GetSP() >= sp || stepping_.GetFrameAtIndex(1).GetSP() != sp)
        return false;
    is_leaving_callee_ = true;
    stepping_.StepOut();
    return true;
}

// LLDB would take the step up again at the next `continue`.
void Process::endStep() {
    constexpr size_t idle_trap_limit = 64;
    for (const auto &[name, value] : std::exchange(overridden_, {}))
        lldb::SBDebugger::SetInternalVariable(name, value.c_str(), target.GetDebugger().GetInstanceName());
    if (idle_traps_.size() > idle_trap_limit)
        deleteIdleTraps();
    lldb::SBThread thread = std::exchange(arrived_, lldb::SBThread());
    if (!thread.IsValid())
        return;
    lldb::SBCommandReturnObject ignored;
    lldb::SBExecutionContext context(thread);
    target.GetDebugger().GetCommandInterpreter().HandleCommand("thread plan discard 1", context, ignored);
}

} // namespace jitscope
