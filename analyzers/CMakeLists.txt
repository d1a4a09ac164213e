file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(leakloop_analyzers STATIC ${sources})
target_link_libraries(leakloop_analyzers
  PUBLIC Boost::headers leakloop_fmt PkgConfig::re2 Threads::Threads
  PRIVATE PkgConfig::isal)
