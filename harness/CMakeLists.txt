file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/harness/(cli|witness/agent)/")
add_library(leakloop_harness STATIC ${sources})
target_link_libraries(leakloop_harness PUBLIC leakloop_reports PkgConfig::yaml
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::event PkgConfig::minizip)

target_include_directories(leakloop_harness SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
file(GLOB starters CONFIGURE_DEPENDS init/starters/*)
leakloop_embed(leakloop_harness starters ${starters})

# The host of `leakloop reload` travels compiled, so that it needs only a Java runtime.
set(host ${CMAKE_CURRENT_BINARY_DIR}/host.jar)
leakloop_jar(${host} reload/host)
leakloop_embed(leakloop_harness reload_files ${host} ${CMAKE_CURRENT_SOURCE_DIR}/reload/pom.xml)

add_subdirectory(witness/agent)
leakloop_embed(leakloop_harness witness_files ${CMAKE_CURRENT_BINARY_DIR}/witness/agent/witness.so)
add_dependencies(leakloop_harness witness)

add_subdirectory(junit)
target_link_libraries(leakloop_harness PRIVATE leakloop_suite_files)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(leakloop ${cli_sources})
set_source_files_properties(cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS LEAKLOOP_VERSION="${PROJECT_VERSION}")
target_link_libraries(leakloop PRIVATE leakloop_harness CLI11::CLI11)

# Where `leakloop demo` looks first.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/scenarios SYMBOLIC)
