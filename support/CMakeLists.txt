# The folder of each system defines what storage.h declares.
file(GLOB sources CONFIGURE_DEPENDS *.cpp linux/*.cpp)
add_library(leakloop_support STATIC ${sources})
target_link_libraries(leakloop_support
  PUBLIC Boost::headers fmt::fmt PkgConfig::re2 Threads::Threads)
