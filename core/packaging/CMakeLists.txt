# What is installed besides the programs and plugins. No installed file names the prefix, and the
# directories are fixed, because bfw finds its parts from its own path.
set(root ${PROJECT_SOURCE_DIR})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(bfw-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
configure_file(bfw.pc.in bfw.pc @ONLY)
install(FILES ${root}/include/bfw/plugin.h DESTINATION include/bfw)
install(FILES bfw-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bfw-config-version.cmake
        DESTINATION share/cmake/bfw)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bfw.pc DESTINATION share/pkgconfig)

file(GLOB configurations CONFIGURE_DEPENDS ${root}/examples/*.cfg)
install(FILES ${configurations} DESTINATION share/bfw/examples)
install(DIRECTORY ${root}/examples/plugin DESTINATION share/bfw/examples PATTERN build EXCLUDE)

install(FILES ${root}/docs/man/bfw.1 DESTINATION share/man/man1)
install(FILES ${root}/docs/man/bfw.cfg.5 DESTINATION share/man/man5)
install(DIRECTORY ${root}/docs DESTINATION share/doc/bfw PATTERN man EXCLUDE)
install(FILES ${root}/README.md DESTINATION share/doc/bfw)
install(FILES ${root}/LICENSE DESTINATION share/doc/bfw RENAME copyright)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME bfw)
install(FILES completion.zsh DESTINATION share/zsh/site-functions RENAME _bfw)
# Debian's zsh does not search site-functions under /usr.
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _bfw)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The bfw project")
set(CPACK_PACKAGE_DESCRIPTION
    "bfw runs inference engines in shuffled, paired rounds, stores every run as
it ends, and says which variant is faster, with a confidence interval.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git")
include(CPack)
