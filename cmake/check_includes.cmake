# Fails if a file in FOLDER, which holds the group GROUP, includes a header of afid's other than by
# its path from lib/, or one of a group that is neither GROUP nor in the list EARLIER.
string(REPLACE "," "|" allowed "${GROUP},${EARLIER}")
string(REGEX REPLACE "[|]$" "" allowed ${allowed})
file(GLOB_RECURSE files ${FOLDER}/*.[ch])
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^# *include \"")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "\"(${allowed})/[^.]*[.]h\"")
      message(SEND_ERROR "${file} has\n  ${line}\nA header is included by its path from lib/, "
                         "and lib/${GROUP} may use only these groups: ${allowed}")
    endif()
  endforeach()
endforeach()
