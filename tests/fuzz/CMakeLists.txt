function(afid_fuzzer name)
  add_executable(fuzz-${name} fuzz_${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

afid_fuzzer(bundle metadata markup PkgConfig::archive)
afid_fuzzer(capture capture)
afid_fuzzer(reports lang)
afid_fuzzer(results xml-reader lang)

# The black-box and server tests compile these for themselves.
add_library(fail_write OBJECT ../blackbox/fail_write.c)
add_library(sanitized OBJECT EXCLUDE_FROM_ALL ../blackbox/sanitized.c)
add_library(fast_clock OBJECT ../server/fast_clock.c)
