#include "host/output/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <utility>

#include "host/io/npy_writer.hpp"
#include "host/options/names.hpp"
#include "host/options/table.hpp"
#include "host/output/json.hpp"
#include "host/output/matrices.hpp"
#include "host/support/monitor.hpp"

namespace sgdsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kResult = "result.json";
constexpr const char* kTable = "points.csv";
constexpr const char* kMatrices = "points";
constexpr const char* kChains[] = {"last.npy", "average.npy"};
constexpr std::string_view kStagingPrefix = ".sgdsim.";
constexpr const char* kStagingLock = "lock";
constexpr const char* kRetired = "retired";

/// Runs file-system calls, and words their failure.
template <class Action>
void writing_to(const fs::path& folder, const Action& action) {
  try {
    action();
  } catch (const fs::filesystem_error& error) {
    throw ResourceFailure(fmt::format("cannot write to {}: {}; give --out a writable folder",
                                      folder.string(), error.code().message()));
  }
}

/// A link counts as present even if it leads nowhere, and is never ours.
bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }
bool is_plain_file(const fs::path& path) { return fs::is_regular_file(fs::symlink_status(path)); }

template <class Predicate>
bool is_folder_of(const fs::path& path, Predicate belongs) {
  return fs::is_directory(fs::symlink_status(path)) &&
         std::all_of(fs::directory_iterator(path), {}, belongs);
}

bool holds_only_matrices(const fs::path& folder) {
  return is_folder_of(folder, [](const fs::path& point) {
    return point.filename().string().find_first_not_of("0123456789") == std::string::npos &&
           is_folder_of(point, [](const fs::path& file) {
             return is_plain_file(file) && file.extension() == ".npy" &&
                    is_matrix_name(file.stem().string());
           });
  });
}

/// Empty unless it is a plain file.
std::string first_bytes_of(const fs::path& file) {
  constexpr std::size_t kEnoughForAHeader = 128;
  std::string bytes(is_plain_file(file) ? kEnoughForAHeader : 0, '\0');
  if (!bytes.empty()) std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

bool is_table_of_points(const fs::path& file) {
  return first_bytes_of(file).starts_with("step_size,steps,samples,tail_start,batch,stable,");
}

bool holds_chains_of(const EarlierResult& earlier, const fs::path& file) {
  const std::string header = first_bytes_of(file);
  const auto has_rows = [&](std::uint64_t rows) {
    return header.find(fmt::format("f8', 'fortran_order': False, 'shape': ({}, {})", rows,
                                   earlier.dim)) != std::string::npos;
  };
  // Where time left no chain, the settings have the number that was asked for.
  return earlier.saved_chains && (has_rows(earlier.chains) || has_rows(0));
}

/// Removes what killed commands had staged. Where one was killed among its moves, the earlier
/// output may be in there, so that stays.
void sweep_staging(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
    const bool is_staging = entry.filename().string().starts_with(kStagingPrefix) &&
                            entry.extension() == ".part" &&
                            fs::is_directory(fs::symlink_status(entry, ignored));
    if (!is_staging || !fs::exists(entry / kStagingLock, ignored)) continue;
    if (fs::exists(entry / kRetired, ignored)) continue;
    if (FileLock(entry / kStagingLock).state() != FileLock::State::held) continue;
    fs::remove_all(entry, ignored);
  }
}

std::vector<fs::path> missing_folders(const fs::path& folder) {
  std::vector<fs::path> missing;
  std::error_code unreadable;
  for (fs::path path = folder;
       path.has_relative_path() && !fs::exists(fs::symlink_status(path, unreadable));
       path = path.parent_path()) {
    missing.push_back(path);
  }
  return missing;
}

void require_no_input_within(const fs::path& entry, const Options& options) {
  const fs::path doomed = fs::weakly_canonical(fs::absolute(entry));
  for (const OptionSpec& option : option_table()) {
    const Setting setting = option.names_a_file() ? option.get(options) : Setting();
    if (!std::holds_alternative<Scalar>(setting)) continue;
    std::error_code unreadable;
    const fs::path input = fs::weakly_canonical(fs::absolute(to_text(setting)), unreadable);
    if (std::mismatch(doomed.begin(), doomed.end(), input.begin(), input.end()).first ==
        doomed.end()) {
      throw InvalidInput(
          fmt::format("--out would replace {}, which {} names; choose another folder",
                      to_text(setting), flag_of(option.name)));
    }
  }
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& folder, const Options& options,
                           std::optional<Command> command)
    : options_(options),
      command_(command),
      folder_(folder),
      staging_(folder / fmt::format("{}{:08x}.part", kStagingPrefix, std::random_device{}())),
      created_(missing_folders(folder)),
      cleanup_([this] { tidy(); }) {
  writing_to(folder_, [&] {
    const ExitDelay delay;
    fs::create_directories(folder_);
    std::ignore = earlier_output();
    sweep_staging(folder_);
    fs::create_directory(staging_);
    fs::remove(staging_);
  });
}

const fs::path& OutputFolder::stage() {
  writing_to(folder_, [&] {
    const ExitDelay delay;
    if (fs::create_directory(staging_)) staging_lock_.emplace(staging_ / kStagingLock);
  });
  return staging_;
}

void OutputFolder::commit(const Result& result) {
  writing_to(folder_, [&] {
    write(result);
    swap_in();
  });
}

std::vector<fs::path> OutputFolder::earlier_output() const {
  const std::optional<EarlierResult> earlier =
      is_plain_file(folder_ / kResult) ? recognise_result(folder_ / kResult) : std::nullopt;
  if (earlier && command_ && earlier->command != name_of(*command_)) {
    throw InvalidInput(fmt::format(
        "{} holds the result of sgdsim {}, which {} would replace; give --out another folder",
        folder_.string(), earlier->command, name_of(*command_)));
  }
  std::vector<fs::path> entries;
  const auto claim = [&](const char* name, bool ours) {
    const fs::path entry = folder_ / name;
    require_no_input_within(entry, options_);
    if (!is_present(entry)) return;
    if (!ours) {
      throw InvalidInput(fmt::format(
          "{} is not sgdsim's own output, and would be replaced; move it, or give --out another "
          "folder",
          entry.string()));
    }
    entries.emplace_back(name);
  };
  claim(kResult, earlier.has_value());
  claim(kTable, earlier && is_table_of_points(folder_ / kTable));
  claim(kMatrices, earlier && holds_only_matrices(folder_ / kMatrices));
  for (const char* name : kChains) {
    const bool ours = earlier && holds_chains_of(*earlier, folder_ / name);
    if (options_.save_chains) {
      claim(name, ours);
    } else if (ours) {
      throw InvalidInput(fmt::format(
          "{} holds the saved chains of the result that this would replace; move or delete them, "
          "or give --out another folder",
          (folder_ / name).string()));
    }
  }
  return entries;
}

void OutputFolder::write(const Result& result) {
  AtomicFile json(stage() / kResult);
  std::uint64_t size = 0;
  write_json(result, [&](const std::string& piece) {
    interruption_point();
    json.write_at(std::exchange(size, size + piece.size()), std::as_bytes(std::span(piece)));
  });
  json.commit();
  replace_file(staging_ / kTable, points_csv(result));
  // One flush for all waits for other programs' files too, which only many of our own repay.
  constexpr int kFewPoints = 8;
  const auto has_matrices = [](const Point& point) { return !named_matrices(point).empty(); };
  const Flush flush =
      std::ranges::count_if(result.points, has_matrices) <= kFewPoints ? Flush::now : Flush::later;
  for (std::size_t k = 0; k < result.points.size(); ++k) {
    const fs::path point = staging_ / kMatrices / std::to_string(k);
    for (const auto& [name, matrix] : named_matrices(result.points[k])) {
      interruption_point();
      fs::create_directory(point.parent_path());
      fs::create_directory(point);
      // As in the JSON, where null stands for whatever is not finite.
      const Matrix entries = matrix->array().isFinite().select(*matrix, kUndefined);
      write_npy(point / fmt::format("{}.npy", name), entries, flush);
    }
  }
  if (flush == Flush::later) flush_files(staging_);
}

// result.json leaves first and arrives last, so that a folder which has one is whole.
void OutputFolder::swap_in() {
  const fs::path retired = staging_ / kRetired;
  std::vector<std::pair<fs::path, fs::path>> moves;
  for (const fs::path& name : earlier_output()) {
    // save() has no chains to write, so it keeps those that the run left.
    const bool kept = name.extension() == ".npy" && !is_present(staging_ / name);
    if (!kept) moves.emplace_back(folder_ / name, retired / name);
  }
  for (const char* name : {kChains[0], kChains[1], kMatrices, kTable, kResult}) {
    if (is_present(staging_ / name)) moves.emplace_back(staging_ / name, folder_ / name);
  }
  fs::create_directory(retired);
  const ExitDelay delay;
  auto next = moves.begin();
  try {
    for (; next != moves.end(); ++next) fs::rename(next->first, next->second);
  } catch (const fs::filesystem_error&) {
    for (std::error_code ignored; next != moves.begin();) {
      --next;
      fs::rename(next->second, next->first, ignored);
    }
    throw;
  }
}

void OutputFolder::tidy() {
  staging_lock_.reset();  // NFS cannot remove a folder that holds an open file.
  std::error_code ignored;
  // Under a new name, a thread that is still writing can add nothing to it.
  const fs::path discarded = fs::path(staging_).replace_extension("gone");
  fs::rename(staging_, discarded, ignored);
  fs::remove_all(discarded, ignored);
  for (const fs::path& folder : created_) {
    if (fs::is_directory(folder, ignored)) fs::remove(folder, ignored);  // Only if it is empty.
  }
}

void save(const Result& result, const fs::path& folder) {
  OutputFolder(folder, result.settings).commit(result);
}

}  // namespace sgdsim
