#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "sgdsim/sgdsim.hpp"

// With to_json(Result), the forms for programs. docs/results.md describes them.
namespace sgdsim {

/// Rises when a field of the JSON changes its meaning or goes.
inline constexpr int kJsonFormat = 1;

using TextSink = std::function<void(const std::string& piece)>;

/// The text of to_json(), in pieces of about a megabyte.
void write_json(const Result& result, const TextSink& sink);

std::string to_json(const Devices& devices);

/// A row for each point, and a column for each of the JSON's numbers. It holds no user's text.
std::string points_csv(const Result& result);

struct EarlierResult {
  std::string command;
  bool saved_chains = false;
  std::uint64_t chains = 0;
  std::uint64_t dim = 0;
};

/// Empty unless the file is one that to_json() wrote.
std::optional<EarlierResult> recognise_result(const std::filesystem::path& file);

}  // namespace sgdsim
