#include "listener.h"

#include "hooks.h"

#include <chrono>
#include <mutex>
#include <thread>

namespace jitscope {
namespace {

// To take LLDB's lock and ours in both orders would deadlock. So this thread first gets LLDB's, by running a
// command, and then only tries ours.
auto &turns = *new std::shared_mutex;
thread_local bool is_listener = false, is_waiting = false;

void listen(lldb::SBListener listener) {
    constexpr std::chrono::milliseconds patience(2);
    is_listener = true;
    for (lldb::SBEvent event; listener.WaitForEvent(UINT32_MAX, event);) {
        lldb::SBBreakpoint breakpoint = lldb::SBBreakpoint::GetBreakpointFromEvent(event);
        if (lldb::SBBreakpoint::GetBreakpointEventTypeFromEvent(event) != lldb::eBreakpointEventTypeAdded ||
            !js_breakpoint_is_managed(locationOf(breakpoint).c_str()))
            continue;
        do {
            if (std::exchange(is_waiting, false))
                std::this_thread::sleep_for(patience);
            breakpoint.GetTarget().GetDebugger().HandleCommand("jitscope sync");
        } while (is_waiting);
    }
}

} // namespace

void listenForBreakpoints(const lldb::SBTarget &target) {
    static auto *listener = [] {
        auto *made = new lldb::SBListener("jitscope");
        std::thread(listen, *made).detach();
        return made;
    }();
    target.GetBroadcaster().AddListener(*listener, lldb::SBTarget::eBroadcastBitBreakpointChanged);
}

bool serveListener(lldb::SBDebugger &debugger) {
    if (!is_listener)
        return false;
    std::unique_lock turn(turns, std::try_to_lock);
    is_waiting = !turn;
    if (turn)
        announceBreakpoint(debugger.GetSelectedTarget(), "");
    return true;
}

std::shared_lock<std::shared_mutex> takeTurn() {
    return is_listener ? std::shared_lock<std::shared_mutex>() : std::shared_lock(turns);
}

} // namespace jitscope
