if(NOT OPENSM_INCLUDE_DIR)
  message(WARNING "OpenSM's headers (libopensm-dev) were not found, so the plugin is not built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
add_library(ibweave_opensm MODULE ${sources})
ibweave_unite(ibweave_opensm)
target_include_directories(ibweave_opensm SYSTEM PRIVATE "${OPENSM_INCLUDE_DIR}")
target_link_libraries(ibweave_opensm PRIVATE ibweave_live)
set_target_properties(ibweave_opensm PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# OpenSM itself supplies its symbols. The thread pool outlives the plugin, so the code must never be unloaded.
target_link_options(ibweave_opensm PRIVATE "LINKER:-z,nodelete"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
