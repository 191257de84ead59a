# ibweave_layer(NAME [USES layer...] [LIBRARIES library...])
#
# Builds the current folder as the library ibweave_NAME. Its include path holds nothing but a link to that folder, so
# `#include "NAME/x.h"` compiles only in the layers that use it.
function(ibweave_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  set(include_dir "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${include_dir}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_dir}/${name}" SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")
  add_library(ibweave_${name} STATIC ${sources})
  target_include_directories(ibweave_${name} PUBLIC "${include_dir}")
  list(TRANSFORM layer_USES PREPEND ibweave_)
  target_link_libraries(ibweave_${name} PUBLIC ${layer_USES} fmt::fmt PRIVATE ${layer_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY IBWEAVE_LAYERS ibweave_${name})
endfunction()
