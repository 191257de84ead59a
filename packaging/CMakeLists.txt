# What `cmake --install` and CPack put where. The plugin and the Python package are components of their own.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_custom_command(
  OUTPUT ibweave.1
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make-man-page" "$<TARGET_FILE:ibweave>" ibweave.1
  DEPENDS ibweave make-man-page ibweave.1.in
  VERBATIM)
add_custom_target(man_page ALL DEPENDS ibweave.1)
write_basic_package_version_file(ibweaveConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/ibweave")
install(TARGETS ibweave)
install(TARGETS ibweave_library EXPORT ibweave FILE_SET HEADERS INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT ibweave NAMESPACE ibweave:: FILE ibweaveConfig.cmake DESTINATION "${cmake_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ibweaveConfigVersion.cmake" DESTINATION "${cmake_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ibweave.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES ibweave.bash RENAME ibweave DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES ../README.md ../LICENSE TYPE DOC)
install(FILES "${D3_LICENSE}" RENAME LICENSE.d3 TYPE DOC) # the command holds d3, for the report page
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ibweave authors")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME ibweave)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command and the library: they route, repair, check and test fabrics.")

if(TARGET ibweave_opensm)
  install(TARGETS ibweave_opensm LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT plugin)
  # OpenSM loads only a plugin that was built for its very version.
  file(READ "${OPENSM_INCLUDE_DIR}/opensm/osm_version.h" version_header)
  string(REGEX MATCH "OpenSM ([0-9.]*[0-9])" opensm_version "${version_header}")
  set(CPACK_DEBIAN_PLUGIN_PACKAGE_NAME ibweave-opensm)
  set(CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS "opensm (>= ${CMAKE_MATCH_1}), opensm (<< ${CMAKE_MATCH_1}.0)")
  set(CPACK_DEBIAN_PLUGIN_DESCRIPTION "The routing engine `ibweave` as a plugin for ${opensm_version}.")
endif()

if(IBWEAVE_PYTHON)
  install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/python3-ibweave" COMPONENT python)
  install(FILES "${D3_LICENSE}" RENAME LICENSE.d3 DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/python3-ibweave" COMPONENT python)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-ibweave)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS "python${IBWEAVE_PYTHON_VERSION}, python3-numpy")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SUGGESTS python3-networkx)
  set(CPACK_DEBIAN_PYTHON_DESCRIPTION "All that the command does, as the Python package ibweave.")
endif()

set(CPACK_OUTPUT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CPackConfig.cmake")
include(CPack)
