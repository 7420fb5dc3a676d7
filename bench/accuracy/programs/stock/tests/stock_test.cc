#include "../stock.h"

#include <cassert>

int main() {
    shop::Stock stock;
    stock.add("nails", 5);
    assert(stock.take("nails", 2) == 2);
    stock.add("nails", 4);
    assert(stock.items()[0].count == 7);
}
