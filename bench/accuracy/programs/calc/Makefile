CFLAGS = -g -O1

all: calc test_calc

calc: main.o lexer.o parser.o
	$(CC) -o $@ $^

test_calc: tests/test_calc.o lexer.o parser.o
	$(CC) -o $@ $^

operators.inc: operators.txt operators.awk
	awk -v out=$@ -f operators.awk operators.txt

main.o lexer.o parser.o tests/test_calc.o: calc.h
parser.o: operators.inc

check: test_calc
	./test_calc
