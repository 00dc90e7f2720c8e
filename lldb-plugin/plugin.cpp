// jitscope's commands in LLDB.
#include "formatters.h"
#include "hooks.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

namespace jitscope {
namespace {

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

bool deliver(Console &console, bool has_failed, lldb::SBCommandReturnObject &result) {
    for (std::string *text : {&console.result, &console.messages})
        if (!text->empty())
            text->pop_back(); // LLDB adds its own newline
    if (!console.result.empty())
        result.AppendMessage(console.result.c_str());
    if (has_failed)
        result.SetError(console.messages.c_str());
    else if (!console.messages.empty())
        result.AppendWarning(console.messages.c_str());
    result.SetStatus(has_failed ? lldb::eReturnStatusFailed : lldb::eReturnStatusSuccessFinishResult);
    console.result.clear();
    console.messages.clear();
    return !has_failed;
}

class Command : public lldb::SBCommandPluginInterface {
  public:
    explicit Command(std::string prefix) : prefix_(std::move(prefix)) {}

    bool DoExecute(lldb::SBDebugger debugger, char **words, lldb::SBCommandReturnObject &result) override {
        constexpr int exit_error = 2;
        std::string line = prefix_ + quoted(words);
        // This is also the stop hook, which must not fail, or LLDB's batch mode would end.
        if (line == R"( "sync")" || line == R"( "sync" "--editor")") {
            if (line != R"( "sync")")
                serveEditor(debugger);
            result.SetStatus(onStop(debugger) ? lldb::eReturnStatusSuccessContinuingNoResult
                                              : lldb::eReturnStatusSuccessFinishNoResult);
            return true;
        }
        Process *process = processOf(debugger.GetSelectedTarget());
        if (process) {
            process->sync();
            return deliver(*process, process->run(stateOf(debugger), line) == exit_error, result);
        }
        Console console;
        console.target = debugger.GetSelectedTarget();
        js_host host{};
        host.context = &console;
        host.write = Console::write;
        host.add_breakpoint = Console::addBreakpoint;
        js_debugger_state state = stateOf(debugger);
        return deliver(console, js_debugger_command(&host, nullptr, &state, line.c_str()) == exit_error,
                       result);
    }

  private:
    std::string prefix_;
};

bool initialize(lldb::SBDebugger &debugger) {
    static auto *served = new std::map<lldb::user_id_t, lldb::SBDebugger>;
    auto [entry, is_new] = served->emplace(debugger.GetID(), debugger);
    if (!is_new)
        return true;
    lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
    const char *no_repeat = nullptr;
    addFormatters(debugger);
    interpreter.AddCommand("jitscope", new Command(""), "Inspect managed and Itanium frames and code.",
                           "jitscope COMMAND; for more, use: jitscope help", no_repeat);
    interpreter.AddCommand("gcinfo", new Command("gcinfo"),
                           "Show the GC roots that are live in the selected frame.",
                           "gcinfo [METHOD]; for more, use: jitscope help gcinfo", no_repeat);
    interpreter.AddCommand("asmdiff", new Command("asmdiff"),
                           "Compare the code of two JIT snapshots or ReadyToRun images.",
                           "asmdiff A B [METHOD]; for more, use: jitscope help asmdiff", no_repeat);
    installHooks(entry->second);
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
