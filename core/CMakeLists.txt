include(${PROJECT_SOURCE_DIR}/cmake/Registry.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libdw libelf jansson popt libdeflate libzstd liblzma capstone)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

# Each file in command/commands is a command.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/command/commands command/commands/*.c)
list(TRANSFORM commands REPLACE "\\.c$" "")
jitscope_registry(commands.inc ${commands})

# Each folder in runtime with an exports.txt is a runtime. That file names the symbols that give it away.
file(GLOB export_lists CONFIGURE_DEPENDS runtime/*/exports.txt)
list(TRANSFORM export_lists REPLACE ".*/([^/]+)/exports.txt$" "\\1" OUTPUT_VARIABLE runtimes)
jitscope_registry(runtimes.inc ${runtimes})
foreach(runtime IN LISTS runtimes)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/${runtime}/exports.txt)
  file(STRINGS runtime/${runtime}/exports.txt names)
  list(APPEND export_names ${names})
  list(TRANSFORM names PREPEND "${runtime}, ")
  list(APPEND export_entries ${names})
endforeach()
jitscope_registry(runtime_exports.inc ${export_entries})
set(JITSCOPE_RUNTIME_EXPORTS ${export_names} PARENT_SCOPE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     support/*.c isa/*.c format/*.c target/*.c runtime/*.c unwind/*.c disasm/*.c diff/*.c symfile/*.c
     control/*.c command/*.c)
add_library(jitscope_core STATIC ${sources})
# For a copy of at most a page, GCC would inline an instruction that is slow to start.
set_source_files_properties(target/memory.c PROPERTIES COMPILE_OPTIONS -fno-builtin-memcpy)
target_include_directories(jitscope_core PUBLIC . include PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(jitscope_core PUBLIC JITSCOPE_VERSION="${PROJECT_VERSION}"
                                                JITSCOPE_PLUGIN_DIR="${JITSCOPE_PLUGIN_DIR}")
# libstdc++ is here for its demangler.
target_link_libraries(jitscope_core PUBLIC PkgConfig::LIBRARIES ${ZYDIS_LIBRARY} stdc++ m pthread)

add_library(jitscope_shared SHARED version.c)
target_link_libraries(jitscope_shared PRIVATE -Wl,--whole-archive jitscope_core -Wl,--no-whole-archive)
target_include_directories(jitscope_shared PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(jitscope_shared PROPERTIES OUTPUT_NAME jitscope EXPORT_NAME jitscope
                      SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(jitscope cli/main.c)
target_link_libraries(jitscope PRIVATE jitscope_core)

install(TARGETS jitscope RUNTIME DESTINATION bin)
install(TARGETS jitscope_shared EXPORT jitscope LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/jitscope DESTINATION include)

# A folder that builds a product of its own describes it in targets.cmake.
file(GLOB products CONFIGURE_DEPENDS */targets.cmake)
foreach(product IN LISTS products)
  include(${product})
endforeach()
