afid_program(afid wrapper bin monitor)
afid_link_statically(afid)
list(JOIN AFID_COMMANDS " " commands)
target_compile_definitions(afid PRIVATE "AFID_COMMANDS=\"${commands} \"")

afid_program(afid-enter seccomp ${AFID_HELPER_DIR} monitor)
afid_link_statically(afid-enter)

afid_program(afid-script script ${AFID_HELPER_DIR} base)
afid_link_statically(afid-script)

afid_program(afid-rewind rewind ${AFID_HELPER_DIR} monitor)
afid_link_statically(afid-rewind)

afid_program(afid-record recorder ${AFID_HELPER_DIR} faults)

# afid_preloaded_library(TARGET FOLDER DESTINATION): a library that runs inside users' programs.
# It compiles the shared code again: never sanitized, always optimised (see dlopen in wrap_open.c),
# and without the calls to libc that the compiler would add. It has as few segments as possible,
# because each one slows the start of every process.
function(afid_preloaded_library target folder destination)
  set(folders ${folder} interpose ../lib/base ../lib/monitor/eventlog ../lib/monitor/observer)
  add_library(${target} MODULE ${AFID_KNOWN_NAMES})
  foreach(part IN LISTS folders)
    afid_sources(sources ${part})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  target_include_directories(${target} PRIVATE ${folder} interpose ../lib)
  target_compile_definitions(${target} PRIVATE SYS_GUARDED)
  target_compile_options(${target} PRIVATE -O2 -U_FORTIFY_SOURCE -fno-builtin)
  target_link_options(${target} PRIVATE LINKER:-z,now,-z,defs,-z,nodelete,-z,noseparate-code)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME afid-preload LIBRARY_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/${destination})
  install(TARGETS ${target} DESTINATION ${destination})
endfunction()

afid_preloaded_library(afid-preload preload ${AFID_HELPER_DIR})
afid_preloaded_library(afid-playback playback ${AFID_HELPER_DIR}/playback)

afid_sources(sources shell)
add_library(afid-shell MODULE ${sources} ../lib/monitor/home/home.c ../lib/monitor/home/opt_in.c)
afid_sources(sources ../lib/base)
target_sources(afid-shell PRIVATE ${sources} ${AFID_KNOWN_NAMES})
target_include_directories(afid-shell PRIVATE ../lib)
target_link_options(afid-shell PRIVATE LINKER:-z,now,-z,defs,-z,nodelete)
# zsh allows no dash in the name of a module.
set_target_properties(afid-shell PROPERTIES OUTPUT_NAME afid_shell LIBRARY_OUTPUT_DIRECTORY
                                            ${PROJECT_BINARY_DIR}/${AFID_HELPER_DIR})
install(TARGETS afid-shell DESTINATION ${AFID_HELPER_DIR})

# The only part that links libxml2. lib/util/xml.h tells why.
add_library(xml-reader OBJECT xml/read.c)
target_include_directories(xml-reader PRIVATE ../lib)
target_link_libraries(xml-reader PUBLIC PkgConfig::xml PkgConfig::glib)
afid_sanitize(xml-reader)
add_library(afid-xml MODULE)
target_link_libraries(afid-xml PRIVATE xml-reader)
afid_sanitize(afid-xml)
set_target_properties(afid-xml PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                          ${PROJECT_BINARY_DIR}/${AFID_HELPER_DIR})
install(TARGETS afid-xml DESTINATION ${AFID_HELPER_DIR})

# libstdc++ demangles the names of C++ and Rust functions. It is linked statically, because
# loading it would slow each replay.
afid_program(afid-init sandbox ${AFID_HELPER_DIR} run PkgConfig::dw :libstdc++.a)

# Like the other preloaded libraries, it is never sanitized.
add_library(afid-throw MODULE throw/library.c)
target_include_directories(afid-throw PRIVATE ../lib)
set_target_properties(afid-throw PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                            ${PROJECT_BINARY_DIR}/${AFID_HELPER_DIR})
install(TARGETS afid-throw DESTINATION ${AFID_HELPER_DIR})

# A plain object, for any compiler to link into any executable or library.
add_library(afid-coverage OBJECT coverage/counter.c)
target_include_directories(afid-coverage PRIVATE ../lib)
target_compile_options(afid-coverage PRIVATE -O2 -g0 -fno-lto -fno-stack-protector -fno-builtin)
set(counter ${PROJECT_BINARY_DIR}/${AFID_HELPER_DIR}/afid-coverage.o)
add_custom_command(OUTPUT ${counter} DEPENDS afid-coverage $<TARGET_OBJECTS:afid-coverage>
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:afid-coverage> ${counter})
add_custom_target(afid-counter ALL DEPENDS ${counter})
install(FILES ${counter} DESTINATION ${AFID_HELPER_DIR})

# The plug-ins by which test frameworks report each test's result in a replay.
file(GLOB_RECURSE reporters CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} reporters/*)
foreach(reporter ${reporters})
  afid_data(${reporter} ${AFID_HELPER_DIR}/${reporter})
endforeach()
