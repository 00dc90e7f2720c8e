set(destination ${PROJECT_BINARY_DIR}/${JITSCOPE_PLUGIN_DIR})

# Built with any version's headers and not linked to liblldb, the plugin loads into all of them.
file(GLOB llvm_includes /usr/lib/llvm-*/include)
find_path(LLDB_INCLUDE_DIR lldb/API/LLDB.h HINTS ${llvm_includes})
if(NOT LLDB_INCLUDE_DIR)
  message(WARNING "LLDB's headers were not found, so there will be no LLDB plugin. "
                  "Install liblldb-dev, or set LLDB_INCLUDE_DIR.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(jitscope-lldb MODULE ${sources})
target_include_directories(jitscope-lldb SYSTEM PRIVATE ${LLDB_INCLUDE_DIR})
target_link_libraries(jitscope-lldb PRIVATE jitscope_shared ${CMAKE_DL_LIBS})
# Hidden visibility does not cover the standard library's templates.
target_link_options(jitscope-lldb PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(jitscope-lldb PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${destination} INSTALL_RPATH "$ORIGIN/..")
install(TARGETS jitscope-lldb LIBRARY DESTINATION ${JITSCOPE_PLUGIN_DIR})
