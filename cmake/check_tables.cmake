# Refuses two mistakes in the tables of languages, test frameworks and commands. Each would compile,
# and then silently do nothing.

# Each `const TYPE name_suffix` in the table's folder needs its row. Further arguments are the names
# that have none on purpose.
function(afid_check_rows table type suffix row_macro)
  cmake_path(GET table PARENT_PATH folder)
  file(READ ${PROJECT_SOURCE_DIR}/${table} rows)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  foreach(file IN LISTS files)
    file(STRINGS ${file} names REGEX "^const ${type} [a-z0-9_]+_${suffix} =")
    list(TRANSFORM names REPLACE "^const ${type} ([a-z0-9_]+)_${suffix} =.*" "\\1")
    foreach(name IN LISTS names)
      if(NOT name IN_LIST ARGN AND NOT rows MATCHES "\n${row_macro}[(]${name}[,)]")
        message(SEND_ERROR "${name}_${suffix} has no row: add a ${row_macro} for ${name} to ${table}")
      endif()
    endforeach()
  endforeach()
endfunction()

# A word list without its last space loses its last word. The lists are the strings whose member has
# a plural name.
function(afid_check_word_lists folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  foreach(file IN LISTS files)
    file(READ ${file} text)
    if(text MATCHES "[.]([a-z_]+s) =[ \n]*(\"[^\"]*\"[ \n]*)*\"[^\"\n]*[^ \"\n]\"[ \n]*[,}]")
      message(SEND_ERROR "${file}: the word list `${CMAKE_MATCH_1}` must end with a space")
    endif()
  endforeach()
endfunction()

afid_check_rows(lib/lang/languages/table.h Language language ROW)
afid_check_rows(lib/lang/frameworks/table.h TestFramework framework ROW)
afid_check_rows(cli/commands/all.def Command command COMMAND deliver) # only the daemon starts it
afid_check_word_lists(lib/lang/languages)
afid_check_word_lists(lib/lang/frameworks)
