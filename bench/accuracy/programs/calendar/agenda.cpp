#include "date.h"
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <vector>

enum class Repeat {
    Once,
    Daily,
    Weekly,
    Monthly
};

struct Event {
    std::string title;
    Date start;
    Repeat repeat;
    int count;
    int minutes;
};

struct Occurrence {
    Date date;
    const Event *event;
};

class Agenda {
  public:
    void add(const std::string &key, const Event &event) {
        cancel(key);
        events_[key] = std::make_unique<Event>(event);
        const Event *stored = events_[key].get();
        for (int i = 0; i < event.count; i++)
            entries_.push_back({nth(event, i), stored});
    }

    void cancel(const std::string &key) {
        auto found = events_.find(key);
        if (found == events_.end())
            return;
        const Event *gone = found->second.get();
        auto belongs = [gone](const Occurrence &o) { return o.event == gone; };
        entries_.erase(std::remove_if(entries_.begin(), entries_.end(), belongs), entries_.end());
        events_.erase(found);
    }

    void show(const Date &from, const Date &to) const {
        std::multimap<int, Occurrence> chosen;
        for (const Occurrence &o : entries_) {
            int day = serial(o.date);
            if (day >= serial(from) && day <= serial(to))
                chosen.insert({day, o});
        }
        int total = 0;
        for (const auto &item : chosen) {
            printEntry(item.second);
            total += item.second.event->minutes;
        }
        std::cout << chosen.size() << " entries, " << total << " minutes\n";
        if (!chosen.empty())
            std::cout << "last: " << chosen.rbegin()->second.event->title << '\n';
    }

  private:
    static Date nth(const Event &event, int i) {
        Date date = event.start;
        switch (event.repeat) {
        case Repeat::Daily:
            date = addDays(date, i);
            break;
        case Repeat::Weekly:
            date = addDays(date, 7 * i);
            break;
        case Repeat::Monthly:
            date = addMonths(date, i);
            break;
        case Repeat::Once:
            break;
        }
        return date;
    }

    static void printEntry(const Occurrence &o) {
        static const char *names[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
        std::string text = names[serial(o.date) % 7];
        text += " " + std::to_string(o.date.day) + "/" + std::to_string(o.date.month) + " ";
        text += o.event->title;
        size_t padding = text.size() < 44 ? 44 - text.size() : 1;
        std::cout << text << std::string(padding, ' ') << o.event->minutes << " min\n";
    }

    std::map<std::string, std::unique_ptr<Event>> events_;
    std::vector<Occurrence> entries_;
};

static void readEvent(Agenda &agenda, std::istream &words) {
    static const std::map<std::string, Repeat> rules = {{"once", Repeat::Once},
                                                        {"daily", Repeat::Daily},
                                                        {"weekly", Repeat::Weekly},
                                                        {"monthly", Repeat::Monthly}};
    std::string key, date, rule;
    Event event{};
    words >> key >> date >> rule >> event.count >> event.minutes >> std::ws;
    std::getline(words, event.title);
    if (!parseDate(date, event.start) || !rules.count(rule)) {
        std::cerr << "skipping event " << key << '\n';
        return;
    }
    event.repeat = rules.at(rule);
    agenda.add(key, event);
}

int main(int argc, char **argv) {
    std::ifstream in(argc > 1 ? argv[1] : "");
    if (!in)
        return 2;
    Agenda agenda;
    std::string line;
    while (std::getline(in, line)) {
        std::istringstream words(line);
        std::string op, first, second;
        Date from, to;
        words >> op;
        if (op == "event")
            readEvent(agenda, words);
        else if (op == "cancel" && words >> first)
            agenda.cancel(first);
        else if (op == "show" && words >> first >> second && parseDate(first, from) &&
                 parseDate(second, to))
            agenda.show(from, to);
    }
    return 0;
}
