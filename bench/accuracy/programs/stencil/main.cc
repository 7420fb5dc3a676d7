#include "stencil.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

void die(const std::string &message) {
    std::cerr << "stencil: " << message << "\n";
    std::exit(1);
}

int main(int argc, char **argv) {
    std::ifstream file(argc > 1 ? argv[1] : "");
    if (!file)
        die("usage: stencil TEMPLATE [KEY=VALUE...]");
    Values values;
    for (int i = 2; i < argc; i++) {
        std::string pair = argv[i];
        size_t mark = pair.find('=');
        values[pair.substr(0, mark)] = mark == std::string::npos ? "yes" : pair.substr(mark + 1);
    }
    Template page(std::string(std::istreambuf_iterator<char>(file), {}));
    std::cout << page.render(values);
}
