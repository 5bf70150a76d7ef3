# Finds jansson, which the simulator needs. `pip install` cannot ask for a system package, so where jansson is missing
# and apt is at hand, the distribution's package is unpacked into the build folder and linked statically.

find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY)
  return()
endif()

set(unpacked ${PROJECT_BINARY_DIR}/jansson)
if(WAVEC_FETCH_JANSSON AND NOT EXISTS ${unpacked}/usr)
  message(STATUS "jansson is not installed; unpacking the package libjansson-dev into ${unpacked}")
  execute_process(COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/unpack-package libjansson-dev ${unpacked})
endif()
file(GLOB archive ${unpacked}/usr/lib/*/libjansson.a)
if(NOT archive)
  message(FATAL_ERROR "wavec-sim needs jansson: libjansson-dev on Debian and Ubuntu, jansson-devel on Fedora. "
                      "-DWAVEC_SIMULATOR=OFF builds the compiler alone.")
endif()
set(JANSSON_INCLUDE_DIR ${unpacked}/usr/include)
set(JANSSON_LIBRARY ${archive})
if(SKBUILD)
  install(FILES ${unpacked}/usr/share/doc/libjansson-dev/copyright DESTINATION wavec/native RENAME jansson-copyright
          COMPONENT python OPTIONAL)
endif()
