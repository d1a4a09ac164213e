file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/")
add_library(leakloop_harness STATIC ${sources})
target_link_libraries(leakloop_harness PUBLIC leakloop_reports PkgConfig::yaml PRIVATE PkgConfig::event)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(leakloop ${cli_sources})
leakloop_embed(leakloop ${CMAKE_CURRENT_SOURCE_DIR}/cli/starters)
set_source_files_properties(cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS LEAKLOOP_VERSION="${PROJECT_VERSION}")
target_link_libraries(leakloop PRIVATE leakloop_harness CLI11::CLI11)

# Where `leakloop demo` looks first.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/scenarios SYMBOLIC)
