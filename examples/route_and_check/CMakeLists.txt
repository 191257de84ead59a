# Uses the installed ibweave, or with -DIBWEAVE_GIT_URL=URL fetches and builds it.
cmake_minimum_required(VERSION 3.25)
project(route_and_check LANGUAGES CXX)

if(IBWEAVE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ibweave GIT_REPOSITORY "${IBWEAVE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(ibweave)
else()
  find_package(ibweave REQUIRED)
endif()

add_executable(route_and_check main.cpp)
target_link_libraries(route_and_check PRIVATE ibweave::ibweave)
