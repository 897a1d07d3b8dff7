# Stands in for llvm-project: installs scripts that call the system's Clang.
cmake_minimum_required(VERSION 3.20)
project(stand_in NONE)

file(STRINGS ../flags flags)
foreach(driver clang clang++)
  file(WRITE ${CMAKE_BINARY_DIR}/${driver} "#!/bin/sh\nexec /usr/bin/${driver} ${flags} \"$@\"\n")
endforeach()
add_custom_target(install-clang install -D -t ${CMAKE_INSTALL_PREFIX}/bin clang clang++ VERBATIM)
add_custom_target(install-clang-resource-headers)
add_custom_target(install-lld)
