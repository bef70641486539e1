#include "host/support/limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// Smaller requests are not worth reading the limits for.
constexpr double kLeastCheckedBytes = 1 << 24;

/// OpenBLAS maps a buffer of 128 MiB when it first needs one, and tries for ever if it cannot. A
/// thread's stack and heap take address space too.
constexpr double kAddressSpaceReserve = 1 << 28;

struct Ceiling {
  std::string_view name;
  double limit;
  double used;

  [[nodiscard]] double left() const { return std::max(limit - used, 0.0); }
};

/// A cgroup file holds a number of bytes, or "max".
double limit_in(const std::filesystem::path& file) {
  double bytes = 0;
  return std::ifstream(file) >> bytes ? bytes : kUnlimited;
}

/// A group is also bound by each group above it.
double tightest_limit(std::filesystem::path folder, const std::filesystem::path& group,
                      const char* file) {
  double limit = limit_in(folder / file);
  for (const auto& level : group.relative_path()) {
    folder /= level;
    limit = std::min(limit, limit_in(folder / file));
  }
  return limit;
}

/// Lines read "ID:CONTROLLERS:GROUP", with no controllers in cgroup v2.
double cgroup_limit() {
  double limit = kUnlimited;
  std::ifstream lines("/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    if (controllers.empty()) {
      limit = std::min(limit, tightest_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (controllers == "memory") {
      limit =
          std::min(limit, tightest_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return limit;
}

double address_space_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? kUnlimited : static_cast<double>(limit.rlim_cur);
}

Ceiling tightest_ceiling() {
  double mapped_pages = 0;
  double resident_pages = 0;
  double file_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages >> file_pages;
  resident_pages -= file_pages;  // The kernel takes those back when it needs to.
  const auto page = static_cast<double>(::sysconf(_SC_PAGESIZE));
  const auto physical_pages = static_cast<double>(::sysconf(_SC_PHYS_PAGES));
  const std::array ceilings{
      Ceiling{"this machine's memory", physical_pages * page, resident_pages * page},
      Ceiling{"the job's memory limit (cgroup)", cgroup_limit(), resident_pages * page},
      Ceiling{"the address-space limit (ulimit -v)", address_space_limit(),
              mapped_pages * page + kAddressSpaceReserve}};
  return std::ranges::min(ceilings, {}, &Ceiling::left);
}

std::string in_units(double bytes) {
  if (bytes >= 1e12) return fmt::format("{:.1f} TB", bytes / 1e12);
  if (bytes >= 1e9) return fmt::format("{:.1f} GB", bytes / 1e9);
  return fmt::format("{:.0f} MB", bytes / 1e6);
}

}  // namespace

void require_memory(double bytes, std::string_view purpose) {
  if (bytes < kLeastCheckedBytes) return;
  const Ceiling ceiling = tightest_ceiling();
  if (bytes <= ceiling.left()) return;
  throw ResourceFailure(fmt::format(
      "not enough memory for {}: it takes {}, and {} of {} leaves {}; make the problem smaller, or "
      "run it with more memory",
      purpose, in_units(bytes), ceiling.name, in_units(ceiling.limit), in_units(ceiling.left())));
}

// glibc keeps up to twice the largest block that it has unmapped, if that is under 32 MiB: see
// mallopt(3). This changes no setting of the process, and touches no page.
void keep_freed_memory() { ::operator delete(::operator new (std::size_t{31} << 20)); }

}  // namespace sgdsim
