find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_compile_definitions(JITSCOPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Code that several tests share.
file(GLOB shared_sources CONFIGURE_DEPENDS support/*.c)
# The tools that single-step a program do so only on x86-64.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(FILTER shared_sources EXCLUDE REGEX "/tracee\\.c$")
  set(tool_options EXCLUDE_FROM_ALL)
endif()
if(shared_sources)
  add_library(test_support STATIC ${shared_sources})
  target_include_directories(test_support PUBLIC support)
  target_link_libraries(test_support PUBLIC jitscope_core)
  link_libraries(test_support)
endif()

# Each file in unit is a cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE jitscope_core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Each file in tools is a program that the Python tests and the benchmarks run.
file(GLOB tools CONFIGURE_DEPENDS tools/*.c)
foreach(source IN LISTS tools)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${tool_options} ${source})
  target_link_libraries(${name} PRIVATE jitscope_core ${CMAKE_DL_LIBS})
endforeach()

add_subdirectory(fuzz)
