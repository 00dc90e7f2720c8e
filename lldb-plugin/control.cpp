// Carries out the core's decisions on breakpoints and traps.
#include "listener.h"
#include "process.h"

#include <algorithm>

namespace jitscope {
namespace {

constexpr const char *hidden_name = "jitscope";

// Empty unless the text has both marks.
std::string between(const std::string &text, const std::string &opening, const std::string &closing) {
    size_t start = text.find(opening);
    size_t end = start == std::string::npos ? start : text.find(closing, start + opening.size());
    return end == std::string::npos ? "" : text.substr(start + opening.size(), end - start - opening.size());
}

} // namespace

// The SB API says what a breakpoint was set on only in words.
std::string locationOf(lldb::SBBreakpoint &breakpoint) {
    lldb::SBStream stream;
    breakpoint.GetDescription(stream, false);
    std::string text = std::string(stream.GetData() ? stream.GetData() : "") + ",";
    std::string file = between(text, "file = '", "', line = ");
    return file.empty() ? between(text, "name = '", "',") : file + ":" + between(text, "', line = ", ",");
}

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

void Process::updateBreakpoints(const lldb::SBThread &thread, const std::string &coming, bool defers_traps) {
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
    is_deferring_traps_ = defers_traps;
    js_inferior_set_breakpoints(inferior_, tid(), texts.data(), texts.size());
    is_deferring_traps_ = false;
    while (!defers_traps && !deferred_traps_.empty())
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

void Process::willDetach() {
    if (has_runtime_ && borrow(process_.GetSelectedThread()))
        js_inferior_will_detach(inferior_, tid());
}

bool Process::onTrap(void *baton, lldb::SBProcess & /*process*/, lldb::SBThread &thread,
                     lldb::SBBreakpointLocation &place) {
    auto turn = takeTurn();
    auto *self = static_cast<Process *>(baton);
    uint64_t address = place.GetLoadAddress();
    if (!self->borrow(thread))
        return false;
    if (serves_editor)
        self->updateBreakpoints(thread);
    if (self->is_step_guessed_ && js_inferior_is_step_trap(self->inferior_, address))
        self->checkGuess();
    size_t files = self->loaded_files_;
    bool has_arrived = js_inferior_trapped(self->inferior_, self->tid(), address);
    if (has_arrived)
        self->arrived_ = thread;
    if (files != self->loaded_files_)
        self->checkLocations();
    self->printMessages();
    return has_arrived;
}

void Process::setTrap(uint64_t address, bool is_set) {
    // Each new breakpoint uses up one of the user's numbers, and the next step often needs the same again.
    if (auto known = traps_.extract(address)) {
        known.mapped().SetEnabled(false);
        idle_traps_.insert(std::move(known));
    }
    deferred_traps_.erase(address);
    if (!is_set)
        return;
    // The breakpoint that the user is setting should get the next number.
    if (is_deferring_traps_) {
        deferred_traps_.insert(address);
        return;
    }
    if (auto idle = idle_traps_.extract(address)) {
        if (idle.mapped().GetLocationAtIndex(0).GetLoadAddress() == address) {
            idle.mapped().SetEnabled(true);
            traps_.insert(std::move(idle));
            return;
        }
        target.BreakpointDelete(idle.mapped().GetID());
    }
    lldb::SBBreakpoint trap = target.BreakpointCreateByAddress(address);
    hide(target, trap);
    trap.SetCallback(onTrap, this);
    traps_[address] = trap;
}

void Process::deleteIdleTraps() {
    for (auto &[address, trap] : std::exchange(idle_traps_, {}))
        target.BreakpointDelete(trap.GetID());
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
