file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The folder of each system defines what storage.h declares.
add_library(leakloop_support STATIC ${sources} ${PROJECT_SOURCE_DIR}/harness/os/linux/storage.cpp)
target_link_libraries(leakloop_support
  PUBLIC Boost::headers leakloop_fmt PkgConfig::re2 Threads::Threads)
