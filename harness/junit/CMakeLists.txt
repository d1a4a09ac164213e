# The Java that runs inside a user's test JVM. All of it is compiled for Java 8.

foreach(library junit-platform-launcher junit-platform-engine junit-platform-commons
        apiguardian-api testng asm)
  find_file(${library}_jar ${library}.jar PATHS /usr/share/java REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  list(APPEND test_apis ${${library}_jar})
endforeach()

# `leakloop test` carries these jars inside the program.
set(built ${CMAKE_CURRENT_BINARY_DIR})
leakloop_jar(${built}/agent.jar agent MANIFEST "Premain-Class: leakloop.suite.Agent")
foreach(part hooks platform testng)
  leakloop_jar(${built}/${part}.jar ${part} USES ${built}/agent.jar ${test_apis})
endforeach()
add_library(leakloop_suite_files STATIC)
leakloop_embed(leakloop_suite_files suite_files ${built}/agent.jar ${built}/hooks.jar
               ${built}/platform.jar ${built}/testng.jar ${asm_jar})

# The assertions are laid out as a Maven repository, so that a build can use the folder as it is.
set(repository ${PROJECT_BINARY_DIR}/maven)
set(artifact ${repository}/leakloop/leakloop-assertions/${PROJECT_VERSION}/leakloop-assertions-${PROJECT_VERSION})
configure_file(assertions/pom.xml.in ${artifact}.pom @ONLY)
leakloop_jar(${artifact}.jar assertions MANIFEST "Automatic-Module-Name: leakloop")
add_custom_target(assertions ALL DEPENDS ${artifact}.jar)
