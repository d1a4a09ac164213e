file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(leakloop_reports STATIC ${sources})
file(GLOB templates CONFIGURE_DEPENDS templates/*)
leakloop_embed(leakloop_reports templates ${templates})
target_include_directories(leakloop_reports SYSTEM PUBLIC ${MUSTACHE_INCLUDE_DIR})
target_link_libraries(leakloop_reports
  PUBLIC leakloop_analyzers
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::pugixml)
