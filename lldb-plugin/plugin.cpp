// jitscope's commands in LLDB.
#include "formatters.h"
#include "hooks.h"
#include "jitscope/help.h"
#include "listener.h"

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
    // A frame into which its callee was inlined has the call's pc, where no thread ever was.
    uint32_t innermost = frame.GetFrameID();
    while (innermost > 0 && thread.GetFrameAtIndex(innermost - 1).IsInlined())
        innermost--;
    state.pc = thread.GetFrameAtIndex(innermost).GetPC();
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
    explicit Command(std::string name) : name_(std::move(name)) {}

    bool DoExecute(lldb::SBDebugger debugger, char **words, lldb::SBCommandReturnObject &result) override {
        constexpr int exit_error = 2;
        if (serveListener(debugger))
            return true;
        auto turn = takeTurn();
        std::string line = name_ + quoted(words);
        // This is also the stop hook, which must not fail, or LLDB's batch mode would end.
        if (line == "sync" || line == R"(sync "--editor")") {
            if (line != "sync")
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
    std::string name_;
};

struct Commands {
    lldb::SBCommandInterpreter interpreter;
    lldb::SBCommand prefix;
};

bool isTaken(lldb::SBCommandInterpreter &interpreter, const char *name) {
    lldb::SBCommandReturnObject resolved;
    interpreter.ResolveCommand(name, resolved);
    return resolved.Succeeded();
}

// LLDB puts "Syntax: " before the first.
std::string aligned(const char *forms) {
    std::string text;
    for (; *forms; forms++)
        text += *forms == '\n' ? "\n        " : std::string(1, *forms);
    return text;
}

// LLDB breaks each line at its own width. Options are indented, so they stay apart.
std::string unwrapped(std::string text) {
    for (size_t i = 1; i + 1 < text.size(); i++)
        if (text[i] == '\n' && text[i - 1] != '\n' && text[i + 1] != '\n' && text[i + 1] != ' ')
            text[i] = ' ';
    return text;
}

void addCommand(void *context, const js_help *help) {
    auto &[interpreter, prefix] = *static_cast<Commands *>(context);
    std::string forms = aligned(help->forms), details = "\n" + unwrapped(help->details);
    auto add_to = [&](auto &parent) {
        const char *no_repeat = nullptr;
        parent.AddCommand(help->name, new Command(help->name), help->summary, forms.c_str(), no_repeat)
            .SetHelpLong(details.c_str());
    };
    add_to(prefix);
    // SOS has a gcinfo too, and its `sos gcinfo` would run ours.
    if (help->is_top_level && !isTaken(interpreter, help->name))
        add_to(interpreter);
}

bool initialize(lldb::SBDebugger &debugger) {
    static auto *served = new std::map<lldb::user_id_t, lldb::SBDebugger>;
    auto [entry, is_new] = served->emplace(debugger.GetID(), debugger);
    if (!is_new)
        return true;
    lldb::SBCommandInterpreter interpreter = debugger.GetCommandInterpreter();
    Commands commands{interpreter, interpreter.AddMultiwordCommand(
                                       "jitscope", "Inspect managed and Itanium frames and code.")};
    if (!js_debugger_visit_help(addCommand, &commands, nullptr))
        return false;
    addFormatters(debugger);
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
