afid_program(afid-cli . ${AFID_HELPER_DIR} blobs calls control home listing overhead projects
             prove spool workspace)
target_compile_definitions(afid-cli PRIVATE AFID_VERSION="${PROJECT_VERSION}")

afid_program(afid-stopwatch stopwatch ${AFID_HELPER_DIR} base become)
afid_link_statically(afid-stopwatch)
target_include_directories(afid-stopwatch PRIVATE ../lib/overhead)
