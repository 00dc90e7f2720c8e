// jitscope's commands in LLDB, and the hooks that keep its symbols up to date.
#include "process.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <utility>

namespace jitscope {
namespace {

// LLDB has shut down by the time static objects are destroyed, so this one never is.
std::list<Process> &processes() {
    static auto *all = new std::list<Process>;
    return *all;
}

// NULL unless the target's process is stopped.
Process *processOf(lldb::SBTarget target) {
    processes().remove_if([](Process &each) { return !each.isCurrent(); });
    lldb::SBProcess process = target.GetProcess();
    // An IA-64 core is shown through a stand-in, which holds no runtime.
    if (!lldb::SBDebugger::StateIsStoppedState(process.GetState()) || process.GetNumThreads() == 0 ||
        process.GetState() == lldb::eStateExited || process.GetState() == lldb::eStateDetached ||
        std::getenv("JITSCOPE_SERVED_CORE"))
        return nullptr;
    for (Process &each : processes())
        if (each.target() == target)
            return &each;
    return &processes().emplace_back(process);
}

std::string quoted(char **words) {
    std::string line;
    for (; words && *words; words++) {
        line += " \"";
        for (const char *letter = *words; *letter; letter++)
            line += *letter == '"'    ? std::string(R"("\"")")
                    : *letter == '\\' ? R"("\\")"
                                      : std::string(1, *letter);
        line += '"';
    }
    return line;
}

js_debugger_state stateOf(lldb::SBDebugger &debugger) {
    lldb::SBThread thread = debugger.GetSelectedTarget().GetProcess().GetSelectedThread();
    lldb::SBFrame frame = thread.GetSelectedFrame();
    const char *no_colour = std::getenv("NO_COLOR");
    js_debugger_state state{};
    state.colour = debugger.GetUseColor() && isatty(STDOUT_FILENO) && !(no_colour && *no_colour);
    if (!frame.IsValid())
        return state;
    state.tid = static_cast<int64_t>(thread.GetThreadID());
    state.pc = frame.GetPC();
    state.sp = frame.GetSP();
    for (uint32_t i = 0; i < frame.GetFrameID(); i++) {
        lldb::SBFrame newer = thread.GetFrameAtIndex(i);
        state.level += !newer.IsInlined() && !newer.IsArtificial();
    }
    return state;
}

bool deliver(Output &output, bool has_failed, lldb::SBCommandReturnObject &result) {
    for (std::string *text : {&output.result, &output.messages})
        if (!text->empty())
            text->pop_back(); // LLDB adds its own newline
    if (!output.result.empty())
        result.AppendMessage(output.result.c_str());
    if (has_failed)
        result.SetError(output.messages.c_str());
    else if (!output.messages.empty())
        result.AppendWarning(output.messages.c_str());
    result.SetStatus(has_failed ? lldb::eReturnStatusFailed : lldb::eReturnStatusSuccessFinishResult);
    output = Output();
    return !has_failed;
}

// The stop hook. It must not fail, or LLDB's batch mode would end.
bool syncAll(lldb::SBDebugger &debugger, lldb::SBCommandReturnObject &result) {
    Output output;
    for (uint32_t i = 0; i < debugger.GetNumTargets(); i++) {
        Process *process = processOf(debugger.GetTargetAtIndex(i));
        if (!process)
            continue;
        if (process->hasOnlyPrivateSignals()) {
            process->target().GetProcess().Continue();
            result.SetStatus(lldb::eReturnStatusSuccessContinuingNoResult);
            return true;
        }
        process->sync();
        output.messages += std::exchange(process->messages, "");
    }
    return deliver(output, false, result);
}

class Command : public lldb::SBCommandPluginInterface {
  public:
    explicit Command(std::string prefix) : prefix_(std::move(prefix)) {}

    bool DoExecute(lldb::SBDebugger debugger, char **words, lldb::SBCommandReturnObject &result) override {
        constexpr int exit_error = 2;
        std::string line = prefix_ + quoted(words);
        if (line == R"( "sync")")
            return syncAll(debugger, result);
        Process *process = processOf(debugger.GetSelectedTarget());
        if (process) {
            process->sync();
            return deliver(*process, process->run(stateOf(debugger), line) == exit_error, result);
        }
        Output output;
        js_host host{};
        host.context = &output;
        host.write = Output::write;
        js_debugger_state state = stateOf(debugger);
        return deliver(output, js_debugger_command(&host, nullptr, &state, line.c_str()) == exit_error,
                       result);
    }

  private:
    std::string prefix_;
};

// Before version 21 no stop hook runs on attaching or on a core, so the commands that show frames sync too.
bool syncBeforeCommand(void *baton, const char ** /*arguments*/) {
    lldb::SBDebugger debugger = *static_cast<lldb::SBDebugger *>(baton);
    if (Process *process = processOf(debugger.GetSelectedTarget())) {
        process->sync();
        std::string messages = std::exchange(process->messages, "");
        size_t written = 0;
        debugger.GetErrorFile().Write(reinterpret_cast<const uint8_t *>(messages.data()), messages.size(),
                                      &written);
    }
    return false;
}

// LLDB 21 deadlocks on many .NET cores while it loads their libraries in parallel, with or without us.
bool avoidParallelLoading(void *baton, const char **arguments) {
    lldb::SBDebugger debugger = *static_cast<lldb::SBDebugger *>(baton);
    for (; arguments && *arguments; arguments++)
        if (std::string(*arguments) == "--core" || std::string(*arguments) == "-c")
            lldb::SBDebugger::SetInternalVariable("target.parallel-module-load", "false", debugger.GetInstanceName());
    return false;
}

void addStopHooks(lldb::SBDebugger &debugger) {
    // Without a target, the hook is inherited by each that is made later.
    lldb::SBCommandReturnObject ignored;
    debugger.GetCommandInterpreter().HandleCommand("target stop-hook add -o 'jitscope sync'", ignored);
}

bool initialize(lldb::SBDebugger &debugger) {
    static auto *served = new std::map<lldb::user_id_t, lldb::SBDebugger>;
    auto [entry, is_new] = served->emplace(debugger.GetID(), debugger);
    if (!is_new)
        return true;
    lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
    const char *no_repeat = nullptr;
    interpreter.AddCommand("jitscope", new Command(""), "Inspect managed and Itanium frames and code.",
                           "jitscope COMMAND; for more, use: jitscope help", no_repeat);
    interpreter.AddCommand("gcinfo", new Command("gcinfo"),
                           "Show the GC roots that are live in the selected frame.",
                           "gcinfo [METHOD]; for more, use: jitscope help gcinfo", no_repeat);
    interpreter.AddCommand("asmdiff", new Command("asmdiff"),
                           "Compare the code of two JIT snapshots or ReadyToRun images.",
                           "asmdiff A B [METHOD]; for more, use: jitscope help asmdiff", no_repeat);
    addStopHooks(debugger);
    if (std::strstr(lldb::SBDebugger::GetVersionString(), "version 21."))
        interpreter.SetCommandOverrideCallback("target create", avoidParallelLoading, &entry->second);
    for (const char *name :
         {"_regexp-bt", "thread backtrace", "thread list", "thread select", "thread info", "frame select",
          "frame info", "frame variable", "_regexp-list", "source list", "source info", "disassemble",
          "process status", "target modules lookup", "breakpoint set"})
        interpreter.SetCommandOverrideCallback(name, syncBeforeCommand, &entry->second);
    return true;
}

} // namespace
} // namespace jitscope

namespace lldb {

// NOLINTNEXTLINE(performance-unnecessary-value-param): LLDB looks for this very signature
__attribute__((visibility("default"))) bool PluginInitialize(SBDebugger debugger) {
    return jitscope::initialize(debugger);
}

} // namespace lldb
