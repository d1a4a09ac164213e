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
# Some releases of minizip name its own folder for the headers, and others the one above.
find_path(minizip_headers minizip/unzip.h HINTS ${minizip_INCLUDE_DIRS} PATH_SUFFIXES .. REQUIRED
          NO_CMAKE_FIND_ROOT_PATH)
target_include_directories(PkgConfig::minizip INTERFACE ${minizip_headers})
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
set(CMAKE_FIND_LIBRARY_SUFFIXES ${usual_suffixes})
