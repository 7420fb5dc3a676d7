// Templates with {{key}}, {{key filter}}, {{if key}}, {{define part}}, {{end}} and {{use part}}.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

using Values = std::map<std::string, std::string>;
using Filter = std::function<std::string(std::string)>;

struct Node;
using Block = std::vector<std::unique_ptr<Node>>;

struct Node {
    enum Kind {
        TEXT,
        FIELD,
        IF,
        USE
    } kind;
    std::string text;
    Filter filter;
    Block body;
    const Block *part;
};

class Template {
  public:
    explicit Template(std::string source);
    std::string render(const Values &values) const;

  private:
    Block parse_block(bool nested);
    void parse_tag(Block &block, const std::string &first, const std::string &second);
    void define(const std::string &name, Block body);

    std::string source_;
    size_t next_ = 0;
    std::map<std::string, std::unique_ptr<Block>> parts_;
    std::vector<std::unique_ptr<Block>> replaced_;
    Block top_;
};

Filter filter_named(const std::string &name);
[[noreturn]] void die(const std::string &message);
