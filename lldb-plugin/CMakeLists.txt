set(destination ${PROJECT_BINARY_DIR}/${JITSCOPE_PLUGIN_DIR})

# Built with any version's headers and not linked to liblldb, the plugin loads into all of them.
file(GLOB llvm_includes /usr/lib/llvm-*/include)
find_path(LLDB_INCLUDE_DIR lldb/API/LLDB.h HINTS ${llvm_includes})
if(NOT LLDB_INCLUDE_DIR)
  message(WARNING "LLDB's headers were not found, so there will be no LLDB plugin. "
                  "Install liblldb-dev, or set LLDB_INCLUDE_DIR.")
  return()
endif()

add_library(jitscope-lldb MODULE control.cpp files.cpp formatters.cpp hooks.cpp plugin.cpp process.cpp)
target_include_directories(jitscope-lldb SYSTEM PRIVATE ${LLDB_INCLUDE_DIR})
target_link_libraries(jitscope-lldb PRIVATE jitscope_shared ${CMAKE_DL_LIBS})
set_target_properties(jitscope-lldb PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${destination} INSTALL_RPATH "$ORIGIN/..")
install(TARGETS jitscope-lldb LIBRARY DESTINATION ${JITSCOPE_PLUGIN_DIR})

file(GLOB scripts CONFIGURE_DEPENDS *.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${destination}/ COPYONLY)
endforeach()
install(FILES ${scripts} DESTINATION ${JITSCOPE_PLUGIN_DIR})
