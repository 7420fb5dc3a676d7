#pragma once
#include <cassert>
#include <cstdio>
#include <string>

struct Date {
    int year;
    int month;
    int day;
};

inline bool isLeap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

inline int daysInMonth(int year, int month) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    assert(month >= 1 && month <= 12);
    return month == 2 && isLeap(year) ? 29 : lengths[month - 1];
}

inline int serial(const Date &d) {
    assert(d.day >= 1 && d.day <= daysInMonth(d.year, d.month));
    int y = d.year - 1;
    int days = y * 365 + y / 4 - y / 100 + y / 400;
    for (int m = 1; m < d.month; m++)
        days += daysInMonth(d.year, m);
    return days + d.day - 1;
}

inline Date addDays(Date d, int count) {
    d.day += count;
    while (d.day > daysInMonth(d.year, d.month)) {
        d.day -= daysInMonth(d.year, d.month);
        d.month++;
        if (d.month > 12) {
            d.month = 1;
            d.year++;
        }
    }
    return d;
}

inline Date addMonths(const Date &from, int count) {
    Date d = from;
    int index = from.month - 1 + count;
    d.year += index / 12;
    d.month = index % 12 + 1;
    int last = daysInMonth(d.year, d.month);
    if (d.day > last)
        d.day = last;
    return d;
}

inline bool parseDate(const std::string &text, Date &d) {
    if (std::sscanf(text.c_str(), "%d-%d-%d", &d.year, &d.month, &d.day) != 3)
        return false;
    return d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= daysInMonth(d.year, d.month);
}
