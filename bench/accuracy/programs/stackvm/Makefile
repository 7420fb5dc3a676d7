CFLAGS = -g

stackvm: main.o assemble.o execute.o
	$(CC) -o $@ $^

main.o assemble.o execute.o: vm.h
