cmake_minimum_required(VERSION 3.22)
project(leakloop VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Finds class loader leaks by looping a build or a redeploy")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_subdirectory(analyzers)
add_subdirectory(reports)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(LEAKLOOP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
