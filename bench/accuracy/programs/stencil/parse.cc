#include "stencil.h"

#include <sstream>

static Node &append(Block &block, Node::Kind kind, const std::string &text) {
    block.emplace_back(new Node{kind, text, {}, {}, nullptr});
    return *block.back();
}

Template::Template(std::string source) : source_(std::move(source)) {
    top_ = parse_block(false);
}

Block Template::parse_block(bool nested) {
    Block block;
    for (size_t open; (open = source_.find("{{", next_)) != std::string::npos;) {
        append(block, Node::TEXT, source_.substr(next_, open - next_));
        size_t close = source_.find("}}", open);
        if (close == std::string::npos)
            die("a tag is left open");
        next_ = close + 2;
        std::string first, second;
        std::istringstream(source_.substr(open + 2, close - open - 2)) >> first >> second;
        if (first == "end" && nested)
            return block;
        parse_tag(block, first, second);
    }
    if (nested)
        die("no end");
    append(block, Node::TEXT, source_.substr(next_));
    return block;
}

void Template::parse_tag(Block &block, const std::string &first, const std::string &second) {
    if (first == "if") {
        Block body = parse_block(true);
        append(block, Node::IF, second).body = std::move(body);
    } else if (first == "define") {
        define(second, parse_block(true));
    } else if (first == "use") {
        if (!parts_.count(second))
            die("no part " + second);
        append(block, Node::USE, second).part = parts_[second].get();
    } else {
        append(block, Node::FIELD, first).filter = filter_named(second);
    }
}

void Template::define(const std::string &name, Block body) {
    std::unique_ptr<Block> &part = parts_[name];
    if (part)
        replaced_.push_back(std::move(part));
    part = std::make_unique<Block>(std::move(body));
}
