include("${CMAKE_CURRENT_LIST_DIR}/jitscope-targets.cmake")
