# The witness is loaded into other programs' JVMs. So it needs no C++ runtime and no sanitizer's,
# and stays in memory for threads that may still be inside it.
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} real_javac)
cmake_path(GET real_javac PARENT_PATH jdk_bin)
set(jni_headers ${jdk_bin}/../include ${jdk_bin}/../include/linux CACHE INTERNAL "")

function(add_witness target)
  add_library(${target} MODULE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/witness.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${jni_headers})
  set_target_properties(${target} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON
    COMPILE_OPTIONS "-O2;-Wall;-Wextra;-fno-exceptions;-fno-rtti;${ARGN}"
    LINK_OPTIONS "LINKER:--as-needed,-z,nodelete,--strip-all;${ARGN}")
endfunction()

add_witness(witness)
