// One of LLDB's processes, as the core's host.
#ifndef JITSCOPE_LLDB_PROCESS_H
#define JITSCOPE_LLDB_PROCESS_H

#include "jitscope/debugger.h"

#include <lldb/API/LLDB.h>

#include <map>
#include <string>
#include <vector>

namespace jitscope {

// What the core has written, until a command's result or LLDB's error stream takes it.
struct Output {
    std::string result, messages;
    static void write(void *output, bool is_message, const char *text, size_t size);
};

class Process : public Output {
  public:
    explicit Process(const lldb::SBProcess &process);
    ~Process();
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;

    lldb::SBTarget target() const {
        return target_;
    }
    // False once the target has another process or none, or was deleted.
    bool isCurrent();
    // Does nothing unless the process has a runtime.
    void sync();
    // Whether it stopped only for signals that its runtime sent to itself.
    bool hasOnlyPrivateSignals();
    int run(const js_debugger_state &state, const std::string &line);

  private:
    void findRuntime();
    void open();
    void noticeStop();
    bool isOnThisMachine();
    bool load(uint64_t id, const char *path);
    bool loadInstead(uint64_t id, const char *path, uint64_t address, uint64_t bias);
    void unload(uint64_t id);
    size_t read(uint64_t address, void *buffer, size_t size);
    void listThreads(js_sink *sink, bool in_full);
    void listMappings(js_sink *sink);

    lldb::SBProcess process_;
    lldb::SBTarget target_;
    uint32_t unique_id_;
    uint32_t stop_id_ = UINT32_MAX;
    uint32_t inspected_modules_ = 0;
    bool has_runtime_ = false, is_open_ = false, is_local_ = false;
    unsigned machine_ = 0;
    std::vector<int> newly_passed_signals_;
    std::vector<uint64_t> breakpoints_; // ascending
    std::map<uint64_t, lldb::SBModule> modules_;
    std::map<uint64_t, std::pair<lldb::SBModule, uint64_t>> displaced_; // with the bias of each
    js_host host_{};
    js_inferior *inferior_ = nullptr;
};

} // namespace jitscope

#endif
