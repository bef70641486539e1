#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "host/options/setting.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

// The one table of options, behind the command line, TOML, Options::set and the JSON's settings.
namespace sgdsim {

constexpr unsigned bit_of(Command command) { return 1U << static_cast<unsigned>(command); }

struct OptionSpec {
  /// The way to one member of Options.
  struct Access {
    void (*assign)(Options&, const Setting&, const std::filesystem::path& folder);
    Setting (*value)(const Options&);
    bool (*given)(const Options&);
  };

  std::string_view group;
  std::string_view name;      ///< As in Options: "step_size".
  std::string_view argument;  ///< Its placeholder in the help; empty for a flag.
  std::string_view fallback;  ///< The default as it would be typed; empty if there is none.
  std::string_view help;
  unsigned commands;  ///< The bit_of() each command that takes it.
  Access access;

  [[nodiscard]] bool taken_by(Command command) const { return (commands & bit_of(command)) != 0; }
  [[nodiscard]] bool names_a_file() const { return argument == "FILE" || argument == "VECTOR"; }
  [[nodiscard]] Setting get(const Options& options) const { return access.value(options); }
  /// Whether it differs from an untouched Options.
  [[nodiscard]] bool given(const Options& options) const { return access.given(options); }
  /// An empty setting clears the option. A relative path is taken to start from `folder`.
  void set(Options& options, const Setting& value, const std::filesystem::path& folder = {}) const;
};

std::span<const OptionSpec> option_table();

/// By "step_size" or "step-size". An unknown name is refused, with the nearest right one.
const OptionSpec& find_option(std::string_view name);

}  // namespace sgdsim
