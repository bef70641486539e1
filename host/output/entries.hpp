#pragma once

#include <cmath>
#include <string_view>
#include <type_traits>

#include "host/options/names.hpp"
#include "host/options/table.hpp"
#include "host/output/fields.hpp"
#include "host/output/json.hpp"
#include "host/output/matrices.hpp"

// A result as its JSON shows it, for each form that is made from it: the text, points.csv and
// Python's objects.
namespace sgdsim {

inline constexpr Eigen::Index kLargestInlineMatrix = 64;
/// The entry that stands in for a larger one.
inline constexpr std::string_view kDiagonal = "covariance_diagonal";

/// The options that one command takes.
struct Settings {
  Command command;
  const Options& options;
};

template <class T>
concept Object = Record<T> || Is<T, Settings>;

template <class T>
concept List = !Is<T, std::string_view> && requires(const T& list) {
  list.begin();
};

/// Calls visit(name, member) on each entry of the object, in order.
void for_each_entry(const Settings& settings, const auto& visit) {
  for (const OptionSpec& option : option_table()) {
    if (option.taken_by(settings.command)) visit(option.name, option.get(settings.options));
  }
}

template <Record Owner>
void for_each_entry(const Owner& record, const auto& visit) {
  if constexpr (Is<Owner, Result> || Is<Owner, Devices>) {
    visit("format", kJsonFormat);
    visit("version", version());
  }
  if constexpr (Is<Owner, Devices>) visit("command", std::string_view("devices"));
  Command command{};
  if constexpr (Is<Owner, Result>) command = record.command;
  for_each_field(record, [&]<class T>(std::string_view name, const T& member, bool written) {
    if constexpr (Is<T, Options>) {
      visit(name, Settings{command, member});
    } else if constexpr (Is<T, std::optional<Decomposition>>) {
      if (member) for_each_entry(*member, visit);
    } else if constexpr (Is<T, Matrix>) {
      if (is_only_diagonal(member)) {
        visit(kDiagonal, Vector(member.reshaped()));
      } else if (member.rows() > kLargestInlineMatrix) {
        visit(kDiagonal, Vector(member.diagonal()));
      } else if (member.size() > 0) {
        visit(name, member);
      }
    } else if constexpr (Is<T, Vector>) {
      if (member.size() > 0) visit(name, member);
    } else if (written) {
      visit(name, member);
    }
  });
}

/// Calls `visit` on what the member stands for: nullptr, a flag, an integer, a finite double, a
/// string_view, a List, a Matrix or an Object.
template <class T>
void with_value(const T& member, const auto& visit) {
  if constexpr (requires { member.has_value(); }) {
    member ? with_value(*member, visit) : visit(nullptr);
  } else if constexpr (requires { member.valueless_by_exception(); }) {
    std::visit([&](const auto& held) { with_value(held, visit); }, member);
  } else if constexpr (Is<T, std::monostate>) {
    visit(nullptr);
  } else if constexpr (Is<T, double>) {
    std::isfinite(member) ? visit(member) : visit(nullptr);
  } else if constexpr (std::is_enum_v<T>) {
    visit(name_of(member));
  } else if constexpr (Is<T, std::string>) {
    visit(std::string_view(member));
  } else {
    visit(member);
  }
}

}  // namespace sgdsim
