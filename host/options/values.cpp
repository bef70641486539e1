#include "host/options/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "host/support/text.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {

std::string to_text(const Scalar& value) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

std::string to_text(const Setting& value) {
  if (const auto* one = std::get_if<Scalar>(&value)) return to_text(*one);
  std::vector<std::string> texts;
  for (const Scalar& item : values::items(value)) texts.push_back(to_text(item));
  return fmt::to_string(fmt::join(texts, ","));
}

namespace values {
namespace {

constexpr std::array<std::string_view, 3> kDesigns{"gaussian", "rademacher", "uniform"};
constexpr std::array<std::string_view, 3> kBackends{"auto", "cpu", "cuda"};
constexpr std::array<std::string_view, 3> kPrecisions{"auto", "f32", "f64"};
constexpr std::string_view kPowerLaw = "power:";

[[noreturn]] void refuse(const Scalar& value, std::string_view wanted) {
  throw InvalidInput(fmt::format("cannot be '{}'; give {}", to_text(value), wanted));
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::string lower_case(const Scalar& value) {
  std::string text(trimmed(to_text(value)));
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Removes the suffix, and says whether it was there.
bool strip(std::string& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  if (found) text.resize(text.size() - suffix.size());
  return found;
}

template <class Number>
std::optional<Number> parse(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> number(const Scalar& value) {
  if (const auto* held = std::get_if<double>(&value)) return *held;
  return parse<double>(to_text(value));
}

std::optional<double> finite(const Scalar& value) {
  const std::optional<double> read = number(value);
  return read && std::isfinite(*read) ? read : std::nullopt;
}

/// Moves the decimal point in the text, since a double would round a count past 2^53.
std::optional<std::uint64_t> whole_number(const std::string& text) {
  const std::size_t e = text.find('e');
  const std::optional<short> exponent = e == text.npos ? 0 : parse<short>(text.substr(e + 1));
  if (!exponent || !finite(text)) return std::nullopt;
  std::string digits = text.substr(0, e);
  int zeros = *exponent;
  if (const std::size_t point = digits.find('.'); point != digits.npos) {
    digits.erase(point, 1);
    zeros -= static_cast<int>(digits.size() - point);
  }
  while (zeros < 0 && digits.size() > 1 && strip(digits, "0")) ++zeros;
  if (zeros < 0) return std::nullopt;
  return parse<std::uint64_t>(digits.append(zeros, '0'));
}

/// As in "10.000" and "10,000", or the "000" that is left once the latter is taken for a list.
bool has_thousands_separator(std::string_view text) {
  constexpr std::size_t kGroup = 3;
  if (text.size() < kGroup || text.find_first_not_of("0123456789,.") != text.npos) return false;
  if (text.size() == kGroup) return text.starts_with('0') && parse<int>(text);
  return text.find_last_of(",.") == text.size() - kGroup - 1;
}

template <class Enum>
Enum choice(const Scalar& value, const std::array<std::string_view, 3>& names) {
  const auto* const found = std::ranges::find(names, lower_case(value));
  if (found == names.end()) {
    refuse(value, fmt::format("{}, {} or {}", names[0], names[1], names[2]));
  }
  return static_cast<Enum>(found - names.begin());
}

double entry(const Scalar& item) {
  if (const std::optional<double> read = finite(item)) return *read;
  throw InvalidInput(fmt::format("cannot hold '{}'; give finite numbers", to_text(item)));
}

std::vector<double> numbers(const Setting& setting) {
  std::vector<double> list;
  const auto take = [&](const auto& given) {
    list.resize(given.size());
    std::ranges::transform(given, list.begin(), entry);
  };
  const auto* doubles = std::get_if<std::vector<double>>(&setting);
  doubles != nullptr ? take(*doubles) : take(items(setting));
  if (list.empty()) throw InvalidInput("cannot be an empty list; give one number for each feature");
  return list;
}

}  // namespace

const Scalar& single(const Setting& setting) {
  if (const auto* one = std::get_if<Scalar>(&setting)) return *one;
  throw InvalidInput("cannot be a list; give one value");
}

std::vector<Scalar> items(const Setting& setting) {
  if (std::holds_alternative<std::monostate>(setting)) return {};
  if (const auto* list = std::get_if<std::vector<Scalar>>(&setting)) return *list;
  if (const auto* list = std::get_if<std::vector<double>>(&setting)) {
    return {list->begin(), list->end()};
  }
  const std::string text = to_text(single(setting));
  std::vector<Scalar> list;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t comma = std::min(text.find(',', first), text.size());
    list.emplace_back(std::string(trimmed(std::string_view(text).substr(first, comma - first))));
    first = comma + 1;
  }
  return list;
}

bool flag(const Scalar& value) {
  const std::string text = lower_case(value);
  if (text != "true" && text != "false") refuse(value, "true or false");
  return text == "true";
}

std::string word(const Scalar& value) {
  std::string text = to_text(value);
  if (text.empty()) throw InvalidInput("cannot be empty; give a name");
  return text;
}

std::filesystem::path file(const Scalar& value) { return word(value); }

std::uint64_t count_within(const Scalar& value, std::uint64_t least, std::uint64_t most) {
  const std::string text = lower_case(value);
  if (has_thousands_separator(text)) {
    refuse(value, "a count without commas or points, such as 10000 or 1e4");
  }
  const std::optional<std::uint64_t> read = whole_number(text);
  if (read && least <= *read && *read <= most) return *read;
  if (read ? *read > most : number(value) >= static_cast<double>(most)) {
    refuse(value, fmt::format("at most the limit of {}", with_commas(most)));
  }
  refuse(value, fmt::format("a whole number, {} or more", least));
}

double positive(const Scalar& value) {
  const double read = finite(value).value_or(0);
  if (read <= 0) refuse(value, "a number above 0");
  return read;
}

double non_negative(const Scalar& value) {
  const double read = finite(value).value_or(-1);
  if (read < 0) refuse(value, "a number, 0 or more");
  return read;
}

StepSize step_size(const Scalar& value) {
  std::string text = lower_case(value);
  StepSize::Unit unit = StepSize::Unit::absolute;
  if (strip(text, "%")) {
    unit = StepSize::Unit::percent_of_limit;
  } else if (strip(text, "/r2") || strip(text, "/r^2") || strip(text, "/r²")) {
    unit = StepSize::Unit::inverse_r2;
  }
  const double read = finite(text).value_or(0);
  if (read <= 0) {
    refuse(value,
           "a number above 0, a multiple of 1/R² such as 0.5/R2, or a share of the stability "
           "limit such as 90%");
  }
  return {read, unit};
}

TailStart tail_start(const Scalar& value) {
  std::string text = lower_case(value);
  if (strip(text, "%")) {
    const double percent = finite(text).value_or(-1);
    if (0 <= percent && percent < 100) return TailStart::Percent{percent};
  } else if (whole_number(text)) {
    return count<0>(value);
  }
  refuse(value, "a whole number below the horizon, or a share of it below 100%, such as 25%");
}

Design design(const Scalar& value) { return choice<Design>(value, kDesigns); }
BackendChoice backend(const Scalar& value) { return choice<BackendChoice>(value, kBackends); }
PrecisionChoice precision(const Scalar& value) {
  return choice<PrecisionChoice>(value, kPrecisions);
}

VectorOption start(const Setting& setting) {
  const auto* one = std::get_if<Scalar>(&setting);
  if (one == nullptr) return numbers(setting);
  const std::vector<Scalar> list = items(setting);
  if (number(list.front())) {
    return list.size() == 1 ? VectorOption(numbers(setting).front()) : numbers(setting);
  }
  const std::string text = lower_case(*one);
  VectorOption read = 0.0;
  if (text.starts_with(kPowerLaw)) {
    const std::optional<double> exponent = finite(text.substr(kPowerLaw.size()));
    if (!exponent) refuse(*one, "a number after the colon, such as power:1.5");
    read.value = VectorOption::PowerLaw{*exponent};
  } else if (text == "optimum") {
    read.value = VectorOption::Optimum{};
  } else if (text != "zeros") {
    read.value = file(*one);
  }
  return read;
}

VectorOption vector(const Setting& setting) {
  VectorOption read = start(setting);
  if (std::holds_alternative<VectorOption::Optimum>(read.value)) {
    refuse(single(setting), "a number, a comma list, power:A or a file");
  }
  return read;
}

Scalar write(int value) {
  return value < 0 ? Scalar(static_cast<double>(value)) : static_cast<std::uint64_t>(value);
}

Scalar write(const Source& value) {
  const auto* path = std::get_if<std::filesystem::path>(&value);
  return path != nullptr ? path->string() : "(a table in memory)";
}

Scalar write(const StepSize& value) {
  if (value.unit == StepSize::Unit::absolute) return value.value;
  return fmt::format("{}{}", value.value, value.unit == StepSize::Unit::inverse_r2 ? "/R2" : "%");
}

Scalar write(const TailStart& value) {
  if (const auto* steps = std::get_if<std::uint64_t>(&value.value)) return *steps;
  return fmt::format("{}%", std::get<TailStart::Percent>(value.value).value);
}

Scalar write(Design value) { return std::string(kDesigns.at(static_cast<std::size_t>(value))); }
Scalar write(BackendChoice value) {
  return std::string(kBackends.at(static_cast<std::size_t>(value)));
}
Scalar write(PrecisionChoice value) {
  return std::string(kPrecisions.at(static_cast<std::size_t>(value)));
}

Setting write(const VectorOption& value) {
  struct Writer {
    Setting operator()(double all) const { return all; }
    Setting operator()(const std::vector<double>& list) const { return list; }
    Setting operator()(VectorOption::PowerLaw law) const {
      return fmt::format("{}{}", kPowerLaw, law.exponent);
    }
    Setting operator()(VectorOption::Optimum /*tag*/) const { return std::string("optimum"); }
    Setting operator()(const std::filesystem::path& path) const { return path.string(); }
  };
  return std::visit(Writer{}, value.value);
}

}  // namespace values
}  // namespace sgdsim
