#include "thread_names.h"

#include "jitscope/values.h"

#include <utility>

namespace jitscope {

std::string ThreadNames::check(lldb::SBProcess &process) {
    bool is_harmless = true;
    for (uint32_t i = 0; is_harmless && i < process.GetNumThreads(); i++) {
        const char *name = process.GetThreadAtIndex(i).GetName();
        is_harmless = !name || js_value_is_printable(name);
    }
    if (is_harmless)
        show();
    if (is_harmless || !formats_.empty())
        return "";
    debugger_ = process.GetTarget().GetDebugger().GetInstanceName();
    hide();
    return "jitscope: thread names are hidden while one of them has control characters\n";
}

void ThreadNames::hide() {
    const std::string name = "${thread.name}";
    for (const char *setting : {"thread-format", "thread-stop-format"}) {
        lldb::SBStringList value = lldb::SBDebugger::GetInternalVariableValue(setting, debugger_.c_str());
        std::string format = formats_[setting] = value.GetSize() ? value.GetStringAtIndex(0) : "";
        for (size_t found; (found = format.find(name)) != std::string::npos;)
            format.replace(found, name.size(), "...");
        lldb::SBDebugger::SetInternalVariable(setting, format.c_str(), debugger_.c_str());
    }
}

void ThreadNames::show() {
    for (auto &[setting, format] : std::exchange(formats_, {}))
        lldb::SBDebugger::SetInternalVariable(setting, format.c_str(), debugger_.c_str());
}

} // namespace jitscope
