afid_program(afidd . ${AFID_HELPER_DIR} blobs control home projects prove spool workspace)
