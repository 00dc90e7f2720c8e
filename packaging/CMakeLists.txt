# What an installation has besides the programs, and the packages. Nothing installed names its own prefix.

add_executable(write-manual write_manual.c)
target_link_libraries(write-manual PRIVATE jitscope_core)
set_target_properties(write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(COMMANDS @COMMANDS@) # left for write-manual
configure_file(jitscope.1.in jitscope.1.in @ONLY)
set(manual ${PROJECT_BINARY_DIR}/share/man/man1/jitscope.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(OUTPUT ${manual} COMMAND write-manual jitscope.1.in ${manual}
                   DEPENDS write-manual ${CMAKE_CURRENT_BINARY_DIR}/jitscope.1.in VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION share/man/man1)

install(FILES completion/jitscope.bash DESTINATION share/bash-completion/completions RENAME jitscope)
install(FILES completion/jitscope.fish DESTINATION share/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr/local, and in the second under /usr.
foreach(folder site-functions vendor-completions)
  install(FILES completion/jitscope.zsh DESTINATION share/zsh/${folder} RENAME _jitscope)
endforeach()

install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/jitscope)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/jitscope REGEX "/examples/.*/(obj|out)$" EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(jitscope-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT jitscope NAMESPACE jitscope:: FILE jitscope-targets.cmake DESTINATION lib/cmake/jitscope)
install(FILES jitscope-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/jitscope-config-version.cmake
        DESTINATION lib/cmake/jitscope)
configure_file(jitscope.pc.in jitscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jitscope.pc DESTINATION lib/pkgconfig)

# Folder by folder, since installing the top one would overwrite the manifest of the user's own installation.
foreach(folder core gdb-plugin lldb-plugin packaging)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR}/${folder} ${folder} ALL /)
endforeach()
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME jitscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The jitscope project")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Makes the debuggers' own commands work through .NET, Mono and IA-64 frames,\nlive or in a core.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb | lldb")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb-multiarch)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst
                                       ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
