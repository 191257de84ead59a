# Every folder with *_test.cpp files is a topic, which `all_tests TOPIC` runs. They make one program, since each further
# unit would parse GoogleTest again. support/ holds what they share, and is included as "testing/...".
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(nlohmann_json REQUIRED)
get_property(layers GLOBAL PROPERTY IBWEAVE_LAYERS)
add_compile_options(${IBWEAVE_LIGHTER_CHECKS})

set(include_dir "${PROJECT_BINARY_DIR}/layers/testing")
file(MAKE_DIRECTORY "${include_dir}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/support" "${include_dir}/testing" SYMBOLIC)

file(GLOB support_sources CONFIGURE_DEPENDS "support/*.cpp")
add_library(ibweave_testing STATIC ${support_sources})
ibweave_unite(ibweave_testing)
target_include_directories(ibweave_testing PUBLIC "${include_dir}")
target_link_libraries(ibweave_testing PUBLIC ${layers} GTest::gmock rapidcheck nlohmann_json::nlohmann_json)
set_property(SOURCE support/files.cpp PROPERTY COMPILE_DEFINITIONS IBWEAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                                   IBWEAVE_BUILD_DIR="${PROJECT_BINARY_DIR}")

# The public header cannot share a unit with the layers' own.
add_executable(library_tests library/library_test.cpp)
target_link_libraries(library_tests PRIVATE ibweave_testing ibweave::ibweave)
add_test(NAME library COMMAND library_tests)

file(GLOB test_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/*_test.cpp")
list(FILTER test_files EXCLUDE REGEX "^library/")
add_executable(all_tests ${test_files})
ibweave_unite(all_tests)
target_link_libraries(all_tests PRIVATE ibweave_testing)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE topics)
list(REMOVE_DUPLICATES topics)
foreach(topic IN LISTS topics)
  add_test(NAME ${topic} COMMAND all_tests ${topic})
endforeach()

foreach(program IN ITEMS all_tests library_tests)
  target_compile_options(${program} PRIVATE -O0) # optimising assertions takes longer than running them
  add_dependencies(${program} ibweave)
endforeach()

add_library(kill_switch MODULE plugins/kill_switch.cpp)
set_target_properties(kill_switch PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(all_tests kill_switch)

if(TARGET ibweave_opensm)
  foreach(plugin IN ITEMS unhealthy_link block_recorder)
    add_library(${plugin} MODULE plugins/${plugin}.cpp)
    target_include_directories(${plugin} SYSTEM PRIVATE "${OPENSM_INCLUDE_DIR}" ../apps/opensm)
    target_link_libraries(${plugin} PRIVATE ibweave_fabric)
    set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    add_dependencies(all_tests ibweave_opensm ${plugin})
  endforeach()
endif()

# Here the example meets the project's warnings and linters; below it is built as a user would.
add_executable(route_and_check ../examples/route_and_check/main.cpp)
target_link_libraries(route_and_check PRIVATE ibweave::ibweave)

if(NOT IBWEAVE_SANITIZE AND NOT IBWEAVE_RACES)
  set(cases readme guides install package fetch without_opensm)
  if(IBWEAVE_PYTHON)
    list(APPEND cases pip)
    add_test(NAME python COMMAND "${IBWEAVE_PYTHON_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/python")
    set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endif()
  foreach(case IN LISTS cases)
    add_test(NAME shipped_${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh" ${case}
                                          "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}" "${IBWEAVE_PYTHON_EXECUTABLE}")
    set_tests_properties(shipped_${case} PROPERTIES TIMEOUT 1800) # some build everything again
  endforeach()
endif()
