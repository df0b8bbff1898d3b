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
    uint64_t wanted_sizes = 0; // of those names, and of the objects that lead to them
};

namespace {

constexpr int MOST_DEPTH = 8;
constexpr std::string_view SPACES = " \t\r\n";

std::string_view trimmed(std::string_view text) {
    return text.substr(0, text.find_last_not_of(SPACES) + 1);
}

uint64_t size_bit(size_t size) {
    return uint64_t{1} << size % 64;
}

// A key with no escapes, as nearly all are, is used where it lies.
bool key_of(json::field &field, std::string_view &key) {
    const char *start = field.key().raw(), *end = start;
    while (*end != '"' && *end != '\\')
        end++;
    key = {start, static_cast<size_t>(end - start)};
    return *end == '"' || !field.unescaped_key().get(key);
}

// A name is `outer`, which is empty or ends in a dot, and then a key. `wants` is asked about each,
// and told whether it leads to more. `take` gets the values. Only the names whose bit is in `sizes`
// are looked at.
template <typename Wants, typename Take>
bool walk(json::object object, std::string &outer, int depth, uint64_t sizes, Wants &wants,
          Take &take) {
    const size_t size = outer.size();
    for (auto &&member : object) {
        if (member.error())
            return false;
        json::field &field = member.value_unsafe();
        std::string_view key, text;
        json::json_type type{};
        if (!key_of(field, key))
            return false;
        if (!(sizes & size_bit(size + key.size())))
            continue;
        if (field.value().type().get(type))
            return false;
        const bool leads_on = type == json::json_type::object;
        if (type == json::json_type::array || (leads_on && depth == MOST_DEPTH) ||
            !wants(outer, key, leads_on))
            continue;
        if (leads_on) {
            json::object inner;
            if (field.value().get(inner) ||
                !walk(inner, outer.append(key) += '.', depth + 1, sizes, wants, take))
                return false;
            outer.resize(size);
            continue;
        }
        if (type != json::json_type::string)
            text = type == json::json_type::null ? "" : trimmed(field.value().raw_json_token());
        else if (field.value().get(text))
            return false;
        take(outer, key, text);
    }
    return true;
}

// Whether `name` is that one, or lies inside it if it leads on.
bool matches(std::string_view name, std::string_view outer, std::string_view key, bool leads_on) {
    const size_t size = outer.size() + key.size();
    return (leads_on ? name.size() > size && name[size] == '.' : name.size() == size) &&
           std::equal(key.begin(), key.end(), name.begin() + outer.size(), std::equal_to<>()) &&
           std::equal(outer.begin(), outer.end(), name.begin(), std::equal_to<>());
}

template <typename Wants, typename Take>
bool parse(json_parser *self, std::string_view text, uint64_t sizes, Wants wants, Take take) {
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
           !document.get(object) && walk(object, self->name, 0, sizes, wants, take) &&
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
        self, {text, size}, UINT64_MAX,
        [&](std::string_view, std::string_view, bool) { return names->len < most; },
        [&](std::string_view outer, std::string_view key, std::string_view) {
            const std::string name = std::string(outer).append(key);
            if (!g_ptr_array_find_with_equal_func(names, name.c_str(), g_str_equal, nullptr))
                g_ptr_array_add(names, g_strdup(name.c_str()));
        });
}

void json_want(json_parser *self, const char *const *names) {
    self->wanted.clear();
    for (; *names; names++)
        self->wanted.emplace_back(*names);
    self->wanted_sizes = 0;
    for (const std::string &name : self->wanted)
        for (size_t size = 0; size <= name.size(); size++)
            self->wanted_sizes |= size == name.size() || name[size] == '.' ? size_bit(size) : 0;
    self->values.resize(self->wanted.size());
}

bool json_pick(json_parser *self, const char *text, size_t size, const char **values) {
    std::fill_n(values, self->wanted.size(), "");
    auto wants = [&](std::string_view outer, std::string_view key, bool leads_on) {
        for (const std::string &name : self->wanted)
            if (matches(name, outer, key, leads_on))
                return true;
        return false;
    };
    auto take = [&](std::string_view outer, std::string_view key, std::string_view value) {
        for (size_t i = 0; i < self->wanted.size(); i++)
            if (matches(self->wanted[i], outer, key, false))
                values[i] = self->values[i].assign(value).c_str();
    };
    return parse(self, {text, size}, self->wanted_sizes, wants, take);
}
