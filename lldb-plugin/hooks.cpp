#include "hooks.h"

#include "listener.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <list>

namespace jitscope {
namespace {

// LLDB has shut down by the time static objects are destroyed, so this one never is.
std::list<Process> &processes() {
    static auto *all = new std::list<Process>;
    return *all;
}

long majorVersion() {
    std::string text = lldb::SBDebugger::GetVersionString();
    size_t digits = text.find_first_of("0123456789");
    return digits == std::string::npos ? 0 : std::stol(text.substr(digits));
}

lldb::SBDebugger &debuggerOf(void *baton) {
    return *static_cast<lldb::SBDebugger *>(baton);
}

// Each of these lets the command itself run, by giving false.
template <typename Action> bool withProcess(void *baton, Action action) {
    auto turn = takeTurn();
    if (Process *process = processOf(debuggerOf(baton).GetSelectedTarget())) {
        process->sync();
        action(*process);
        process->printMessages();
    }
    return false;
}

// Before version 21 no stop hook runs on attaching or on a core, so the commands that show frames sync too.
bool beforeShowing(void *baton, const char ** /*arguments*/) {
    return withProcess(baton, [](Process &) {});
}

bool beforeResuming(void *baton, const char ** /*arguments*/) {
    return withProcess(baton, [](Process &process) { process.updateBreakpoints(process.selectedThread()); });
}

template <js_step_kind kind> bool beforeStepping(void *baton, const char **arguments) {
    return beforeResuming(baton, arguments) ||
           withProcess(baton, [](Process &process) { process.willStep(process.selectedThread(), kind); });
}

std::string valueOf(const char **arguments, const std::string &short_name, const std::string &long_name) {
    for (; arguments && arguments[0] && arguments[1]; arguments++)
        if (*arguments == short_name || *arguments == long_name)
            return arguments[1];
    return "";
}

// A running process can be restored only afterwards, which LLDB does not announce.
bool detachRunning(lldb::SBTarget target) {
    auto turn = takeTurn();
    lldb::SBProcess process = target.GetProcess();
    auto is_served = [&](Process &each) { return each.target == target && each.inferior(); };
    if (process.GetState() != lldb::eStateRunning ||
        std::none_of(processes().begin(), processes().end(), is_served) || process.Detach().Fail())
        return false;
    processes().remove_if(is_served);
    return true;
}

bool beforeDetaching(void *baton, const char **arguments) {
    bool is_plain = valueOf(arguments, "-s", "--keep-stopped").empty();
    return (is_plain && detachRunning(debuggerOf(baton).GetSelectedTarget())) ||
           withProcess(baton, [](Process &process) { process.willDetach(); });
}

bool beforeBacktrace(void *baton, const char **arguments) {
    bool is_whole = valueOf(arguments, "-c", "--count").empty(), has_all_threads = false;
    for (; arguments && *arguments; arguments++)
        has_all_threads |= std::string(*arguments) == "all";
    return withProcess(baton, [&](Process &process) {
        if (is_whole)
            process.fetchStacks(has_all_threads);
    });
}

// With its code published and writable first, a breakpoint binds at once.
bool beforeBreakpoint(void *baton, const char **arguments) {
    std::string file = valueOf(arguments, "-f", "--file"), line = valueOf(arguments, "-l", "--line");
    std::string coming = line.empty() ? valueOf(arguments, "-n", "--name") : file + ":" + line;
    auto turn = takeTurn();
    if (!coming.empty())
        announceBreakpoint(debuggerOf(baton).GetSelectedTarget(), coming);
    return beforeShowing(baton, arguments);
}

bool onRuntimeStarted(void * /*baton*/, lldb::SBProcess &started, lldb::SBThread &thread,
                      lldb::SBBreakpointLocation & /*place*/) {
    auto turn = takeTurn();
    if (Process *process = processOf(started.GetTarget())) {
        process->updateBreakpoints(thread);
        process->printMessages();
    }
    return false;
}

// No plugin hears of a library in time, so a managed breakpoint needs one where the runtime starts.
void awaitRuntime(lldb::SBTarget target, bool is_certain) {
    static auto *watched = new std::vector<lldb::SBTarget>;
    std::vector<UserBreakpoint> breakpoints = userBreakpoints(target);
    auto is_managed = [](const UserBreakpoint &each) {
        return js_breakpoint_is_managed(each.location.c_str());
    };
    if (std::count(watched->begin(), watched->end(), target) ||
        !(is_certain || std::any_of(breakpoints.begin(), breakpoints.end(), is_managed)))
        return;
    watched->push_back(target);
    std::vector<const char *> names;
    while (const char *name = js_runtime_started_function(names.size()))
        names.push_back(name);
    lldb::SBBreakpoint breakpoint =
        target.BreakpointCreateByNames(names.data(), names.size(), lldb::eFunctionNameTypeFull,
                                       lldb::SBFileSpecList(), lldb::SBFileSpecList());
    hide(target, breakpoint);
    breakpoint.SetCallback(onRuntimeStarted, nullptr);
}

bool beforeLaunching(void *baton, const char ** /*arguments*/) {
    processes().remove_if([](Process &each) { return !each.isCurrent(); });
    awaitRuntime(debuggerOf(baton).GetSelectedTarget(), false);
    return false;
}

bool beforeContinuing(void *baton, const char **arguments) {
    return beforeLaunching(baton, arguments) || beforeResuming(baton, arguments);
}

void prepareForCore(lldb::SBDebugger &debugger) {
    auto turn_off = [&](const char *setting) {
        lldb::SBDebugger::SetInternalVariable(setting, "false", debugger.GetInstanceName());
    };
    // Indexing a runtime's libraries takes a third of the start, and LLDB still does it when it needs to.
    turn_off("target.preload-symbols");
    // LLDB 21 deadlocks on many .NET cores while it loads their libraries in parallel, with or without us.
    if (majorVersion() == 21)
        turn_off("target.parallel-module-load");
}

bool beforeCreatingTarget(void *baton, const char **arguments) {
    if (!valueOf(arguments, "-c", "--core").empty())
        prepareForCore(debuggerOf(baton));
    return false;
}

void onExit(lldb::user_id_t /*debugger*/, void *baton) {
    lldb::SBDebugger &debugger = debuggerOf(baton);
    for (Process &process : processes())
        if (process.target.GetDebugger().GetID() == debugger.GetID() && process.isCurrent() &&
            process.isStopped())
            process.willDetach();
}

// An editor's Disconnect gives no notice at all. LLDB has shut down by now.
void afterExit() {
    for (Process &process : processes())
        if (process.inferior()) {
            js_inferior_has_detached(process.inferior());
            std::cerr << process.messages;
        }
}

// The end of a batch run detaches without any command. LLDB has this callback from version 19.
void watchForExit(lldb::SBDebugger &debugger) {
    [[maybe_unused]] static int once = std::atexit(afterExit);
    using Adder = int (*)(lldb::SBDebugger *, void (*)(lldb::user_id_t, void *), void *);
    if (auto add = reinterpret_cast<Adder>(
            dlsym(RTLD_DEFAULT, "_ZN4lldb10SBDebugger18AddDestroyCallbackEPFvmPvES1_")))
        add(&debugger, onExit, &debugger);
}

} // namespace

Process *processOf(lldb::SBTarget target) {
    processes().remove_if([](Process &each) { return !each.isCurrent(); });
    lldb::SBProcess process = target.GetProcess();
    // An IA-64 core is shown through a stand-in, which holds no runtime.
    if (!Process::isStopped(process) || std::getenv("JITSCOPE_SERVED_CORE"))
        return nullptr;
    for (Process &each : processes())
        if (each.target == target)
            return &each;
    return &processes().emplace_back(process);
}

void announceBreakpoint(const lldb::SBTarget &target, const std::string &coming) {
    if (Process *process = processOf(target)) {
        process->sync();
        process->updateBreakpoints(process->selectedThread(), coming, !coming.empty());
        process->printMessages();
        return;
    }
    for (Process &running : processes())
        if (running.target == target && (coming.empty() || js_breakpoint_is_managed(coming.c_str())))
            running.pause(coming);
}

bool onStop(lldb::SBDebugger &debugger) {
    for (uint32_t i = 0; i < debugger.GetNumTargets(); i++) {
        Process *process = processOf(debugger.GetTargetAtIndex(i));
        if (!process)
            continue;
        bool is_hidden = process->isHiddenStop();
        process->noteSignalsAtBreakpoints();
        if (is_hidden) {
            process->target.GetProcess().Continue();
            return true;
        }
        process->endStep();
        process->sync();
        if (process->resumesStep())
            return true;
        process->updateBreakpoints(process->selectedThread());
        if (Process::serves_editor)
            process->willStep(process->selectedThread(), JS_STEP_INTO, true);
        process->printMessages();
    }
    return false;
}

void serveEditor(lldb::SBDebugger &debugger) {
    Process::serves_editor = true;
    awaitRuntime(debugger.GetSelectedTarget(), true);
    listenForBreakpoints(debugger.GetSelectedTarget());
}

void installHooks(lldb::SBDebugger &debugger) {
    lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
    auto before = [&](std::initializer_list<const char *> commands, lldb::CommandOverrideCallback callback) {
        for (const char *command : commands)
            interpreter.SetCommandOverrideCallback(command, callback, &debugger);
    };
    before({"_regexp-bt", "thread list", "thread select", "thread info", "frame select", "frame info",
            "frame variable", "_regexp-list", "source list", "source info", "disassemble", "process status",
            "target modules lookup", "expression", "dwim-print"},
           beforeShowing);
    before({"thread backtrace"}, beforeBacktrace);
    before({"breakpoint set"}, beforeBreakpoint);
    before({"process launch"}, beforeLaunching);
    before({"process continue", "thread continue"}, beforeContinuing);
    before({"thread step-in"}, beforeStepping<JS_STEP_INTO>);
    before({"thread step-over"}, beforeStepping<JS_STEP_OVER>);
    before({"thread step-inst-over", "thread until"}, beforeStepping<JS_STEP_TO>);
    before({"thread step-out"}, beforeStepping<JS_STEP_OUT>);
    before({"process detach"}, beforeDetaching);
    before({"target create"}, beforeCreatingTarget);
    // lldb-dap opens a core without that command.
    if (majorVersion() == 21 && std::string(program_invocation_short_name).rfind("lldb-dap", 0) == 0)
        prepareForCore(debugger);
    watchForExit(debugger);
    // Without a target, the hook is inherited by each that is made later.
    lldb::SBCommandReturnObject ignored;
    interpreter.HandleCommand("target stop-hook add -o 'jitscope sync'", ignored);
}

} // namespace jitscope
