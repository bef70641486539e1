#pragma once

#include <limits>
#include <string>
#include <string_view>

namespace sgdsim {

/// What the text of one cell means.
struct Cell {
  enum class Kind : char { number, missing, text };

  double value = std::numeric_limits<double>::quiet_NaN();  ///< A number may be NaN too.
  Kind kind = Kind::text;
  bool decimal_comma = false;
  bool mark_proven = false;  ///< Its thousands separators leave no doubt of the decimal mark.
};

/// A number with either decimal mark and any clear thousands separators, TRUE or FALSE, one of the
/// usual marks of a gap, or text.
Cell parse_cell(std::string_view text);

/// Text that was more likely meant as a value than as a name: "1/2", "$5", "#DIV/0!".
bool resembles_value(std::string_view text);

/// An object, since the standard algorithms would call a function through a pointer.
inline constexpr auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Valid UTF-8: other bytes become U+FFFD.
std::string as_utf8(std::string_view bytes);

/// For comparing UTF-8 names in any letter case.
std::wstring lower_case(std::string_view name);

/// A file's text for a message: quoted, short and on one line.
std::string excerpt(std::string_view bytes);

}  // namespace sgdsim
