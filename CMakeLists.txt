cmake_minimum_required(VERSION 3.18)
project(jitscope VERSION 0.2.1 LANGUAGES C CXX
        DESCRIPTION "Managed and Itanium frames in GDB and LLDB")

option(JITSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(JITSCOPE_SANITIZE "Build with ASan and UBSan" OFF)
option(JITSCOPE_TESTS "Build the tests' own programs (needs cmocka)" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so the program finds its plugins the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(JITSCOPE_PLUGIN_DIR lib/jitscope)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -ffunction-sections -fdata-sections)
add_link_options(LINKER:--as-needed LINKER:--gc-sections)
if(JITSCOPE_WERROR)
  add_compile_options(-Werror)
endif()
if(JITSCOPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(core)
add_subdirectory(gdb-plugin)
add_subdirectory(lldb-plugin)
add_subdirectory(packaging)

if(JITSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
