# Compiles a target's files sixteen at a time, so that system headers are parsed, instrumented and linted once a unit
# instead of once a file. So within a target, even local names must differ.
function(ibweave_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${IBWEAVE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  set(count 0)
  foreach(source IN LISTS sources)
    math(EXPR unit "${count} / 16")
    math(EXPR count "${count} + 1")
    # Clang's analyzer looks into included .cpp files only if the unit's name has this word.
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP UnifiedSource${unit})
  endforeach()
endfunction()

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
  ibweave_unite(ibweave_${name})
  set_property(GLOBAL APPEND PROPERTY IBWEAVE_LAYERS ibweave_${name})
endfunction()
