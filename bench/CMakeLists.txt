add_executable(table_floor table_floor.cpp)
target_link_libraries(table_floor PRIVATE ibweave_support)

# The OpenSM plugin with which harness.py times an engine.
if(NOT OPENSM_INCLUDE_DIR)
  return()
endif()

add_library(engine_timer MODULE engine_timer.cpp)
target_include_directories(engine_timer SYSTEM PRIVATE "${OPENSM_INCLUDE_DIR}")
# OpenSM itself supplies the symbols, and has no sanitizer's run-time library.
target_compile_options(engine_timer PRIVATE -fno-sanitize=all)
target_link_options(engine_timer PRIVATE -fno-sanitize=all)
