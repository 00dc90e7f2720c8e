set(destination ${PROJECT_BINARY_DIR}/${JITSCOPE_PLUGIN_DIR})

find_path(GDB_READER_INCLUDE_DIR gdb/jit-reader.h REQUIRED)

# add_reader(TARGET SOURCE LIBRARY)
function(add_reader target source library)
  add_library(${target} MODULE ${source})
  target_include_directories(${target} SYSTEM PRIVATE ${GDB_READER_INCLUDE_DIR})
  target_compile_options(${target} PRIVATE -fexceptions)
  target_link_libraries(${target} PRIVATE ${library})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${destination} INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${target} LIBRARY DESTINATION ${JITSCOPE_PLUGIN_DIR})
endfunction()

add_reader(jitscope-gdb reader.c jitscope_shared)
add_reader(jitscope-gdb-ia64 ia64/reader.c jitscope_core)
set_target_properties(jitscope-gdb-ia64 PROPERTIES PREFIX "")

# GDB wants a command's help as it adds the command, which is before the core is loaded.
set(commands ${destination}/jitscope/commands.txt)
add_executable(list-gdb-commands list_commands.c)
target_link_libraries(list-gdb-commands PRIVATE jitscope_core)
set_target_properties(list-gdb-commands PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${commands} COMMAND list-gdb-commands ${commands} DEPENDS list-gdb-commands VERBATIM)
install(FILES ${commands} DESTINATION ${JITSCOPE_PLUGIN_DIR}/jitscope)

# An object file without sections; see `anchor` in symbol_files.py.
set(anchor ${destination}/jitscope-anchor.o)
add_custom_command(OUTPUT ${anchor}
                   COMMAND ${CMAKE_C_COMPILER} -c -x assembler /dev/null -o ${anchor}
                   COMMAND ${CMAKE_OBJCOPY} --remove-section=* ${anchor} VERBATIM)
install(FILES ${anchor} DESTINATION ${JITSCOPE_PLUGIN_DIR})

add_custom_target(jitscope-gdb-data DEPENDS ${anchor} ${commands})
add_dependencies(jitscope-gdb jitscope-gdb-data)

list(JOIN JITSCOPE_RUNTIME_EXPORTS " " RUNTIME_EXPORTS)
configure_file(jitscope-gdb.py ${destination}/jitscope-gdb.py @ONLY)
install(FILES ${destination}/jitscope-gdb.py DESTINATION ${JITSCOPE_PLUGIN_DIR})

file(MAKE_DIRECTORY ${destination}/jitscope)
file(GLOB modules CONFIGURE_DEPENDS jitscope/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${destination}/jitscope/ COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION ${JITSCOPE_PLUGIN_DIR}/jitscope)
