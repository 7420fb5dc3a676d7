#include "stock.h"

#include <cassert>

namespace shop {

size_t Stock::place(const std::string &name) const {
    size_t i = 0;
    while (i < items_.size() && items_[i].name != name)
        i++;
    return i;
}

void Stock::add(const std::string &name, int count) {
    if (place(name) == items_.size())
        items_.push_back({name, 0});
    items_.at(place(name)).count += count;
}

int Stock::take(const std::string &name, int wanted) {
    if (place(name) == items_.size())
        return 0;
    Item &item = items_.at(place(name));
    int taken = wanted < item.count ? wanted : item.count;
    item.count -= taken;
    assert(item.count >= 0);
    return taken;
}

void Stock::split(const std::string &name, const std::string &half) {
    Item &item = items_.at(place(name));
    int moved = item.count / 2;
    item.count -= moved;
    add(half, moved);
}

}
