cmake_minimum_required(VERSION 3.20)
project(riffle VERSION 0.1.0 LANGUAGES CXX)

option(RIFFLE_TESTS "Build the tests" OFF)
option(RIFFLE_FUZZ "Build the fuzz targets; needs Clang" OFF)
option(RIFFLE_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${RIFFLE_WERROR}>:-Werror>)
# A compiler cache does not keep what is built with a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(nauty REQUIRED IMPORTED_TARGET nauty)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
# The shared Boost.Graph loads ICU, which takes longer than a small check does.
option(Boost_USE_STATIC_LIBS "Link Boost statically" ON)
find_package(Boost CONFIG REQUIRED COMPONENTS graph regex)

foreach(asset page.html run.html page.css picture.css page.js)
  string(MAKE_C_IDENTIFIER ${asset} variable)
  file(READ src/report/${asset} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report/${asset})
endforeach()
configure_file(src/report/assets.cpp.in assets.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
add_library(riffle_core STATIC ${sources} ${PROJECT_BINARY_DIR}/assets.cpp)
target_include_directories(riffle_core PUBLIC src)
target_compile_definitions(riffle_core PUBLIC RIFFLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(riffle_core PUBLIC
  fmt::fmt Threads::Threads CLI11::CLI11 nlohmann_json::nlohmann_json Boost::graph Boost::regex
  PkgConfig::nauty PkgConfig::nettle PkgConfig::zstd)

add_executable(riffle src/cli/main.cpp)
target_link_libraries(riffle PRIVATE riffle_core)

set(common_headers <algorithm> <array> <atomic> <chrono> <filesystem> <functional> <map> <memory> <optional> <ranges>
  <set> <span> <sstream> <string> <thread> <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h>)
target_precompile_headers(riffle_core PRIVATE ${common_headers})

# Never built: it tells the linter and editors how to read each file, without the precompiled headers.
add_library(riffle_lint OBJECT EXCLUDE_FROM_ALL ${sources} src/cli/main.cpp)
target_link_libraries(riffle_lint PRIVATE riffle_core)
set_target_properties(riffle_lint PROPERTIES EXPORT_COMPILE_COMMANDS ON)

include(packaging/install.cmake)

if(RIFFLE_TESTS)
  find_package(Catch2 REQUIRED)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
  add_executable(riffle_tests ${tests})
  file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/*.cpp)
  target_sources(riffle_lint PRIVATE ${tests} ${fuzz_targets})
  foreach(target riffle_tests riffle_lint)
    target_compile_definitions(${target} PRIVATE RIFFLE_ROOT="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${target} PRIVATE riffle_core Catch2::Catch2)
  endforeach()
  target_compile_options(riffle_tests PRIVATE -O0)  # tests take longer to optimise than to run
  target_precompile_headers(riffle_tests PRIVATE ${common_headers} tests/catch.hpp)
  set_source_files_properties(tests/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  add_dependencies(riffle_tests riffle)
  enable_testing()
  add_test(NAME riffle_tests COMMAND riffle_tests)
endif()

if(RIFFLE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
