cmake_minimum_required(VERSION 3.18)
project(live_slots LANGUAGES C)

find_package(jitscope 0.2 REQUIRED)
add_executable(live_slots live_slots.c)
target_link_libraries(live_slots PRIVATE jitscope::jitscope)
