# GDB's JIT reader for IA-64 cores. Its header comes with GDB.
find_path(GDB_JIT_READER_INCLUDE gdb/jit-reader.h REQUIRED)
add_library(jitscope_gdb_ia64 MODULE ${PROJECT_SOURCE_DIR}/gdb-plugin/ia64/reader.c)
target_include_directories(jitscope_gdb_ia64 PRIVATE ${GDB_JIT_READER_INCLUDE})
target_link_libraries(jitscope_gdb_ia64 PRIVATE jitscope_core)
set_target_properties(jitscope_gdb_ia64 PROPERTIES PREFIX "" OUTPUT_NAME jitscope-gdb-ia64
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${JITSCOPE_PLUGIN_DIR})
install(TARGETS jitscope_gdb_ia64 LIBRARY DESTINATION ${JITSCOPE_PLUGIN_DIR})
