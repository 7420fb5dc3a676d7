# How afid's libraries and programs are declared. Each takes all C files of its folder.

# The build tree has the layout of an installation, since the programs find each other by it.
set(AFID_HELPER_DIR libexec/afid)

function(afid_sources variable folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(afid_sanitize target)
  if(AFID_SANITIZE)
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PRIVATE ${flags})
  endif()
endfunction()

# For a target whose files all use GLib. Parsing its headers is most of the work for a small file.
# This is off by default, because clangd and clang-tidy cannot read what GCC has precompiled.
option(AFID_PRECOMPILE "Precompile GLib's headers, for a quicker build from scratch" OFF)
function(afid_precompile target)
  if(AFID_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <glib.h> <jansson.h>)
  endif()
endfunction()

# afid_group(NAME [LIBRARIES...]): a folder of lib/, with its sub-folders. It links the groups that
# were declared before it, and the build fails if it includes a header of any other.
function(afid_group name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.[ch])
  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${name}.checked)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  list(JOIN earlier_groups "," allowed)
  add_custom_command(
    OUTPUT ${checked}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${name} -DGROUP=${name}
            -DEARLIER=${allowed} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${checked}
    DEPENDS ${files} ${script}
    COMMENT "Checking the includes of lib/${name}"
    VERBATIM)
  add_library(${name} STATIC ${files} ${checked})
  target_include_directories(${name} PUBLIC .)
  target_link_libraries(${name} PUBLIC ${earlier_groups} ${ARGN})
  afid_sanitize(${name})
  if(name STREQUAL "util" OR "util" IN_LIST earlier_groups)
    afid_precompile(${name})
  endif()
  set(earlier_groups ${name} ${earlier_groups} PARENT_SCOPE)
endfunction()

# afid_library(NAME [USES...] [PRIVATE USES...]): a folder outside lib/.
function(afid_library name)
  afid_sources(sources ${name})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC .)
  target_link_libraries(${name} PUBLIC ${ARGN})
  afid_sanitize(${name})
  afid_precompile(${name})
endfunction()

# afid_program(NAME FOLDER DESTINATION USES...)
function(afid_program name folder destination)
  afid_sources(sources ${folder})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/${destination})
  install(TARGETS ${name} DESTINATION ${destination})
  afid_sanitize(${name})
endfunction()

# For a program that stands between the developer and the command. Sanitizers need the loader.
function(afid_link_statically target)
  if(NOT AFID_SANITIZE)
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()

# afid_embed(TARGET SYMBOL FILE): the file's text as `const char SYMBOL[]`.
function(afid_embed target symbol file)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DFROM=${CMAKE_CURRENT_SOURCE_DIR}/${file}
            -DTO=${generated} -P ${script}
    DEPENDS ${file} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${generated})
endfunction()

# afid_data(FILE DESTINATION [PROGRAMS]): installs a file as it is, under that path.
function(afid_data file destination)
  set(kind FILES)
  if(ARGN)
    set(kind ${ARGN})
  endif()
  cmake_path(GET destination PARENT_PATH folder)
  cmake_path(GET destination FILENAME name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${destination} COPYONLY)
  install(${kind} ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
