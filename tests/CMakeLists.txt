find_package(GTest REQUIRED)
include(GoogleTest)

# The Java programs that the tests loop. They run on JDK 8 and later.
set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
set(javac ${Java_JAVAC_EXECUTABLE} --release 8 -Xlint:all,-options -Werror)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS fixtures/host/*.java)
file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS fixtures/plugin/*.java)
add_custom_command(
  OUTPUT ${fixtures}/plugin.jar
  DEPENDS ${host_sources} ${plugin_sources}
  COMMAND ${javac} -d ${fixtures}/host ${host_sources}
  COMMAND ${javac} -d ${fixtures}/plugin -cp ${fixtures}/host ${plugin_sources}
  COMMAND ${Java_JAR_EXECUTABLE} cf ${fixtures}/host.jar -C ${fixtures}/host .
  COMMAND ${Java_JAR_EXECUTABLE} cf ${fixtures}/plugin.jar -C ${fixtures}/plugin .)
file(GLOB_RECURSE objects_sources CONFIGURE_DEPENDS fixtures/objects/*.java)
add_custom_command(
  OUTPUT ${fixtures}/objects.jar
  DEPENDS ${objects_sources}
  COMMAND ${javac} -d ${fixtures}/objects ${objects_sources}
  COMMAND ${Java_JAR_EXECUTABLE} cf ${fixtures}/objects.jar -C ${fixtures}/objects .)
add_custom_target(java_fixtures DEPENDS ${fixtures}/plugin.jar ${fixtures}/objects.jar)

add_library(global_refs MODULE fixtures/global_refs.cpp)
target_include_directories(global_refs SYSTEM PRIVATE ${jni_headers})
set_target_properties(global_refs PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${fixtures} COMPILE_OPTIONS "" LINK_OPTIONS "")

if(NOT CMAKE_CROSSCOMPILING AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_witness(checked_witness -fsanitize=address,undefined -fno-sanitize-recover=all)
  set_target_properties(checked_witness PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${fixtures} EXPORT_COMPILE_COMMANDS OFF)
endif()

if(LEAKLOOP_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer fuzz/fuzzer.cpp fuzz/parsers.cpp)
  target_link_libraries(fuzzer PRIVATE leakloop_harness -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL fuzz/fuzzer.cpp) # For clang-tidy.
endif()

add_executable(memory_probe EXCLUDE_FROM_ALL bench/memory_probe.cpp)
target_link_libraries(memory_probe PRIVATE leakloop_analyzers)

add_compile_options(-O0) # They compile in half the time, and the product's code stays optimized.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support
  PUBLIC leakloop_harness GTest::gtest_main nlohmann_json::nlohmann_json PkgConfig::pugixml)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

add_executable(seed_heaps EXCLUDE_FROM_ALL fuzz/seed_heaps.cpp support/heap_builder.cpp)
target_link_libraries(seed_heaps PRIVATE leakloop_analyzers)

file(GLOB unit_sources CONFIGURE_DEPENDS analyzers/*.cpp reports/*.cpp harness/*.cpp)
add_executable(unit_tests ${unit_sources} fuzz/parsers.cpp fuzz/found_test.cpp)
target_link_libraries(unit_tests PRIVATE test_support PkgConfig::isal)
gtest_discover_tests(unit_tests NO_PRETTY_VALUES TEST_FILTER "-Slow*" PROPERTIES LABELS unit TIMEOUT 300)
gtest_discover_tests(unit_tests NO_PRETTY_VALUES TEST_FILTER "Slow*" TEST_LIST slow_unit_tests
                     PROPERTIES LABELS slow TIMEOUT 5400)

file(GLOB e2e_sources CONFIGURE_DEPENDS e2e/*.cpp)
add_executable(e2e_tests ${e2e_sources})
target_link_libraries(e2e_tests PRIVATE test_support)
add_dependencies(e2e_tests leakloop assertions java_fixtures global_refs 
                 reference_man reference_bash reference_zsh reference_fish)
if(TARGET checked_witness)
  add_dependencies(e2e_tests checked_witness)
endif()
gtest_discover_tests(e2e_tests NO_PRETTY_VALUES TEST_FILTER "-Slow*" PROPERTIES LABELS e2e TIMEOUT 900)
gtest_discover_tests(e2e_tests NO_PRETTY_VALUES TEST_FILTER "Slow*" TEST_LIST slow_tests
                     PROPERTIES LABELS slow TIMEOUT 5400)
