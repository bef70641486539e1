#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace sgdsim {

/// Takes the values of a JSON text in turn. It knows the punctuation, numbers and plain strings,
/// and leaves the rest to nlohmann, whose own parser takes four times as long over a large result.
class JsonScanner {
 public:
  /// The text does not go on as was asked.
  struct Mismatch : std::exception {};

  explicit JsonScanner(std::string_view text) : rest_(text) {}

  /// The first byte of what comes next, or 0 at the end.
  char peek();
  bool take_null();
  double number();
  /// It lasts until the next call.
  std::string_view string();
  /// The text of one whole value.
  std::string_view raw();
  void require_end();

  /// visit(name) has to take the member's value.
  void for_each_member(const auto& visit) {
    for_each_within('{', '}', [&] {
      const std::string name(string());
      require(':');
      visit(name);
    });
  }

  /// visit() has to take the item.
  void for_each_item(const auto& visit) { for_each_within('[', ']', visit); }

 private:
  bool take(char sign);
  void require(char sign);
  std::string_view take_bytes(std::size_t count);
  std::string_view quoted();

  void for_each_within(char opening, char closing, const auto& visit) {
    require(opening);
    if (take(closing)) return;
    do visit();
    while (take(','));
    require(closing);
  }

  std::string_view rest_;
  std::string unescaped_;
};

}  // namespace sgdsim
