afid_program(afidd . ${AFID_HELPER_DIR} blobs control home judge projects spool workspace)
