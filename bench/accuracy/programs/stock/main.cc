#include "stock.h"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

static int quantity(const char *word) {
    try {
        return std::stoi(word);
    } catch (const std::logic_error &) {
        std::fprintf(stderr, "stock: %s is no quantity\n", word);
        std::exit(1);
    }
}

static void obey(shop::Stock &stock, const std::string &verb, const char *name, const char *rest) {
    if (verb == "add")
        stock.add(name, quantity(rest));
    else if (verb == "take")
        std::printf("took %d\n", stock.take(name, quantity(rest)));
    else if (verb == "split")
        stock.split(name, rest);
}

int main(int argc, char **argv) {
    FILE *orders = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
    if (!orders) {
        std::fprintf(stderr, "usage: stock ORDERS\n");
        return 2;
    }
    shop::Stock stock;
    char verb[32], name[32], rest[32];
    while (std::fscanf(orders, "%31s %31s %31s", verb, name, rest) == 3)
        obey(stock, verb, name, rest);
    std::fclose(orders);
    for (const shop::Item &item : stock.items())
        std::printf("%s: %d\n", item.name.c_str(), item.count);
}
