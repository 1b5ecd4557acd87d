// Stands in for <format>, which GCC has only from version 13. The engine's headers use nothing
// of it but std::format with plain "{}".
#pragma once
#if __has_include_next(<format>)
#include_next <format>
#else
#include <sstream>
#include <string>
#include <string_view>
namespace std {
template <typename... Values>
string format(string_view pattern, const Values&... values) {
    ostringstream out;
    [[maybe_unused]] auto fill = [&](const auto& value) {
        auto hole = pattern.find("{}");
        if (hole == string_view::npos) return;
        out << pattern.substr(0, hole) << value;
        pattern.remove_prefix(hole + 2);
    };
    (fill(values), ...);
    out << pattern;
    return out.str();
}
}
#endif
