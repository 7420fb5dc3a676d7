# What an installation has besides programs and hooks, and the .deb: `cpack` in the build folder.
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md DESTINATION share/doc/afid)
install(FILES ../LICENSE DESTINATION share/doc/afid RENAME copyright)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/afid)
afid_data(afid-server.1 share/man/man1/afid-server.1)
afid_data(apparmor/afid share/afid/apparmor/afid)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The afid project <afid@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turns failing runs into tests, and finds their fixes")
set(CPACK_PACKAGE_DESCRIPTION [[
In front of a compiler or a program, afid records builds and failing runs.
It replays each failure in a sandbox after each build, until it can name
the edit that fixed it. afid-server collects such faults for research.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/compress-manual.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, git")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, gdb, less")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "apparmor, bash-completion")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst
                                       ${CMAKE_CURRENT_SOURCE_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
