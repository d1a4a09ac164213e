cmake_minimum_required(VERSION 3.22)
project(leakloop VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Finds memory leaks in a JVM, and the line that makes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Jar.cmake)
include(cmake/Unity.cmake)

add_subdirectory(support)
add_subdirectory(analyzers)
add_subdirectory(reports)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(LEAKLOOP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Most of the time for a file goes into these headers, in the compiler and in clang-tidy alike.
set(common_headers <algorithm> <chrono> <filesystem> <functional> <map> <set> <variant>
    <boost/unordered/unordered_flat_map.hpp> <fmt/format.h> <re2/re2.h>)
foreach(target leakloop_analyzers leakloop_reports leakloop_harness leakloop)
  target_precompile_headers(${target} PRIVATE ${common_headers})
  leakloop_compile_by_folder(${target})
endforeach()
if(LEAKLOOP_TESTS)
  foreach(target test_support unit_tests e2e_tests)
    target_precompile_headers(${target} PRIVATE ${common_headers} <gtest/gtest.h>)
    leakloop_compile_by_folder(${target})
  endforeach()
endif()
