afid_sources(sources .)
add_library(commands STATIC ${sources})
target_include_directories(commands PUBLIC .)
target_link_libraries(commands PUBLIC blobs calls control export home listing overhead projects
                                      remote spool workspace)
afid_sanitize(commands)

afid_program(afid-cli quick ${AFID_HELPER_DIR} commands)
afid_program(afid-full full ${AFID_HELPER_DIR} commands)
target_compile_definitions(afid-full PRIVATE AFID_VERSION="${PROJECT_VERSION}")

afid_program(afid-stopwatch stopwatch ${AFID_HELPER_DIR} base become)
afid_link_statically(afid-stopwatch)
target_include_directories(afid-stopwatch PRIVATE ../lib/overhead)
