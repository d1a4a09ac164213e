include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

# A library that has no archive travels beside the program. The portable one takes only glibc from
# the system, and any other also the C++ runtime.
set(from_system "ld-|lib(c|m|dl|rt|pthread)[.]")
if(NOT LEAKLOOP_CONDA_LIBRARIES)
  string(APPEND from_system "|libgcc_s|libstdc")
endif()
# To leave room for another path at installation, CMake would pad the built program's with empty
# entries, and the loader takes each for the current folder. So the program is linked with all the
# folders that it needs in either place, and the installation cuts them down.
set(library_folders "$ORIGIN/../lib/leakloop" ${CMAKE_BUILD_RPATH})
set_target_properties(leakloop PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH "${library_folders}")
install(TARGETS leakloop)
install(CODE "set(from_system \"${from_system}\")")
install(CODE "set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")")
# This is code, since CMake's RUNTIME_DEPENDENCY_SET refuses to work for another processor.
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:leakloop>
       RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES "^(${from_system})")
  file(INSTALL ${libraries} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/leakloop FOLLOW_SYMLINK_CHAIN)
  # This drops the folders of the build, and the one that the compiler of conda-forge adds.
  file(RPATH_SET FILE $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/leakloop
       NEW_RPATH "$ORIGIN/../lib/leakloop")
]])

# The program prints these from its own list of commands, so they cannot fall behind.
function(install_reference format destination)
  set(file ${PROJECT_BINARY_DIR}/reference.${format})
  add_custom_command(OUTPUT ${file} DEPENDS leakloop COMMAND leakloop reference ${format} >${file})
  add_custom_target(reference_${format} ALL DEPENDS ${file})
  cmake_path(GET destination PARENT_PATH folder)
  cmake_path(GET destination FILENAME name)
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
install_reference(man ${CMAKE_INSTALL_MANDIR}/man1/leakloop.1)
install_reference(bash ${data}/bash-completion/completions/leakloop)
install_reference(zsh ${data}/zsh/vendor-completions/_leakloop)
install_reference(fish ${data}/fish/vendor_completions.d/leakloop.fish)

install(DIRECTORY schemas scenarios DESTINATION ${data}/leakloop USE_SOURCE_PERMISSIONS
        REGEX "/scenarios/(.*/)?(build|out|leakloop-runs|\\.gradle|\\.kotlin)$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/maven DESTINATION ${data}/leakloop)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md action.yml Containerfile TYPE DOC)
foreach(folder schemas scenarios) # So that the manual's links hold.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ../../leakloop/${folder} ${PROJECT_BINARY_DIR}/links/${folder} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${folder} TYPE DOC)
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME leakloop-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The leakloop project")
set(CPACK_PACKAGE_DESCRIPTION
    "It loops a build, a service or a library, or runs a test suite, takes heap dumps,\nand names the field that keeps leaked objects or class loaders.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "default-jdk-headless | java-sdk-headless, curl") # For the demo.
include(CPack)
