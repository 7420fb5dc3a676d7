#pragma once
#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

class Canvas {
  public:
    Canvas(int width, int height) {
        resize(width, height);
    }

    void resize(int width, int height) {
        width_ = width;
        height_ = height;
        rows_.assign(height, std::string(width, ' '));
    }

    void line(double x0, double y0, double x1, double y1, char ink) {
        int steps = 1 + static_cast<int>(std::max(std::abs(x1 - x0), std::abs(y1 - y0)));
        for (int i = 0; i <= steps; i++) {
            int col = width_ / 2 + std::lround(x0 + (x1 - x0) * i / steps);
            int row = height_ / 2 - std::lround(y0 + (y1 - y0) * i / steps);
            if (contains(col, row))
                plot(col, row, ink);
        }
    }

    void print() const {
        for (const std::string &row : rows_)
            std::cout << row.substr(0, row.find_last_not_of(' ') + 1) << '\n';
    }

  private:
    bool contains(int col, int row) const {
        return col >= 0 && col < width_ && row >= 0 && row < height_;
    }

    void plot(int col, int row, char ink) {
        rows_.at(row).at(col) = ink;
    }

    int width_;
    int height_;
    std::vector<std::string> rows_;
};
