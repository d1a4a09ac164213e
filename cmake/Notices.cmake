# Installs the notices of the libraries that are compiled in or bundled.
set(notices ${CMAKE_INSTALL_DOCDIR}/notices)

set(debian_packages libasm-java libcli11-dev libisal-dev libkainjow-mustache-dev libminizip-dev
    libpugixml-dev)
if(LEAKLOOP_CONDA_LIBRARIES)
  file(GLOB records ${LEAKLOOP_CONDA_LIBRARIES}/conda-meta/*.json)
  foreach(record IN LISTS records)
    file(READ ${record} package)
    string(JSON name GET "${package}" name)
    string(JSON unpacked GET "${package}" extracted_package_dir)
    if(EXISTS ${unpacked}/info/licenses)
      install(DIRECTORY ${unpacked}/info/licenses/ DESTINATION ${notices}/${name})
    endif()
  endforeach()
else()
  # Boost's license asks for no notice in a binary.
  list(APPEND debian_packages libevent-dev libfmt-dev libre2-dev libyaml-cpp-dev nlohmann-json3-dev
       zlib1g-dev)
endif()

foreach(package IN LISTS debian_packages)
  if(EXISTS /usr/share/doc/${package}/copyright)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${notices} RENAME ${package}.txt)
  else()
    message(WARNING "No notice of ${package} is found: add it before you pass a package on.")
  endif()
endforeach()
