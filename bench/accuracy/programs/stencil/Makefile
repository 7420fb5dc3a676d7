CXXFLAGS = -g

stencil: main.o parse.o render.o
	$(CXX) -o $@ $^

main.o parse.o render.o: stencil.h
