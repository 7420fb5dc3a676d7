afid_program(afid-cli . ${AFID_HELPER_DIR} blobs calls control home judge projects spool)
target_compile_definitions(afid-cli PRIVATE AFID_VERSION="${PROJECT_VERSION}")
