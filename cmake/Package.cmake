# What `cmake --install` and CPack add to the targets' own rules. Every path in the result is
# relative, so the tree can move.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpuscale)
install(EXPORT gpuscale FILE gpuscale-config.cmake NAMESPACE gpuscale::
        DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(gpuscale-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpuscale-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT gpuscale.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@include_from_pkgconfig@

Name: gpuscale
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lgpuscale
]])
install(FILES ${PROJECT_BINARY_DIR}/gpuscale.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC COMPONENT library)
install(DIRECTORY docs samples TYPE DOC COMPONENT library)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpuscale project")
set(CPACK_PACKAGE_DESCRIPTION "A C library, the gpuscale command, and an FFmpeg with its filters.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
