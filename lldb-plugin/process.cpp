#include "process.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <fstream>

namespace jitscope {
namespace {

std::string pathOf(const lldb::SBFileSpec &file) {
    std::array<char, PATH_MAX> path{};
    file.GetPath(path.data(), path.size());
    return path.data();
}

bool startsWith(const char *text, const char *prefix) {
    return text && std::strncmp(text, prefix, std::strlen(prefix)) == 0;
}

// LLDB before 18 does not say which core it opened, but it has the file mapped.
std::string corePath(lldb::SBProcess &process) {
    using Getter = lldb::SBFileSpec (*)(lldb::SBProcess *);
    if (auto getter = reinterpret_cast<Getter>(dlsym(RTLD_DEFAULT, "_ZN4lldb9SBProcess11GetCoreFileEv")))
        return pathOf(getter(&process));
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        std::string path = line.substr(std::min(line.find('/'), line.size()));
        Elf64_Ehdr header{};
        std::ifstream(path).read(reinterpret_cast<char *>(&header), sizeof header);
        if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_CORE)
            return path;
    }
    return "";
}

std::string sysrootOf(lldb::SBTarget &owner) {
    lldb::SBCommandReturnObject result;
    owner.GetDebugger().GetCommandInterpreter().HandleCommand("platform status", result);
    const char *label = "Sysroot: ";
    const char *found = result.GetOutput() ? std::strstr(result.GetOutput(), label) : nullptr;
    return found ? std::string(found + std::strlen(label), std::strcspn(found, "\n") - std::strlen(label))
                 : "";
}

// The slide was signed until LLDB 17, and newer versions keep that form. Loading section by section would
// flush every thread's frames each time.
void loadWithBias(lldb::SBTarget &owner, const lldb::SBModule &module, uint64_t bias) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    owner.SetModuleLoadAddress(module, static_cast<int64_t>(bias));
#pragma GCC diagnostic pop
}

// createdump and qemu do not say which bits of a return address hold its signature, and LLDB then keeps them.
void assumeAddressWidth(lldb::SBProcess &process) {
    const char *setting = "target.process.virtual-addressable-bits";
    lldb::SBDebugger debugger = process.GetTarget().GetDebugger();
    lldb::SBStringList chosen =
        lldb::SBDebugger::GetInternalVariableValue(setting, debugger.GetInstanceName());
    if (startsWith(chosen.GetStringAtIndex(0), "0") &&
        !process.GetThreadAtIndex(0).GetFrameAtIndex(0).FindRegister("code_mask").IsValid())
        lldb::SBDebugger::SetInternalVariable(setting, "48", debugger.GetInstanceName());
}

// Changing symbols makes LLDB select frame 0.
class KeptSelection {
  public:
    explicit KeptSelection(lldb::SBProcess &process)
        : thread_(process.GetSelectedThread()), level_(thread_.GetSelectedFrame().GetFrameID()) {}
    ~KeptSelection() {
        if (level_ != 0 && level_ != UINT32_MAX)
            thread_.SetSelectedFrame(level_);
    }
    KeptSelection(const KeptSelection &) = delete;
    KeptSelection &operator=(const KeptSelection &) = delete;

  private:
    lldb::SBThread thread_;
    uint32_t level_;
};

Process *hostOf(void *context) {
    return static_cast<Process *>(static_cast<Console *>(context));
}

} // namespace

void Console::write(void *console, bool is_message, const char *text, size_t size) {
    auto *self = static_cast<Console *>(console);
    (is_message ? self->messages : self->result).append(text, size);
}

bool Console::addBreakpoint(void *console, const char *name) {
    auto *self = static_cast<Console *>(console);
    lldb::SBCommandReturnObject done;
    std::string command = std::string("breakpoint set --name ") + name;
    self->target.GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), done);
    self->result += done.GetOutput() ? done.GetOutput() : "";
    return done.Succeeded();
}

Process::Process(const lldb::SBProcess &process) : process_(process), unique_id_(process_.GetUniqueID()) {
    target = process_.GetTarget();
    is_core_ = startsWith(process_.GetPluginName(), "elf-core");
    host_.context = static_cast<Console *>(this);
    host_.write = Console::write;
    host_.load = [](void *self, uint64_t id, const char *path, const char * /*overlapping*/) {
        return hostOf(self)->load(id, path);
    };
    host_.load_instead = [](void *self, uint64_t id, const char *path, uint64_t address, uint64_t bias) {
        return hostOf(self)->loadInstead(id, path, address, bias);
    };
    host_.unload = [](void *self, uint64_t id) { hostOf(self)->unload(id); };
    host_.symbol_file_name = "managed"; // printed before each frame's name
    host_.read = [](void *self, uint64_t address, void *buffer, size_t size) {
        return hostOf(self)->read(address, buffer, size);
    };
    host_.threads = [](void *self, js_sink *sink, bool in_full) { hostOf(self)->listThreads(sink, in_full); };
    host_.mappings = [](void *self, js_sink *sink) { hostOf(self)->listMappings(sink); };
    host_.read_register = [](void *self, int64_t tid, unsigned number, uint64_t *value) {
        Process *host = hostOf(self);
        return host->readRegister(host->process_.GetThreadByID(tid).GetFrameAtIndex(0), number, value);
    };
    host_.write_memory = [](void *self, uint64_t address, const void *bytes, size_t size) {
        lldb::SBError error;
        return hostOf(self)->process_.WriteMemory(address, bytes, size, error) == size;
    };
    host_.protect = [](void *self, uint64_t address, uint64_t size, int protection) {
        return hostOf(self)->protect(address, size, protection);
    };
    host_.set_trap = [](void *self, uint64_t address, bool is_set) {
        hostOf(self)->setTrap(address, is_set);
    };
    host_.add_breakpoint = Console::addBreakpoint;
}

Process::~Process() {
    js_inferior_destroy(inferior_);
    deleteIdleTraps();
    thread_names_.show();
    printMessages();
}

bool Process::isStopped(lldb::SBProcess &process) {
    lldb::StateType state = process.GetState();
    return lldb::SBDebugger::StateIsStoppedState(state) && state != lldb::eStateExited &&
           state != lldb::eStateDetached && process.GetNumThreads() > 0;
}

void Process::printMessages() {
    std::string text = std::exchange(messages, "");
    size_t written = 0;
    if (!text.empty() && target.IsValid())
        target.GetDebugger().GetErrorFile().Write(reinterpret_cast<const uint8_t *>(text.data()), text.size(),
                                                  &written);
}

bool Process::isCurrent() {
    lldb::StateType state = process_.GetState();
    return target.IsValid() && target.GetProcess().GetUniqueID() == unique_id_ &&
           state != lldb::eStateExited && state != lldb::eStateDetached;
}

void Process::findRuntime() {
    uint32_t count = target.GetNumModules();
    if (has_runtime_ || count == inspected_modules_)
        return;
    inspected_modules_ = count;
    for (uint32_t i = 0; i < count && !has_runtime_; i++)
        for (size_t k = 0; const char *name = js_runtime_export(k); k++) {
            lldb::SBSymbol symbol = target.GetModuleAtIndex(i).FindSymbol(name);
            if (!symbol.IsValid() || symbol.GetType() == lldb::eSymbolTypeUndefined)
                continue;
            has_runtime_ = true;
            // A thread that steps alone waits for ever once another has begun a collection.
            lldb::SBDebugger::SetInternalVariable("target.process.run-all-threads", "true",
                                                  target.GetDebugger().GetInstanceName());
            lldb::SBUnixSignals signals = process_.GetUnixSignals();
            for (const int *number = js_runtime_private_signals(name); *number; number++)
                if (signals.GetShouldStop(*number) && !signals.GetShouldSuppress(*number)) {
                    signals.SetShouldStop(*number, false);
                    signals.SetShouldNotify(*number, false);
                    newly_passed_signals_.push_back(*number);
                }
        }
}

// LLDB reaches every process through a server. One that is ours has the same stack in /proc.
bool Process::isOnThisMachine() {
    std::array<char, 256> told{}, seen{};
    uint64_t sp = process_.GetThreadAtIndex(0).GetFrameAtIndex(0).GetSP();
    std::ifstream memory("/proc/" + std::to_string(process_.GetProcessID()) + "/mem");
    lldb::SBError error;
    return process_.ReadMemory(sp, told.data(), told.size(), error) == told.size() &&
           memory.seekg(static_cast<std::streamoff>(sp)).read(seen.data(), seen.size()) && told == seen;
}

void Process::open() {
    is_open_ = true;
    const char *triple = target.GetTriple();
    machine_ = startsWith(triple, "x86_64")    ? EM_X86_64
               : startsWith(triple, "aarch64") ? EM_AARCH64
                                               : EM_NONE;
    is_local_ = !is_core_ && isOnThisMachine();
    if (machine_ == EM_AARCH64)
        assumeAddressWidth(process_);
    std::string core = is_core_ ? corePath(process_) : "", sysroot = sysrootOf(target);
    std::string executable = pathOf(target.GetExecutable());
    js_inferior_source source{};
    source.core = is_core_ ? core.c_str() : nullptr;
    source.pid = is_local_ ? static_cast<int>(process_.GetProcessID()) : 0;
    source.elf_machine = machine_;
    source.executable = executable.empty() ? nullptr : executable.c_str();
    source.sysroot = sysroot.empty() ? nullptr : sysroot.c_str();
    inferior_ = js_inferior_create(&host_, &source);
}

void Process::noticeStop() {
    if (!is_open_)
        open();
    uint32_t stop_id = process_.GetStopID(true);
    if (!inferior_ || stop_id == stop_id_)
        return;
    stop_id_ = stop_id;
    js_inferior_changed(inferior_);
    breakpoints_.clear();
    for (uint32_t i = 0; is_local_ && i < target.GetNumBreakpoints(); i++) {
        lldb::SBBreakpoint breakpoint = target.GetBreakpointAtIndex(i);
        for (uint32_t k = 0; k < breakpoint.GetNumLocations(); k++)
            breakpoints_.push_back(breakpoint.GetLocationAtIndex(k).GetLoadAddress());
    }
    std::sort(breakpoints_.begin(), breakpoints_.end());
}

void Process::sync() {
    adoptModules();
    findRuntime();
    if (!has_runtime_)
        return;
    noticeStop();
    messages += thread_names_.check(process_);
    if (inferior_)
        js_inferior_sync(inferior_);
}

int Process::run(const js_debugger_state &state, const std::string &line) {
    noticeStop();
    return js_debugger_command(&host_, inferior_, &state, line.c_str());
}

void Process::adoptModule(const char *path, uint64_t address, uint64_t bias) {
    if (!adopted_.emplace(address, path).second)
        return;
    lldb::SBModule guessed = target.ResolveLoadAddress(address).GetModule();
    if (pathOf(guessed.GetFileSpec()) == path)
        return;
    KeptSelection selection(process_);
    if (guessed.IsValid()) {
        target.ClearModuleLoadAddress(guessed);
        target.RemoveModule(guessed);
    }
    loadWithBias(target, target.AddModule(path, nullptr, nullptr), bias);
}

bool Process::load(uint64_t id, const char *path) {
    KeptSelection selection(process_);
    lldb::SBModule module = target.AddModule(path, nullptr, nullptr);
    if (!module.IsValid())
        return false;
    // LLDB keeps every module that was removed. To free them as a process ends would cost the next run its
    // libraries too.
    lldb::SBDebugger::MemoryPressureDetected();
    modules_[id] = module;
    loaded_files_++;
    loadWithBias(target, module, 0);
    return true;
}

// The original stays among the target's modules, with its breakpoints and as the program to run.
bool Process::loadInstead(uint64_t id, const char *path, uint64_t address, uint64_t bias) {
    KeptSelection selection(process_);
    lldb::SBModule original = target.ResolveLoadAddress(address).GetModule();
    lldb::SBModule module = original.IsValid() ? target.AddModule(path, nullptr, nullptr) : original;
    if (!module.IsValid())
        return false;
    modules_[id] = module;
    displaced_[id] = {original, bias};
    loadWithBias(target, module, bias);
    return true;
}

void Process::unload(uint64_t id) {
    KeptSelection selection(process_);
    auto module = modules_.extract(id);
    // Removing it alone would leave its frames behind.
    target.ClearModuleLoadAddress(module.mapped());
    target.RemoveModule(module.mapped());
    if (auto original = displaced_.extract(id))
        loadWithBias(target, original.mapped().first, original.mapped().second);
}

// A read through LLDB takes a hundred times as long, so it serves only the bytes under breakpoints.
size_t Process::read(uint64_t address, void *buffer, size_t size) {
    lldb::SBError error;
    if (!is_local_)
        return process_.ReadMemory(address, buffer, size, error);
    size = js_inferior_read_directly(inferior_, address, buffer, size);
    constexpr size_t trap_size = 4;
    for (auto trap = std::lower_bound(breakpoints_.begin(), breakpoints_.end(), address);
         trap != breakpoints_.end() && *trap - address < size; ++trap)
        process_.ReadMemory(*trap, static_cast<char *>(buffer) + (*trap - address),
                            std::min(trap_size, size - (*trap - address)), error);
    return size;
}

// Managed frames are large, and LLDB asks its server for 512 bytes at a time. It keeps a larger read whole.
void Process::fetchStacks(bool has_all_threads) {
    // Its history of packets never gives memory back, so one thread's stack, which may be wanted at every
    // stop, comes in small ones.
    constexpr uint64_t limit = 2 << 20, smallest_piece = 4096;
    std::vector<char> stack;
    for (uint32_t i = 0; has_runtime_ && is_local_ && i < (has_all_threads ? process_.GetNumThreads() : 1);
         i++) {
        lldb::SBThread thread = has_all_threads ? process_.GetThreadAtIndex(i) : selectedThread();
        uint64_t sp = thread.GetFrameAtIndex(0).GetSP();
        lldb::SBMemoryRegionInfo region;
        if (process_.GetMemoryRegionInfo(sp, region).Fail() || !region.IsReadable())
            continue;
        uint64_t size = std::min(region.GetRegionEnd() - sp, limit);
        stack.resize(has_all_threads ? size : std::max(size / 8, smallest_piece));
        lldb::SBError ignored;
        for (uint64_t done = 0; done < size; done += stack.size())
            process_.ReadMemory(sp + done, stack.data(), std::min(stack.size(), size - done), ignored);
    }
}

bool Process::readRegister(lldb::SBFrame frame, unsigned number, uint64_t *value) const {
    lldb::SBError error;
    *value = frame.FindRegister(js_register_name(machine_, number)).GetValueAsUnsigned(error);
    return error.Success();
}

void Process::listThreads(js_sink *sink, bool in_full) {
    for (uint32_t i = 0; i < process_.GetNumThreads(); i++) {
        lldb::SBThread thread = process_.GetThreadAtIndex(i);
        lldb::SBFrame frame = thread.GetFrameAtIndex(0);
        std::array<uint64_t, JS_HOST_REGISTER_LIMIT> values{};
        uint64_t known = 0;
        for (unsigned number = 0; js_register_name(machine_, number); number++)
            if (in_full || js_register_is_needed_to_walk(machine_, number))
                known |= static_cast<uint64_t>(readRegister(frame, number, &values.at(number))) << number;
        js_sink_thread(sink, static_cast<int64_t>(thread.GetThreadID()), known, values.data());
    }
}

// LLDB does not give file offsets, so they are taken to follow the addresses.
void Process::listMappings(js_sink *sink) {
    if (readRemoteMaps(sink))
        return;
    lldb::SBMemoryRegionInfoList regions = process_.GetMemoryRegions();
    std::map<std::string, uint64_t> bases;
    lldb::SBMemoryRegionInfo region;
    for (uint32_t i = 0; regions.GetMemoryRegionAtIndex(i, region); i++) {
        std::string path = region.GetName() ? region.GetName() : "";
        std::string permissions = {region.IsReadable() ? 'r' : '-', region.IsWritable() ? 'w' : '-',
                                   region.IsExecutable() ? 'x' : '-'};
        uint64_t start = region.GetRegionBase();
        js_sink_mapping(sink, start, region.GetRegionEnd(), start - bases.emplace(path, start).first->second,
                        permissions.c_str(), path.c_str());
    }
}

} // namespace jitscope
