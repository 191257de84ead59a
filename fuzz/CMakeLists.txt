# A project of its own, for clang: scripts/fuzz builds it. It compiles only what the readers need.
cmake_minimum_required(VERSION 3.25)
project(ibweave_fuzz LANGUAGES CXX)

find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

set(src "${PROJECT_SOURCE_DIR}/../src")
file(GLOB_RECURSE layers CONFIGURE_DEPENDS "${src}/support/*.cpp" "${src}/fabric/*.cpp" "${src}/formats/*.cpp")
list(FILTER layers EXCLUDE REGEX "/formats/export/")
set(others
    linktest/flow linktest/plan_files live/settings pipeline/classic_files pipeline/group_file
    tables/next_hops tables/lanes)
list(TRANSFORM others REPLACE ".+" "${src}/\\0.cpp")

add_executable(fuzzer main.cpp ${layers} ${others})
set_target_properties(fuzzer PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
target_include_directories(fuzzer PRIVATE "${src}")
target_link_libraries(fuzzer PRIVATE fmt::fmt Iconv::Iconv LibArchive::LibArchive TBB::tbb ZLIB::ZLIB)
target_precompile_headers(fuzzer PRIVATE <algorithm> <filesystem> <functional> <map> <set> <stop_token> <fmt/core.h>)
target_compile_definitions(fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(fuzzer PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
