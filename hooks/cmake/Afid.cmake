# Puts afid in front of each compile, link and test of a project, with Makefiles or Ninja.
#
#   find_package(afid QUIET)                                  in CMakeLists.txt, after project()
#   cmake -DCMAKE_PROJECT_INCLUDE=PREFIX/share/cmake/afid/Afid.cmake ...        or without an edit
#
# -DAFID_ENABLE=OFF takes it out again.
include_guard(GLOBAL)
get_property(_afid_is_probe GLOBAL PROPERTY IN_TRY_COMPILE)
option(AFID_ENABLE "Record builds and failing tests with afid" ON)
if(_afid_is_probe OR NOT AFID_ENABLE)
  return()
endif()
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(WARNING "afid's module needs CMake 3.19; use `afid cmake --build` and `afid ctest`")
  return()
endif()
find_program(AFID_PROGRAM afid HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT EXISTS "${AFID_PROGRAM}")
  return()
endif()

# Unlike CMAKE_<LANG>_COMPILER_LAUNCHER, these cover ar and ranlib too, and leave that variable
# free for ccache.
foreach(_afid_rule RULE_LAUNCH_COMPILE RULE_LAUNCH_LINK)
  get_property(_afid_launcher GLOBAL PROPERTY ${_afid_rule})
  set_property(GLOBAL PROPERTY ${_afid_rule} "\"${AFID_PROGRAM}\" -- ${_afid_launcher}")
endforeach()

file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/CMakeFiles/afid-tests.cmake" @ONLY CONTENT [[
set(AFID_PROGRAM [=[@AFID_PROGRAM@]=])
if(EXISTS "${AFID_PROGRAM}")
  include([=[@CMAKE_CURRENT_LIST_DIR@/AfidTests.cmake]=] OPTIONAL)
endif()
]])

# CTest can start in any folder, and reads these files before that folder's tests.
function(_afid_wrap_tests folder)
  get_property(others DIRECTORY "${folder}" PROPERTY TEST_INCLUDE_FILES)
  set_property(DIRECTORY "${folder}" PROPERTY TEST_INCLUDE_FILES
               "${CMAKE_BINARY_DIR}/CMakeFiles/afid-tests.cmake" ${others})
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _afid_wrap_tests("${child}")
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _afid_wrap_tests "${CMAKE_SOURCE_DIR}")
