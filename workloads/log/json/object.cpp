// simdjson, behind a C interface. It passes over the values that are not asked for, which makes it
// many times faster on a log than a parser that builds a tree.
#include "workloads/log/json/object.h"

#include <simdjson.h>

#include <algorithm>
#include <string>
#include <vector>

namespace json = simdjson::ondemand;

struct json_parser {
    json::parser parser;
    std::string padded, name;
    std::vector<std::string> wanted, values;
};

namespace {

constexpr int MOST_DEPTH = 8;
constexpr std::string_view SPACES = " \t\r\n";

std::string_view trimmed(std::string_view text) {
    return text.substr(0, text.find_last_not_of(SPACES) + 1);
}

// `wants` is asked about each name, with a final dot if it leads to more, and `take` gets values.
template <typename Wants, typename Take>
bool walk(json::object object, std::string &name, int depth, Wants wants, Take take) {
    const size_t outer = name.size();
    for (auto member : object) {
        json::field field;
        std::string_view text;
        json::json_type type{};
        if (std::move(member).get(field) || field.unescaped_key().get(text) ||
            field.value().type().get(type))
            return false;
        name.resize(outer);
        name += text;
        if (type == json::json_type::object) {
            name += '.';
            json::object inner;
            if (depth < MOST_DEPTH && wants(name) &&
                (field.value().get(inner) || !walk(inner, name, depth + 1, wants, take)))
                return false;
        } else if (type != json::json_type::array && wants(name)) {
            if (type != json::json_type::string)
                text = type == json::json_type::null ? "" : trimmed(field.value().raw_json_token());
            else if (field.value().get(text))
                return false;
            take(name, text);
        }
    }
    return true;
}

template <typename Wants, typename Take>
bool parse(json_parser *self, std::string_view text, Wants wants, Take take) {
    if (text.empty() || text.front() != '{' || text.back() != '}')
        return false;
    self->padded = text;
    // Servers copy a client's bytes into their logs, and simdjson takes only UTF-8.
    if (!simdjson::validate_utf8(text)) {
        g_autofree char *valid = g_utf8_make_valid(text.data(), static_cast<gssize>(text.size()));
        self->padded = valid;
    }
    const size_t size = self->padded.size();
    self->padded.append(simdjson::SIMDJSON_PADDING, ' ');
    self->name.clear();
    json::document document;
    json::object object;
    const char *rest = nullptr;
    return !self->parser.iterate(self->padded.data(), size, self->padded.size()).get(document) &&
           !document.get(object) && walk(object, self->name, 0, wants, take) &&
           document.current_location().get(rest) == simdjson::OUT_OF_BOUNDS;
}

} // namespace

json_parser *json_parser_new(void) {
    return new json_parser;
}

void json_parser_free(json_parser *self) {
    delete self;
}

bool json_list_names(json_parser *self, const char *text, size_t size, GPtrArray *names,
                     size_t most) {
    return parse(
        self, {text, size}, [&](const std::string &) { return names->len < most; },
        [&](const std::string &name, std::string_view) {
            if (!g_ptr_array_find_with_equal_func(names, name.c_str(), g_str_equal, nullptr))
                g_ptr_array_add(names, g_strdup(name.c_str()));
        });
}

void json_want(json_parser *self, const char *const *names) {
    self->wanted.clear();
    for (; *names; names++)
        self->wanted.emplace_back(*names);
    self->values.resize(self->wanted.size());
}

bool json_pick(json_parser *self, const char *text, size_t size, const char **values) {
    std::fill_n(values, self->wanted.size(), "");
    auto wants = [&](const std::string &name) {
        const size_t size = name.size();
        for (const std::string &one : self->wanted)
            if (size && one.size() >= size && one[size - 1] == name.back() &&
                (one.size() == size || name.back() == '.') && one.compare(0, size, name) == 0)
                return true;
        return false;
    };
    return parse(self, {text, size}, wants, [&](const std::string &name, std::string_view value) {
        for (size_t i = 0; i < self->wanted.size(); i++)
            if (self->wanted[i] == name)
                values[i] = self->values[i].assign(value).c_str();
    });
}
