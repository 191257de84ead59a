add_library(ibweave_library SHARED library.cpp results.cpp)
target_include_directories(ibweave_library PRIVATE ..)
add_library(ibweave::ibweave ALIAS ibweave_library)
target_sources(ibweave_library PUBLIC FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include"
                                      FILES "${PROJECT_SOURCE_DIR}/include/ibweave/ibweave.h")
target_compile_features(ibweave_library INTERFACE cxx_std_17)
target_compile_definitions(ibweave_library PRIVATE IBWEAVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ibweave_library PRIVATE ibweave_api)
# Only the public header's names get out. The thread pool outlives a dlclose(), so the code must never be unloaded.
target_link_options(ibweave_library PRIVATE "LINKER:-z,nodelete"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(ibweave_library PROPERTIES OUTPUT_NAME ibweave EXPORT_NAME ibweave SOVERSION 1
                                                 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
