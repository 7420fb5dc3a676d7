# Run by CPack on the files that it is about to pack.
file(GLOB pages "${CPACK_TEMPORARY_DIRECTORY}/usr/share/man/man?/*")
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
