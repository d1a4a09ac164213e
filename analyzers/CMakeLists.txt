file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(leakloop_analyzers STATIC ${sources})
target_link_libraries(leakloop_analyzers PUBLIC leakloop_support 
                      PRIVATE PkgConfig::isal PkgConfig::minizip PkgConfig::event)
