#include "host/output/json_scanner.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/output/json.hpp"

namespace sgdsim {

char JsonScanner::peek() {
  const auto is_blank = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
  rest_ = {std::ranges::find_if_not(rest_, is_blank), rest_.end()};
  return rest_.empty() ? '\0' : rest_.front();
}

std::string_view JsonScanner::take_bytes(std::size_t count) {
  if (count == 0 || count > rest_.size()) throw Mismatch();
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

bool JsonScanner::take(char sign) {
  if (peek() != sign) return false;
  take_bytes(1);
  return true;
}

void JsonScanner::require(char sign) {
  if (!take(sign)) throw Mismatch();
}

void JsonScanner::require_end() {
  peek();
  if (!rest_.empty()) throw Mismatch();
}

bool JsonScanner::take_null() {
  constexpr std::string_view kNull = "null";
  if (peek() != kNull.front() || !rest_.starts_with(kNull)) return false;
  take_bytes(kNull.size());
  return true;
}

double JsonScanner::number() {
  peek();
  double value = 0;
  take_bytes(fast_float::from_chars(rest_.begin(), rest_.end(), value).ptr - rest_.begin());
  return value;
}

/// With its quotes.
std::string_view JsonScanner::quoted() {
  if (peek() != '"') throw Mismatch();
  std::size_t end = 1;
  while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
  return take_bytes(end + 1);
}

std::string_view JsonScanner::string() {
  const std::string_view text = quoted();
  const std::string_view within = text.substr(1, text.size() - 2);
  if (std::ranges::all_of(within, needs_no_escape)) return within;
  return nlohmann::json::parse(text).get_to(unescaped_);
}

std::string_view JsonScanner::raw() {
  peek();
  const char* const begin = rest_.begin();
  std::ptrdiff_t depth = 0;
  do {
    if (take('{') || take('[')) {
      ++depth;
    } else if (depth > 0 && (take('}') || take(']'))) {
      --depth;
    } else if (peek() == '"') {
      quoted();
    } else if (depth == 0 || !take(',')) {
      take_bytes(std::min(rest_.find_first_of(",{}[]\" \t\r\n"), rest_.size()));
    }
  } while (depth > 0);
  return {begin, rest_.begin()};
}

}  // namespace sgdsim
