file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c print/*.c overhead/*.c overhead/perf/*.c)
add_library(commands STATIC ${sources})
target_include_directories(commands PUBLIC .)
target_link_libraries(commands PUBLIC share)
afid_sanitize(commands)
afid_precompile(commands)

afid_program(afid-cli quick ${AFID_HELPER_DIR} commands)
afid_program(afid-replay replay ${AFID_HELPER_DIR} commands)
afid_program(afid-full full ${AFID_HELPER_DIR} commands)
target_compile_definitions(afid-full PRIVATE AFID_VERSION="${PROJECT_VERSION}")
afid_embed(afid-full afid_page full/afid.1.in)
afid_embed(afid-full settings_page full/afid.conf.5.in)
add_custom_command(TARGET afid-full POST_BUILD
                   COMMAND afid-full --write-manual ${PROJECT_BINARY_DIR}/share/man)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man DESTINATION share)

afid_data(completions/afid.bash share/bash-completion/completions/afid)
afid_data(completions/afid.fish share/fish/vendor_completions.d/afid.fish)
# Debian's zsh looks in the second for what is below /usr, and all others in the first.
afid_data(completions/_afid share/zsh/site-functions/_afid)
afid_data(completions/_afid share/zsh/vendor-completions/_afid)

afid_program(afid-stopwatch overhead/stopwatch ${AFID_HELPER_DIR} base)
afid_link_statically(afid-stopwatch)
target_include_directories(afid-stopwatch PRIVATE .)
