cmake_minimum_required(VERSION 3.25)
project(ibweave VERSION 0.1.0 DESCRIPTION "InfiniBand routing toolkit" LANGUAGES CXX)

option(IBWEAVE_TESTS "Build the tests and the benchmarks' helpers" ${PROJECT_IS_TOP_LEVEL})
option(IBWEAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IBWEAVE_UNITY "Compile several files as one unit" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

include(cmake/CompilerOptions.cmake)
include(cmake/Layer.cmake)

add_subdirectory(src)
add_subdirectory(apps/cli)
add_subdirectory(apps/opensm)

if(IBWEAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(IBWEAVE_UNITY)
  include(cmake/Unity.cmake)
endif()
