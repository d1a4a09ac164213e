# Compiles the Java below a folder into a jar, for Java 8. The folder's META-INF goes in too.
function(leakloop_jar jar folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" MANIFEST USES)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set(work ${CMAKE_CURRENT_BINARY_DIR}/classes/${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source}/*.java)
  file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${source}/META-INF/*)
  file(CONFIGURE OUTPUT ${work}.manifest CONTENT "${arg_MANIFEST}\n")
  if(resources)
    set(more -C ${source} META-INF)
  endif()
  list(JOIN arg_USES : class_path)
  add_custom_command(
    OUTPUT ${jar}
    DEPENDS ${sources} ${resources} ${arg_USES}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${work}
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -Xlint:all,-options,-path -cp ${work}:${class_path}
            -d ${work} ${sources}
    COMMAND ${Java_JAR_EXECUTABLE} cfm ${jar} ${work}.manifest -C ${work} . ${more})
endfunction()
