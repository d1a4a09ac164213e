# The toolchain of the portable program: conda-forge's newest GCC and libraries, against the headers
# of glibc 2.28. `./dev package` installs them, and names the two folders in the environment.
set(CMAKE_SYSTEM_PROCESSOR $ENV{LEAKLOOP_ARCH})
set(triple ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(LEAKLOOP_CONDA_LIBRARIES $ENV{LEAKLOOP_LIBRARIES})

set(CMAKE_CXX_COMPILER $ENV{LEAKLOOP_COMPILER}/bin/${triple}-g++)
set(conda ${LEAKLOOP_CONDA_LIBRARIES})
set(debian ${conda}/debian/usr) # A few libraries are unpacked from Debian's packages.
set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_PREFIX_PATH ${conda} ${debian})
set(ENV{PKG_CONFIG_LIBDIR}
    ${conda}/lib/pkgconfig:${debian}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pkgconfig)
set(CMAKE_BUILD_RPATH ${conda}/lib)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--as-needed -Wl,-rpath-link,${conda}/lib")

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_CROSSCOMPILING_EMULATOR
      qemu-${CMAKE_SYSTEM_PROCESSOR} -L $ENV{LEAKLOOP_COMPILER}/${triple}/sysroot)
endif()
