find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")

add_executable(ibweave ${sources})
ibweave_unite(ibweave)
target_include_directories(ibweave PRIVATE ..)
target_link_libraries(ibweave PRIVATE ibweave_flags CLI11::CLI11)
set_target_properties(ibweave PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS IBWEAVE_VERSION="${PROJECT_VERSION}")

# Nothing here is hot, and these libraries' templates take long to optimise.
target_compile_options(ibweave PRIVATE $<$<CONFIG:Release>:-O1> ${IBWEAVE_LIGHTER_CHECKS})
