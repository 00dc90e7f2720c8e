// Carries out the core's decisions on breakpoints, steps and faults.
#include "process.h"

#include <algorithm>
#include <array>

namespace jitscope {
namespace {

constexpr const char *hidden_name = "jitscope";
constexpr const char *fast_stepping = "target.use-fast-stepping";

// Empty unless the text has both marks.
std::string between(const std::string &text, const std::string &opening, const std::string &closing) {
    size_t start = text.find(opening);
    size_t end = start == std::string::npos ? start : text.find(closing, start + opening.size());
    return end == std::string::npos ? "" : text.substr(start + opening.size(), end - start - opening.size());
}

// The SB API says what a breakpoint was set on only in words.
std::string locationOf(lldb::SBBreakpoint &breakpoint) {
    lldb::SBStream stream;
    breakpoint.GetDescription(stream, false);
    std::string text = std::string(stream.GetData() ? stream.GetData() : "") + ",";
    std::string file = between(text, "file = '", "', line = ");
    return file.empty() ? between(text, "name = '", "',") : file + ":" + between(text, "', line = ", ",");
}

struct RegisterSource {
    lldb::SBFrame frame;
    unsigned machine;

    static bool read(void *context, unsigned number, uint64_t *value) {
        auto *self = static_cast<RegisterSource *>(context);
        lldb::SBError error;
        *value = self->frame.FindRegister(js_register_name(self->machine, number)).GetValueAsUnsigned(error);
        return error.Success();
    }
};

} // namespace

std::vector<UserBreakpoint> userBreakpoints(const lldb::SBTarget &target) {
    std::vector<UserBreakpoint> found;
    for (uint32_t i = 0; i < target.GetNumBreakpoints(); i++) {
        lldb::SBBreakpoint breakpoint = target.GetBreakpointAtIndex(i);
        if (!breakpoint.MatchesName(hidden_name))
            found.push_back({breakpoint, locationOf(breakpoint)});
    }
    return found;
}

void hide(lldb::SBTarget &target, lldb::SBBreakpoint &breakpoint) {
    lldb::SBBreakpointName name(target, hidden_name);
    name.SetAllowList(false);
    name.SetAllowDelete(false);
    name.SetAllowDisable(false);
    breakpoint.AddName(hidden_name);
}

void Process::updateBreakpoints(const lldb::SBThread &thread, const std::string &coming) {
    findRuntime();
    std::vector<std::string> locations;
    if (!coming.empty())
        locations.push_back(coming);
    for (UserBreakpoint &each : has_runtime_ ? userBreakpoints(target) : std::vector<UserBreakpoint>()) {
        locations.push_back(each.location);
        for (uint32_t i = 0; i < each.breakpoint.GetNumLocations(); i++)
            locations.push_back("*" + std::to_string(each.breakpoint.GetLocationAtIndex(i).GetLoadAddress()));
    }
    if (!has_runtime_ || (locations.empty() && !has_breakpoints_) || !borrow(thread))
        return;
    has_breakpoints_ = !locations.empty();
    std::vector<const char *> texts;
    texts.reserve(locations.size());
    for (const std::string &location : locations)
        texts.push_back(location.c_str());
    is_deferring_traps_ = !coming.empty();
    js_inferior_set_breakpoints(inferior_, tid(), texts.data(), texts.size());
    is_deferring_traps_ = false;
    while (coming.empty() && !deferred_traps_.empty())
        setTrap(*deferred_traps_.begin(), true);
    checkLocations();
}

void Process::checkLocations() {
    for (UserBreakpoint &each : userBreakpoints(target))
        for (uint32_t i = 0; each.breakpoint.IsEnabled() && i < each.breakpoint.GetNumLocations(); i++) {
            lldb::SBBreakpointLocation place = each.breakpoint.GetLocationAtIndex(i);
            if (!place.IsEnabled())
                continue;
            bool is_accepted =
                js_inferior_accepts_breakpoint(inferior_, each.location.c_str(), place.GetLoadAddress());
            // Enabling tries again where the page could not be written before.
            if (!is_accepted || !place.IsResolved()) {
                place.SetEnabled(false);
                place.SetEnabled(is_accepted);
            }
        }
}

bool Process::borrow(const lldb::SBThread &thread) {
    thread_ = thread;
    noticeStop();
    return inferior_ && thread_.IsValid();
}

int64_t Process::tid() const {
    return static_cast<int64_t>(thread_.GetThreadID());
}

void Process::willStep(const lldb::SBThread &thread, js_step_kind kind) {
    if (!has_runtime_ || !borrow(thread))
        return;
    RegisterSource registers{thread_.GetFrameAtIndex(0), machine_};
    size_t traps_before = traps_.size();
    js_inferior_will_step(inferior_, tid(), thread_.GetSelectedFrame().GetSP(), kind, RegisterSource::read,
                          &registers);
    // LLDB can stop for good where its own breakpoint on the next branch meets one of ours.
    const char *debugger = target.GetDebugger().GetInstanceName();
    lldb::SBStringList setting = lldb::SBDebugger::GetInternalVariableValue(fast_stepping, debugger);
    const char *is_fast = setting.GetStringAtIndex(0);
    if (kind == JS_STEP_INTO && traps_.size() > traps_before && is_fast && std::string(is_fast) == "true") {
        lldb::SBDebugger::SetInternalVariable(fast_stepping, "false", debugger);
        has_slowed_stepping_ = true;
    }
}

void Process::willDetach() {
    if (has_runtime_ && borrow(process_.GetSelectedThread()))
        js_inferior_will_detach(inferior_, tid());
}

bool Process::passesFault(lldb::SBThread &thread) {
    auto signal = static_cast<int>(thread.GetStopReasonDataAtIndex(0));
    if (!has_runtime_ || process_.GetUnixSignals().GetShouldSuppress(signal) || !borrow(thread))
        return false;
    RegisterSource registers{thread.GetFrameAtIndex(0), machine_};
    return js_inferior_passes_fault(inferior_, tid(), signal, RegisterSource::read, &registers);
}

bool Process::onTrap(void *baton, lldb::SBProcess & /*process*/, lldb::SBThread &thread,
                     lldb::SBBreakpointLocation &place) {
    auto *self = static_cast<Process *>(baton);
    uint64_t address = place.GetLoadAddress();
    if (!self->borrow(thread))
        return false;
    if (serves_editor)
        self->updateBreakpoints(thread);
    size_t files = self->loaded_files_;
    RegisterSource registers{thread.GetFrameAtIndex(0), self->machine_};
    bool has_arrived =
        js_inferior_trapped(self->inferior_, self->tid(), address, RegisterSource::read, &registers);
    if (has_arrived)
        self->arrived_ = thread;
    if (files != self->loaded_files_)
        self->checkLocations();
    self->printMessages();
    return has_arrived;
}

// LLDB would take the step up again at the next `continue`.
void Process::endStep() {
    if (std::exchange(has_slowed_stepping_, false))
        lldb::SBDebugger::SetInternalVariable(fast_stepping, "true", target.GetDebugger().GetInstanceName());
    lldb::SBThread thread = std::exchange(arrived_, lldb::SBThread());
    if (!thread.IsValid())
        return;
    // It words the reason for the stop only once, which must be before the trap is removed.
    std::array<char, 1> unused{};
    thread.GetStopDescription(unused.data(), unused.size());
    lldb::SBCommandReturnObject ignored;
    lldb::SBExecutionContext context(thread);
    target.GetDebugger().GetCommandInterpreter().HandleCommand("thread plan discard 1", context, ignored);
}

void Process::setTrap(uint64_t address, bool is_set) {
    if (auto known = traps_.extract(address))
        target.BreakpointDelete(known.mapped());
    deferred_traps_.erase(address);
    if (!is_set)
        return;
    // The breakpoint that the user is setting should get the next number.
    if (is_deferring_traps_) {
        deferred_traps_.insert(address);
        return;
    }
    lldb::SBBreakpoint trap = target.BreakpointCreateByAddress(address);
    hide(target, trap);
    trap.SetCallback(onTrap, this);
    traps_[address] = trap.GetID();
}

bool Process::protect(uint64_t address, uint64_t size, int protection) {
    lldb::SBExpressionOptions options;
    options.SetIgnoreBreakpoints(true);
    options.SetTryAllThreads(false);
    options.SetSuppressPersistentResult(true);
    options.SetLanguage(lldb::eLanguageTypeC_plus_plus);
    std::string call = "(int)mprotect(" + std::to_string(address) + "ULL, " + std::to_string(size) + "ULL, " +
                       std::to_string(protection) + ")";
    return thread_.GetFrameAtIndex(0).EvaluateExpression(call.c_str(), options).GetValueAsSigned(-1) == 0;
}

} // namespace jitscope
