#include "canvas.h"
#include <fstream>
#include <map>
#include <memory>
#include <sstream>

struct Command;
using Block = std::vector<std::unique_ptr<Command>>;

struct Command {
    std::string op;
    std::vector<std::string> args;
    Block body;
};

struct Pose {
    double x = 0;
    double y = 0;
    int heading = 0;
    int pen = 0;
    bool down = true;
};

static Block parseBlock(std::istream &in) {
    Block block;
    std::string line;
    while (std::getline(in, line)) {
        std::istringstream words(line.substr(0, line.find(';')));
        auto cmd = std::make_unique<Command>();
        if (!(words >> cmd->op))
            continue;
        if (cmd->op == "end")
            break;
        for (std::string word; words >> word;)
            cmd->args.push_back(word);
        if (cmd->op == "repeat" || cmd->op == "to")
            cmd->body = parseBlock(in);
        block.push_back(std::move(cmd));
    }
    return block;
}

class Interpreter {
  public:
    void run(const Block &block) {
        for (const auto &cmd : block)
            execute(*cmd);
    }

    void show() const {
        canvas_.print();
    }

  private:
    int value(const std::string &word) const {
        if (word[0] == ':')
            return scope_.at(word);
        return std::stoi(word);
    }

    int arg(const Command &cmd, size_t i) const {
        return i < cmd.args.size() ? value(cmd.args[i]) : 0;
    }

    void move(int distance) {
        double angle = pose_.heading * M_PI / 180;
        double x = pose_.x + distance * std::sin(angle);
        double y = pose_.y + distance * std::cos(angle);
        if (pose_.down)
            canvas_.line(pose_.x, pose_.y, x, y, inks_.at(pose_.pen));
        pose_.x = x;
        pose_.y = y;
    }

    void selectPen(int number) {
        int count = inks_.size();
        pose_.pen = (number % count + count) % count;
    }

    void restore() {
        if (saved_.empty())
            return;
        pose_ = saved_.back();
        saved_.pop_back();
    }

    void call(const Command &cmd) {
        auto found = procedures_.find(cmd.op);
        if (found == procedures_.end()) {
            std::cerr << "I don't know how to " << cmd.op << '\n';
            return;
        }
        const Command &proc = *found->second;
        std::map<std::string, int> frame = scope_;
        for (size_t i = 1; i < proc.args.size(); i++)
            frame[proc.args[i]] = arg(cmd, i - 1);
        std::swap(scope_, frame);
        run(proc.body);
        scope_ = frame;
    }

    void execute(const Command &cmd) {
        if (cmd.op == "forward") {
            move(arg(cmd, 0));
        } else if (cmd.op == "back") {
            move(-arg(cmd, 0));
        } else if (cmd.op == "right") {
            pose_.heading = (pose_.heading + arg(cmd, 0)) % 360;
        } else if (cmd.op == "left") {
            pose_.heading = (pose_.heading - arg(cmd, 0)) % 360;
        } else if (cmd.op == "penup" || cmd.op == "pendown") {
            pose_.down = cmd.op == "pendown";
        } else if (cmd.op == "pen") {
            selectPen(arg(cmd, 0));
        } else if (cmd.op == "push") {
            saved_.push_back(pose_);
        } else if (cmd.op == "pop") {
            restore();
        } else if (cmd.op == "canvas") {
            canvas_.resize(std::max(1, arg(cmd, 0)), std::max(1, arg(cmd, 1)));
        } else if (cmd.op == "make") {
            scope_[cmd.args.at(0)] = arg(cmd, 1) + arg(cmd, 2);
        } else if (cmd.op == "repeat") {
            for (int n = arg(cmd, 0); n > 0; n--)
                run(cmd.body);
        } else if (cmd.op == "to") {
            procedures_[cmd.args.at(0)] = &cmd;
        } else {
            call(cmd);
        }
    }

    Canvas canvas_{60, 30};
    Pose pose_;
    std::string inks_ = "*#+o.";
    std::vector<Pose> saved_;
    std::map<std::string, int> scope_;
    std::map<std::string, const Command *> procedures_;
};

int main(int argc, char **argv) {
    std::ifstream in(argc > 1 ? argv[1] : "");
    if (!in)
        return 2;
    Block program = parseBlock(in);
    Interpreter interpreter;
    interpreter.run(program);
    interpreter.show();
    return 0;
}
