afid_program(afidd . ${AFID_HELPER_DIR} blobs control damage home hooks listing projects prove room spool workspace)
