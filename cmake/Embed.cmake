# Compiles files into a target, as `std::string_view leakloop::embedded::FUNCTION(std::string_view
# name)`, so that the program is one file. The build runs this same file as a script to write the
# source, since it may have to make some of the files first. The name NAME.sha256 gives a
# file's digest, by which a page allows its own scripts and styles.
if(CMAKE_SCRIPT_MODE_FILE)
  set(code "#include <string_view>\nnamespace leakloop::embedded {\n")
  string(APPEND code "std::string_view ${function}(std::string_view name) {\n")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(SIZE ${file} size)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND code "if (name == \"${name}\") return {\"${bytes}\", ${size}};\n")
    file(SHA256 ${file} digest)
    string(REGEX REPLACE "(..)" "\\\\x\\1" digest "${digest}")
    string(APPEND code "if (name == \"${name}.sha256\") return {\"${digest}\", 32};\n")
  endforeach()
  file(WRITE ${source} "${code}return {};\n}\n}\n")
  return()
endif()

function(leakloop_embed target function)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -Dfunction=${function} "-Dfiles=${ARGN}" -Dsource=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  # The linter reads each folder as one, and does not make this file.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
