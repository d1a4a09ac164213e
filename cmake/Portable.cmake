# The toolchain of the portable program: conda-forge's newest GCC and libraries, against the headers
# of glibc 2.28. `./dev package` installs them, and names the two folders in the environment.
set(CMAKE_SYSTEM_PROCESSOR $ENV{LEAKLOOP_ARCH})
set(triple ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(LEAKLOOP_CONDA_LIBRARIES $ENV{LEAKLOOP_LIBRARIES})

set(CMAKE_CXX_COMPILER $ENV{LEAKLOOP_COMPILER}/bin/${triple}-g++)
set(CMAKE_PREFIX_PATH ${LEAKLOOP_CONDA_LIBRARIES})
set(ENV{PKG_CONFIG_LIBDIR} ${LEAKLOOP_CONDA_LIBRARIES}/lib/pkgconfig)
set(CMAKE_BUILD_RPATH ${LEAKLOOP_CONDA_LIBRARIES}/lib)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--as-needed -Wl,-rpath-link,${LEAKLOOP_CONDA_LIBRARIES}/lib")

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_CROSSCOMPILING_EMULATOR
      qemu-${CMAKE_SYSTEM_PROCESSOR} -L $ENV{LEAKLOOP_COMPILER}/${triple}/sysroot)
endif()
