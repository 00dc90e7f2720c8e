set(destination ${PROJECT_BINARY_DIR}/${JITSCOPE_PLUGIN_DIR})

find_path(GDB_READER_INCLUDE_DIR gdb/jit-reader.h REQUIRED)
add_library(jitscope-gdb MODULE reader.c)
target_include_directories(jitscope-gdb SYSTEM PRIVATE ${GDB_READER_INCLUDE_DIR})
target_compile_options(jitscope-gdb PRIVATE -fexceptions)
target_link_libraries(jitscope-gdb PRIVATE jitscope_shared)
set_target_properties(jitscope-gdb PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${destination} INSTALL_RPATH "$ORIGIN/..")
install(TARGETS jitscope-gdb LIBRARY DESTINATION ${JITSCOPE_PLUGIN_DIR})

# An object file without sections; see `anchor` in symbol_files.py.
set(anchor ${destination}/jitscope-anchor.o)
add_custom_command(OUTPUT ${anchor}
                   COMMAND ${CMAKE_C_COMPILER} -c -x assembler /dev/null -o ${anchor}
                   COMMAND ${CMAKE_OBJCOPY} --remove-section=* ${anchor} VERBATIM)
add_custom_target(jitscope-gdb-anchor DEPENDS ${anchor})
add_dependencies(jitscope-gdb jitscope-gdb-anchor)
install(FILES ${anchor} DESTINATION ${JITSCOPE_PLUGIN_DIR})

list(JOIN JITSCOPE_RUNTIME_EXPORTS " " RUNTIME_EXPORTS)
configure_file(jitscope-gdb.py ${destination}/jitscope-gdb.py @ONLY)
install(FILES ${destination}/jitscope-gdb.py DESTINATION ${JITSCOPE_PLUGIN_DIR})

file(MAKE_DIRECTORY ${destination}/jitscope)
file(GLOB modules CONFIGURE_DEPENDS jitscope/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${destination}/jitscope/ COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION ${JITSCOPE_PLUGIN_DIR}/jitscope)
