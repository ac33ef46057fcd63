# Installs the headers and the CMake package, and sets up CPack. Each program installs itself, where it is defined.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/bitflock)
configure_package_config_file(cmake/bitflockConfig.cmake.in bitflockConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(bitflockConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/bitflock TYPE INCLUDE)
install(TARGETS bitflock EXPORT bitflockTargets)
install(EXPORT bitflockTargets NAMESPACE bitflock:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/bitflockConfig.cmake ${PROJECT_BINARY_DIR}/bitflockConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC OPTIONAL)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VENDOR bitflock)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "${PROJECT_SOURCE_DIR}/build[^/]*/")
  include(CPack)
endif()
