cmake_minimum_required(VERSION 3.22)
project(leakloop VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Finds class loader leaks by looping a build or a redeploy")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_subdirectory(support)
add_subdirectory(analyzers)
add_subdirectory(reports)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(LEAKLOOP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Only here, since clang-tidy cannot read GCC's precompiled headers in the release build.
if(LEAKLOOP_SANITIZE AND LEAKLOOP_TESTS)
  foreach(target leakloop_support leakloop_analyzers leakloop_reports leakloop_harness test_support
                 unit_tests)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
      <set> <variant> <boost/unordered/unordered_flat_map.hpp> <fmt/format.h> <re2/re2.h>)
  endforeach()
  target_precompile_headers(unit_tests PRIVATE <gtest/gtest.h>)
endif()
