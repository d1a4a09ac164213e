find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR mustache.hpp PATH_SUFFIXES kainjow REQUIRED)
find_package(Java 9 REQUIRED COMPONENTS Development)
find_package(PkgConfig REQUIRED)

# Archives come first, so that the program needs none of these where it is installed.
set(usual_suffixes ${CMAKE_FIND_LIBRARY_SUFFIXES})
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent_extra libevent_core)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip zlib)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
set(CMAKE_FIND_LIBRARY_SUFFIXES ${usual_suffixes})

# Debian has no archive of fmt, and its header-only mode costs five seconds a file.
if(fmt_VERSION VERSION_LESS 10)
  add_library(leakloop_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_archive.cpp)
  target_include_directories(leakloop_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(leakloop_fmt ALIAS fmt::fmt)
endif()
