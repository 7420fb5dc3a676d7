// What a shop has on its shelves.
#pragma once

#include <string>
#include <vector>

namespace shop {

struct Item {
    std::string name;
    int count;
};

class Stock {
  public:
    void add(const std::string &name, int count);
    int take(const std::string &name, int wanted);
    void split(const std::string &name, const std::string &half);
    const std::vector<Item> &items() const {
        return items_;
    }

  private:
    size_t place(const std::string &name) const;
    std::vector<Item> items_;
};

} // namespace shop
