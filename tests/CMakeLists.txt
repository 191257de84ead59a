# Every folder with *_test.cpp files becomes the program test_FOLDER. support/ holds what they share, and is included
# as "testing/...".
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
get_property(layers GLOBAL PROPERTY IBWEAVE_LAYERS)

set(include_dir "${PROJECT_BINARY_DIR}/layers/testing")
file(MAKE_DIRECTORY "${include_dir}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/support" "${include_dir}/testing" SYMBOLIC)

file(GLOB support_sources CONFIGURE_DEPENDS "support/*.cpp")
add_library(ibweave_testing STATIC ${support_sources})
target_include_directories(ibweave_testing PUBLIC "${include_dir}")
target_link_libraries(ibweave_testing PUBLIC ${layers} GTest::gmock rapidcheck nlohmann_json::nlohmann_json)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS IBWEAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                                   IBWEAVE_BUILD_DIR="${PROJECT_BINARY_DIR}")

file(GLOB test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/*_test.cpp")
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE topics)
list(REMOVE_DUPLICATES topics)
foreach(topic IN LISTS topics)
  file(GLOB sources CONFIGURE_DEPENDS "${topic}/*.cpp")
  add_executable(test_${topic} ${sources})
  target_link_libraries(test_${topic} PRIVATE ibweave_testing)
  target_compile_options(test_${topic} PRIVATE -O0) # optimising assertions takes longer than running them
  add_dependencies(test_${topic} ibweave)
  add_test(NAME ${topic} COMMAND test_${topic})
endforeach()
target_link_libraries(test_library PRIVATE ibweave::ibweave)

if(TARGET ibweave_opensm)
  add_library(unhealthy_link MODULE plugins/unhealthy_link.cpp)
  target_include_directories(unhealthy_link SYSTEM PRIVATE "${OPENSM_INCLUDE_DIR}" ../apps/opensm)
  target_link_libraries(unhealthy_link PRIVATE ibweave_fabric)
  set_target_properties(unhealthy_link PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_dependencies(test_live ibweave_opensm unhealthy_link)
endif()

# Here the example meets the project's warnings and linters; below it is built as a user would.
add_executable(route_and_check ../examples/route_and_check/main.cpp)
target_link_libraries(route_and_check PRIVATE ibweave::ibweave)

if(NOT IBWEAVE_SANITIZE AND NOT IBWEAVE_RACES)
  foreach(case IN ITEMS readme install package fetch without_opensm)
    add_test(NAME shipped_${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh" ${case}
                                          "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  endforeach()
endif()
