cmake_minimum_required(VERSION 3.16)
project(calc C)
add_custom_command(
  OUTPUT operators.inc
  COMMAND awk -v out=operators.inc -f ${PROJECT_SOURCE_DIR}/operators.awk
          ${PROJECT_SOURCE_DIR}/operators.txt
  DEPENDS operators.txt operators.awk)
add_library(expressions STATIC lexer.c parser.c operators.inc)
target_include_directories(expressions PRIVATE ${PROJECT_BINARY_DIR})
add_executable(calc main.c)
target_link_libraries(calc expressions)
