# Leaves the package in python/ibweave of the build folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)

set(package "${PROJECT_BINARY_DIR}/python/ibweave")
file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
file(GLOB python_files CONFIGURE_DEPENDS "ibweave/*.py" "ibweave/*.pyi" "ibweave/py.typed")

pybind11_add_module(ibweave_python NO_EXTRAS ${sources})
ibweave_unite(ibweave_python)
target_include_directories(ibweave_python PRIVATE ..)
target_link_libraries(ibweave_python PRIVATE ibweave_flags)
target_compile_definitions(ibweave_python PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_compile_options(ibweave_python PRIVATE $<$<CONFIG:Release>:-O1> ${IBWEAVE_LIGHTER_CHECKS})
set_target_properties(ibweave_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")

add_custom_command(
  OUTPUT copied
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${package}"
  COMMAND "${CMAKE_COMMAND}" -E copy ${python_files} "${package}"
  COMMAND "${CMAKE_COMMAND}" -E touch copied
  DEPENDS ${python_files}
  VERBATIM)
add_custom_target(python_package ALL DEPENDS copied)
# Python cannot load what needs a sanitizer's run-time library, so those builds have these files only for clang-tidy.
if(IBWEAVE_SANITIZE OR IBWEAVE_RACES)
  set_target_properties(ibweave_python PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(IBWEAVE_PYTHON_DIR "lib/python3/dist-packages" CACHE STRING "Where the Python package goes, below the prefix")
install(TARGETS ibweave_python LIBRARY DESTINATION "${IBWEAVE_PYTHON_DIR}/ibweave" COMPONENT python)
install(FILES ${python_files} DESTINATION "${IBWEAVE_PYTHON_DIR}/ibweave" COMPONENT python)
set(IBWEAVE_PYTHON_VERSION "${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}" PARENT_SCOPE)
set(IBWEAVE_PYTHON_EXECUTABLE "${Python_EXECUTABLE}" PARENT_SCOPE)
