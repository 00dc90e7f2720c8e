// LLDB prints a thread's name as the program set it, which in a managed program can be any text.
#ifndef JITSCOPE_LLDB_THREAD_NAMES_H
#define JITSCOPE_LLDB_THREAD_NAMES_H

#include <lldb/API/LLDB.h>

#include <map>
#include <string>

namespace jitscope {

// No plugin can rename a thread, so while one name could act on a terminal, LLDB's formats show none.
class ThreadNames {
  public:
    // Gives a message if it has just hidden them.
    std::string check(lldb::SBProcess &process);
    void show();

  private:
    void hide();

    std::string debugger_;
    std::map<const char *, std::string> formats_; // the user's, by setting
};

} // namespace jitscope

#endif
