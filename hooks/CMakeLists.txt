# Installs the files that connect afid to shells, git, systemd and CMake.
afid_data(shell/hook.sh share/afid/hook.sh)
afid_data(git/post-commit share/afid/post-commit PROGRAMS)
afid_data(git/pre-push share/afid/pre-push PROGRAMS)
afid_data(systemd/afid.service.in share/afid/afid.service.in)
afid_data(cmake/Afid.cmake share/cmake/afid/Afid.cmake)
afid_data(cmake/afid-config.cmake share/cmake/afid/afid-config.cmake)
afid_data(cmake/AfidTests.cmake share/cmake/afid/AfidTests.cmake)
