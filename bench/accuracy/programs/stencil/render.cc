#include "stencil.h"

#include <cctype>

enum class Style {
    PLAIN,
    UPPER,
    TITLE,
    QUOTED
};

static std::string upper(std::string text) {
    for (char &letter : text)
        letter = std::toupper(static_cast<unsigned char>(letter));
    return text;
}

static Filter filter_for(Style style) {
    switch (style) {
    case Style::PLAIN:
        return [](std::string text) { return text; };
    case Style::UPPER:
        return upper;
    case Style::TITLE:
        return [](std::string text) { return text.replace(0, 1, upper(text.substr(0, 1))); };
    case Style::QUOTED:
        return [](std::string text) { return '"' + text + '"'; };
    }
    return {};
}

Filter filter_named(const std::string &name) {
    static const std::map<std::string, Style> styles = {{"", Style::PLAIN},
                                                        {"upper", Style::UPPER},
                                                        {"title", Style::TITLE},
                                                        {"quoted", Style::QUOTED}};
    if (!styles.count(name))
        die("no filter " + name);
    return filter_for(styles.at(name));
}

static std::string value_of(const Values &values, const std::string &key) {
    auto place = values.find(key);
    return place == values.end() ? "" : place->second;
}

static void render_block(const Block &block, const Values &values, std::string &out) {
    for (const auto &node : block) {
        if (node->kind == Node::TEXT)
            out += node->text;
        else if (node->kind == Node::FIELD)
            out += node->filter(value_of(values, node->text));
        else if (node->kind == Node::USE)
            render_block(*node->part, values, out);
        else if (!value_of(values, node->text).empty())
            render_block(node->body, values, out);
    }
}

std::string Template::render(const Values &values) const {
    std::string out;
    render_block(top_, values, out);
    return out;
}
