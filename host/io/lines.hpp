#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "host/support/monitor.hpp"

namespace sgdsim {

/// Walks a text whose lines end in LF, CRLF or CR, in any mix. A copy is a bookmark.
class Lines {
 public:
  explicit Lines(std::string_view text = {}, std::uint64_t lines_above = 0)
      : text_(text), feed_(text.find('\n')), number_(lines_above) {}

  [[nodiscard]] bool done() const { return offset_ >= text_.size(); }
  /// Of the line that next() gave last, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::size_t offset() const { return std::min(offset_, text_.size()); }
  [[nodiscard]] std::string_view unread() const { return text_.substr(offset()); }
  /// The same place in a text that starts as this one does.
  [[nodiscard]] Lines within(std::string_view text) const {
    Lines lines = *this;
    lines.text_ = text;
    lines.feed_ = text.find('\n', offset_);
    return lines;
  }

  /// Without its line end.
  std::string_view next() {
    if (feed_ < offset_) feed_ = text_.find('\n', offset_);
    std::string_view line = text_.substr(offset_, feed_ - offset_);
    line = line.substr(0, line.find('\r'));
    const std::size_t start = offset_;
    offset_ += line.size() + 1;
    if (offset_ == feed_) ++offset_;
    if (start / kBytesBetweenChecks != offset_ / kBytesBetweenChecks) interruption_point();
    ++number_;
    return line;
  }

 private:
  static constexpr std::size_t kBytesBetweenChecks = 1 << 22;

  std::string_view text_;
  std::size_t feed_;  ///< The next LF, remembered so that a text without any is searched once.
  std::size_t offset_ = 0;
  std::uint64_t number_;
};

}  // namespace sgdsim
