cmake_minimum_required(VERSION 3.25)
project(ibweave VERSION 1.0.0 DESCRIPTION "InfiniBand routing toolkit" LANGUAGES CXX)

option(IBWEAVE_PROGRAMS "Build the command and the plugin besides the library, and install them" ${PROJECT_IS_TOP_LEVEL})
option(IBWEAVE_PYTHON "Build the Python package" OFF)
option(IBWEAVE_TESTS "Build the tests and the benchmarks' helpers" OFF)
option(IBWEAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IBWEAVE_RACES "Build with ThreadSanitizer" OFF)
option(IBWEAVE_UNITY "Compile several files as one unit, which is faster from scratch and slower after an edit" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

include(cmake/CompilerOptions.cmake)
include(cmake/Layer.cmake)

add_subdirectory(src EXCLUDE_FROM_ALL) # each layer is built when something needs it
add_subdirectory(apps/flags EXCLUDE_FROM_ALL)
add_subdirectory(apps/library)

if(IBWEAVE_PYTHON)
  add_subdirectory(apps/python)
endif()

if(IBWEAVE_PROGRAMS)
  find_path(OPENSM_INCLUDE_DIR opensm/osm_opensm.h PATH_SUFFIXES infiniband)
  add_subdirectory(apps/cli)
  add_subdirectory(apps/opensm)
  add_subdirectory(packaging)
endif()

if(IBWEAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
