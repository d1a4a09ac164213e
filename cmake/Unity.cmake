# The files of one folder are compiled as one, since most of a file's time goes into templates that
# its neighbours need too. So a private name must not recur within its folder.
option(LEAKLOOP_UNITY "Compile the files of each folder as one" ON)

# The heap's inner loops stay apart, because GCC inlines less in a large file. So do the files that
# configure Boost.Asio, each in its own way.
set(folders_compiled_by_file "/(analyzers/(heap|heap/flow|hprof)|harness/os)$")

function(leakloop_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LEAKLOOP_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    if(source MATCHES "\\.cpp$" AND NOT folder MATCHES ${folders_compiled_by_file})
      cmake_path(GET folder FILENAME name)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
    endif()
  endforeach()
endfunction()
