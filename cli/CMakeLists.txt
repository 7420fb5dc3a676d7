afid_program(afid-cli . ${AFID_HELPER_DIR} blobs calls control home projects prove spool workspace)
target_compile_definitions(afid-cli PRIVATE AFID_VERSION="${PROJECT_VERSION}")
