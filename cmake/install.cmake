include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ferrule)

install(TARGETS ferrule_headers ferrule_core ferrule_core_shared ferrule_ferrule
  ferrule_ferrule_shared EXPORT ferrule)
install(DIRECTORY include/ TYPE INCLUDE PATTERN tooling EXCLUDE)
set(installs_dlpack 0)
if(dlpack_SOURCE_DIR)
  set(installs_dlpack 1)
  install(DIRECTORY ${dlpack_SOURCE_DIR}/include/ TYPE INCLUDE)
endif()
if(TARGET ferrule_cli)
  install(TARGETS ferrule_cli)
endif()

install(EXPORT ferrule NAMESPACE ferrule:: FILE targets.cmake DESTINATION ${package_dir})
configure_file(cmake/ferrule-config.cmake.in ferrule-config.cmake @ONLY)
write_basic_package_version_file(ferrule-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ferrule-config.cmake
  ${PROJECT_BINARY_DIR}/ferrule-config-version.cmake cmake/add_model.cmake cmake/isolate_model.cmake
  DESTINATION ${package_dir})

# Relative to the file itself, so that the installed tree can be moved.
file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
  ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ferrule.pc.in ferrule.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ferrule.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
