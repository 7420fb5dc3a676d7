include("${CMAKE_CURRENT_LIST_DIR}/Afid.cmake")
