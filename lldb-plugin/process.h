// One of LLDB's processes, as the core's host.
#ifndef JITSCOPE_LLDB_PROCESS_H
#define JITSCOPE_LLDB_PROCESS_H

#include "jitscope/debugger.h"
#include "thread_names.h"

#include <lldb/API/LLDB.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace jitscope {

// What a command needs even without a process. Text waits here for a command's result or LLDB's error stream.
struct Console {
    std::string result, messages;
    lldb::SBTarget target;
    static void write(void *console, bool is_message, const char *text, size_t size);
    static bool addBreakpoint(void *console, const char *name);
};

struct UserBreakpoint {
    lldb::SBBreakpoint breakpoint;
    std::string location; // FILE:LINE or a name, else empty
};

std::string locationOf(lldb::SBBreakpoint &breakpoint);
std::vector<UserBreakpoint> userBreakpoints(const lldb::SBTarget &target);
// Keeps a breakpoint of ours out of the user's list, and out of `breakpoint delete`.
void hide(lldb::SBTarget &target, lldb::SBBreakpoint &breakpoint);

class Process : public Console {
  public:
    explicit Process(const lldb::SBProcess &process);
    ~Process();
    Process(const Process &) = delete;
    Process &operator=(const Process &) = delete;

    // False once the target has another process or none, or was deleted.
    bool isCurrent();
    // Does nothing unless the process has a runtime.
    void sync();
    // Whether it stopped only for its runtime's own business, or ours.
    bool isHiddenStop();
    void noteSignalsAtBreakpoints();
    static bool isStopped(lldb::SBProcess &process);
    bool isStopped() {
        return isStopped(process_);
    }
    lldb::SBThread selectedThread() const {
        return process_.GetSelectedThread();
    }
    js_inferior *inferior() const {
        return inferior_;
    }
    void printMessages();
    void fetchStacks(bool has_all_threads);
    int run(const js_debugger_state &state, const std::string &line);

    // Then every stop prepares for a step into the line, which may never come.
    static inline bool serves_editor = false;

    // `coming` is the location of a breakpoint that is about to be set.
    void updateBreakpoints(const lldb::SBThread &thread, const std::string &coming = "",
                           bool defers_traps = false);
    void willStep(const lldb::SBThread &thread, js_step_kind kind, bool is_guess = false);
    void endStep();
    bool resumesStep();
    void willDetach();
    // For a breakpoint that is set while the process runs: stops it briefly, without the user seeing that.
    void pause(const std::string &coming);

  private:
    bool borrow(const lldb::SBThread &thread);
    int64_t tid() const;
    void checkLocations();
    static bool onTrap(void *baton, lldb::SBProcess &process, lldb::SBThread &thread,
                       lldb::SBBreakpointLocation &place);
    void overrideSetting(const char *name, const char *value);
    void checkGuess();
    void setTrap(uint64_t address, bool is_set);
    void deleteIdleTraps();
    bool protect(uint64_t address, uint64_t size, int protection);

    using Place = std::pair<uint64_t, uint64_t>; // pc and sp
    static Place placeOf(lldb::SBThread &thread);
    bool isEcho(lldb::SBThread &thread);
    bool isRuntimeSignal(lldb::SBThread &thread, int signal);
    bool endsPause(lldb::SBThread &thread, int signal);

    void adoptModules();
    void adoptModule(const char *path, uint64_t address, uint64_t bias);
    bool readRemoteMaps(js_sink *sink);

    void findRuntime();
    void open();
    void noticeStop();
    bool isOnThisMachine();
    bool load(uint64_t id, const char *path);
    bool loadInstead(uint64_t id, const char *path, uint64_t address, uint64_t bias);
    void unload(uint64_t id);
    size_t read(uint64_t address, void *buffer, size_t size);
    bool readRegister(lldb::SBFrame frame, unsigned number, uint64_t *value) const;
    void listThreads(js_sink *sink, bool in_full);
    void listMappings(js_sink *sink);

    lldb::SBProcess process_;
    lldb::SBThread thread_; // the one that the core may use
    lldb::SBThread stepping_;
    lldb::SBThread arrived_;  // one whose step has ended at a trap
    uint64_t stepped_sp_ = 0; // while a step over a line is under way
    uint32_t unique_id_;
    uint32_t stop_id_ = UINT32_MAX;
    uint32_t inspected_modules_ = 0;
    bool has_runtime_ = false, is_open_ = false, is_local_ = false, is_core_ = false,
         has_breakpoints_ = false;
    bool may_have_moved_modules_ = true;
    std::set<std::pair<uint64_t, std::string>> adopted_; // by address and path
    size_t loaded_files_ = 0;
    unsigned machine_ = 0;
    std::vector<int> newly_passed_signals_;
    std::vector<uint64_t> breakpoints_; // ascending
    std::map<uint64_t, lldb::SBModule> modules_;
    std::map<uint64_t, std::pair<lldb::SBModule, uint64_t>> displaced_; // with the bias of each
    std::map<uint64_t, lldb::SBBreakpoint> traps_, idle_traps_;
    std::map<lldb::tid_t, Place> echoes_; // the hits that LLDB is about to repeat
    std::set<uint64_t> deferred_traps_;
    std::map<const char *, std::string> overridden_; // the user's settings, while a step needs others
    bool is_deferring_traps_ = false, is_step_guessed_ = false, is_leaving_callee_ = false;
    std::optional<std::string> pausing_for_;
    ThreadNames thread_names_;
    js_host host_{};
    js_inferior *inferior_ = nullptr;
};

} // namespace jitscope

#endif
