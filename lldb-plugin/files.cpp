// The files of a process in a container or on another machine.
#include "process.h"

#include <sstream>

namespace jitscope {
namespace {

// The reply to a packet of the remote protocol's file service: "F", a number, then perhaps ";" and data.
long sendFileRequest(lldb::SBTarget &target, const std::string &request, std::string *data = nullptr) {
    constexpr int hexadecimal = 16, escape_bit = 0x20;
    lldb::SBCommandReturnObject result;
    std::string command = "process plugin packet send vFile:" + request, label = "\nresponse: F";
    target.GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), result);
    std::string reply = result.GetOutput() ? result.GetOutput() : "";
    size_t start = reply.find(label), separator = reply.find(';', start);
    if (start == std::string::npos)
        return -1;
    long number = std::strtol(&reply[start + label.size()], nullptr, hexadecimal);
    long left = data && separator != std::string::npos ? number : 0;
    for (size_t i = separator + 1; left > 0 && i + 1 < reply.size(); i++, left--)
        *data += reply[i] == '}' ? static_cast<char>(reply[++i] ^ escape_bit) : reply[i];
    return left > 0 ? -1 : number;
}

std::string hex(uint64_t number) {
    std::ostringstream text;
    text << std::hex << number;
    return text.str();
}

} // namespace

// Asking for the regions costs a round trip each, and gives no file offsets.
bool Process::readRemoteMaps(js_sink *sink) {
    constexpr size_t piece = 1 << 16, limit = 1 << 26;
    std::string request = "open:", maps;
    for (char letter : "/proc/" + std::to_string(process_.GetProcessID()) + "/maps")
        request += hex(letter);
    long descriptor = sendFileRequest(target, request + ",0,0"), size = 0;
    if (descriptor < 0)
        return false;
    do
        size = sendFileRequest(target, "pread:" + hex(descriptor) + "," + hex(piece) + "," + hex(maps.size()),
                               &maps);
    while (size > 0 && maps.size() < limit);
    sendFileRequest(target, "close:" + hex(descriptor));
    if (size != 0 || maps.empty())
        return false;
    std::istringstream lines(maps);
    for (std::string line; std::getline(lines, line);)
        js_sink_maps_line(sink, line.data());
    return true;
}

// LLDB looks for a container's files on this machine, and finds none or those of another build.
void Process::adoptModules() {
    const char *triple = target.GetTriple();
    std::string platform = triple ? triple : "";
    bool is_known_cpu = platform.rfind("x86_64", 0) == 0 || platform.rfind("aarch64", 0) == 0;
    if (!may_have_moved_modules_ || !is_known_cpu || platform.find("linux") == std::string::npos)
        return;
    noticeStop();
    auto adopt = [](void *self, const char *path, uint64_t address, uint64_t bias) {
        static_cast<Process *>(self)->adoptModule(path, address, bias);
    };
    may_have_moved_modules_ = inferior_ && js_inferior_list_moved_modules(inferior_, adopt, this);
    has_runtime_ |= may_have_moved_modules_;
}

} // namespace jitscope
