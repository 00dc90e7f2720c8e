# Whatever is linked with the core calls these through wrappers that count their failures (support/shortage.h).
foreach(allocator malloc calloc reallocarray strdup strndup)
  target_link_options(jitscope_core INTERFACE LINKER:--wrap=${allocator})
endforeach()
