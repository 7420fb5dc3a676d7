add_executable(fuzz-bundle fuzz_bundle.c)
target_link_libraries(fuzz-bundle PRIVATE digest markup PkgConfig::archive)
target_link_options(fuzz-bundle PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzz-bundle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
