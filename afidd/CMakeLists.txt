afid_program(afidd . ${AFID_HELPER_DIR} analysis)
