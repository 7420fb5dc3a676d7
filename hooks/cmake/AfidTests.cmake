# Puts afid in front of each test, by overriding add_test. Afid.cmake has CTest read this file,
# because by then each test is a plain command, however the project declared it.
if(COMMAND _afid_quote_arguments)
  return()
endif()
cmake_policy(VERSION 3.19)

# Sets `words` to CMake code that passes the caller's arguments on unchanged, even empty ones and
# those with a semicolon.
function(_afid_quote_arguments first count)
  set(words "")
  while(first LESS count)
    string(APPEND words " \"\${ARGV${first}}\"")
    math(EXPR first "${first} + 1")
  endwhile()
  set(words "${words}" PARENT_SCOPE)
endfunction()

function(add_test name program)
  # CTest looks for a bare name in the test's folder first.
  file(GLOB beside LIST_DIRECTORIES false "${CMAKE_CURRENT_LIST_DIR}/${program}")
  if(beside AND NOT IS_ABSOLUTE "${program}")
    set(program "${beside}")
  endif()
  set(launcher "${AFID_PROGRAM}" --)
  # A missing program is not wrapped, so that CTest still reports it as missing.
  set(found "${program}")
  if(NOT program MATCHES "/")
    string(REPLACE ":" ";" folders "$ENV{PATH}")
    find_program(afid_found_${program} "${program}" PATHS ${folders} NO_DEFAULT_PATH)
    set(found "${afid_found_${program}}")
  endif()
  if(NOT IS_ABSOLUTE "${found}" OR NOT EXISTS "${found}")
    set(launcher "")
  endif()
  _afid_quote_arguments(2 ${ARGC})
  cmake_language(EVAL CODE "_add_test(\"\${name}\" \${launcher} \"\${program}\" ${words})")
endfunction()

# If CTest does not judge a test by its exit status, afid must not take that status for a fault.
function(set_tests_properties)
  _afid_quote_arguments(0 ${ARGC})
  cmake_language(EVAL CODE "_set_tests_properties(${words})")
  # GoogleTest gives each test a pattern for skipping, and exits 0 when it skips.
  if((ARGV MATCHES ";WILL_FAIL;([^;]*)" AND CMAKE_MATCH_1) OR ARGV MATCHES ";PASS_REGULAR_EXPRESSION;" OR
     (ARGV MATCHES ";SKIP_REGULAR_EXPRESSION;" AND NOT ARGV MATCHES "  SKIPPED "))
    _set_tests_properties("${ARGV0}" PROPERTIES ENVIRONMENT AFID_DISABLE=1)
  elseif(ARGV MATCHES ";SKIP_RETURN_CODE;([0-9]+)")
    _set_tests_properties("${ARGV0}" PROPERTIES ENVIRONMENT AFID_SKIP_STATUS=${CMAKE_MATCH_1})
  endif()
endfunction()
