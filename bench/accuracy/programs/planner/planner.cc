// Shares tasks that wait for each other among some workers, and prints when each is done.
#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

namespace {

[[noreturn]] void die(const std::string &message) {
    std::cerr << "planner: " << message << "\n";
    std::exit(1);
}

struct Task {
    std::string label;
    int hours = 0;
    std::set<std::string> needs;
    long start = -1;
    bool done = false;
};

struct Event {
    long hour;
    Task *task;
};

class Agenda {
  public:
    size_t size() const {
        return heap_.size();
    }

    void add(Event event) {
        heap_.push_back(event);
        for (size_t i = size() - 1; i > 0 && earlier(i, (i - 1) / 2); i = (i - 1) / 2)
            std::swap(heap_[i], heap_[(i - 1) / 2]);
    }

    Event take_first() {
        Event first = heap_.front();
        heap_.front() = heap_.back();
        heap_.pop_back();
        for (size_t i = 0, child; (child = 2 * i + 1) < size(); i = child) {
            if (child + 1 < size() && earlier(child + 1, child))
                child++;
            if (!earlier(child, i))
                break;
            std::swap(heap_[i], heap_[child]);
        }
        return first;
    }

  private:
    bool earlier(size_t a, size_t b) const {
        return heap_[a].hour < heap_[b].hour;
    }
    std::vector<Event> heap_;
};

class Plan {
  public:
    void add(const std::string &name, int hours) {
        if (hours < 1 || !tasks_.insert({name, {name, hours, {}}}).second)
            die("bad task " + name);
        width_ = std::max(width_, name.size());
    }

    void order(const std::string &name, const std::string &first) {
        known(first);
        known(name).needs.insert(first);
    }

    void relabel(const std::string &name, const std::string &label) {
        known(name).label = label;
        width_ = std::max(width_, label.size());
    }

    void cancel(const std::string &name) {
        tasks_.erase(name);
        for (auto &other : tasks_)
            other.second.needs.erase(name);
    }

    void schedule(size_t workers) {
        Agenda agenda;
        for (start_tasks(agenda, workers); agenda.size() > 0; start_tasks(agenda, workers))
            finish(agenda.take_first());
    }

    void print() const {
        for (const auto &[name, task] : tasks_) {
            if (!task.done)
                die(name + " waits for ever");
            std::cout << padded(task.label) << task.start << " to " << task.start + task.hours
                      << "\n";
        }
        std::cout << "hours: " << now_ << "\n";
    }

  private:
    Task &known(const std::string &name) {
        auto place = tasks_.find(name);
        if (place == tasks_.end())
            die("no task " + name);
        return place->second;
    }

    bool is_ready(const Task &task) const {
        for (const std::string &need : task.needs)
            if (!tasks_.at(need).done)
                return false;
        return task.start < 0;
    }

    void start_tasks(Agenda &agenda, size_t workers) {
        for (auto &[name, task] : tasks_) {
            if (agenda.size() < workers && is_ready(task)) {
                task.start = now_;
                agenda.add({now_ + task.hours, &task});
            }
        }
    }

    void finish(Event event) {
        assert(event.hour >= now_);
        now_ = event.hour;
        event.task->done = true;
    }

    std::string padded(const std::string &label) const {
        return label + std::string(width_ - label.size() + 1, ' ');
    }

    std::map<std::string, Task> tasks_;
    size_t width_ = 0;
    long now_ = 0;
};

void obey(Plan &plan, const std::string &line) {
    std::istringstream words(line);
    std::string verb, name, rest;
    words >> verb >> name >> std::ws;
    std::getline(words, rest);
    if (verb == "task")
        plan.add(name, std::atoi(rest.c_str()));
    else if (verb == "after")
        plan.order(name, rest);
    else if (verb == "label")
        plan.relabel(name, rest);
    else if (verb == "cancel")
        plan.cancel(name);
    else if (!verb.empty() && verb[0] != '#')
        die("cannot " + verb);
}

} // namespace

int main(int argc, char **argv) {
    std::ifstream file(argc == 3 ? argv[1] : "");
    if (!file || std::atoi(argv[2]) < 1)
        die("usage: planner FILE WORKERS");
    Plan plan;
    for (std::string line; std::getline(file, line);)
        obey(plan, line);
    plan.schedule(std::atoi(argv[2]));
    plan.print();
}
