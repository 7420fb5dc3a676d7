# What find_package(afid) reads.
include("${CMAKE_CURRENT_LIST_DIR}/Afid.cmake")
