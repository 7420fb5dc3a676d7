CFLAGS = -g

settings: main.o reader.o store.o
	$(CC) -o $@ $^

main.o reader.o store.o: settings.h
