afid_program(afid wrapper bin become home supervisor)
afid_link_statically(afid)
list(JOIN AFID_COMMANDS " " commands)
target_compile_definitions(afid PRIVATE "AFID_COMMANDS=\"${commands} \"")

afid_program(afid-enter seccomp ${AFID_HELPER_DIR} become supervisor)
afid_link_statically(afid-enter)

afid_program(afid-script script ${AFID_HELPER_DIR} base)
afid_link_statically(afid-script)

afid_program(afid-record recorder ${AFID_HELPER_DIR} capture control home workspace)

# The preload library has its own build of the code that it shares: never sanitized, always
# optimised (see dlopen in wrap_open.c), and with no calls to libc that the compiler made up.
afid_sources(own preload)
afid_sources(base ../lib/base)
afid_sources(eventlog ../lib/eventlog)
afid_sources(observer ../lib/observer)
add_library(afid-preload MODULE ${own} ${base} ${eventlog} ${observer})
target_include_directories(afid-preload PRIVATE ../lib/base ../lib/eventlog ../lib/observer)
target_compile_options(afid-preload PRIVATE -O2 -U_FORTIFY_SOURCE -fno-builtin)
target_link_options(afid-preload PRIVATE LINKER:-z,now,-z,defs,-z,nodelete)
set_target_properties(afid-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                              ${PROJECT_BINARY_DIR}/${AFID_HELPER_DIR})
install(TARGETS afid-preload DESTINATION ${AFID_HELPER_DIR})

# libstdc++ demangles the names of C++ and Rust functions.
afid_program(afid-init sandbox ${AFID_HELPER_DIR} sandbox calls home observer PkgConfig::dw
             :libstdc++.so.6)
