# libcoredistools.so. Its folder is not among the core's, so that libjitscope does not export these names.
find_package(Threads REQUIRED)
add_library(coredistools SHARED ${CMAKE_CURRENT_LIST_DIR}/coredistools.c)
target_link_libraries(coredistools PRIVATE jitscope_core Threads::Threads)
target_link_options(coredistools PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS coredistools EXPORT jitscope LIBRARY DESTINATION lib INCLUDES DESTINATION include)
