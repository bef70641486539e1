#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace sgdsim {

/// A string is read as the command line reads it, so "1e6" is a count and "1,2" a list.
using Scalar = std::variant<bool, std::uint64_t, double, std::string>;

/// An option's value on its way from or to TOML, JSON or Python: none, one, or a list. A
/// VECTOR's list may have a million entries, and travels as plain doubles.
using Setting = std::variant<std::monostate, Scalar, std::vector<Scalar>, std::vector<double>>;

/// As it is typed on the command line. A number reads back exactly.
std::string to_text(const Scalar& value);
std::string to_text(const Setting& value);

}  // namespace sgdsim
