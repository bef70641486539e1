#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "tests/support/shell.hpp"

namespace sgdsim::test {

/// Runs the real program in a folder of its own, which holds three small tables:
/// a.csv, the single row (1, 0); b.csv, the rows (1, 1) and (1, -1); and d.csv, where w* = (2, 3).
class Program : public testing::Test {
 protected:
  Program() {
    folder.write("a.csv", "x,y\n1,0\n");
    folder.write("b.csv", "x,y\n1,1\n1,-1\n");
    folder.write("d.csv", "a,b,y\n1,0,1\n0,1,2\n1,1,6\n");
    std::filesystem::create_directory_symlink(SGDSIM_SOURCE_DIR "/examples", folder / "examples");
  }

  [[nodiscard]] Outcome shell(const std::string& script) const {
    return Shell(script, folder.path()).wait();
  }

  /// Expects no result, and one line on standard error.
  void expect_refusal(const std::string& script, int status, const std::string& words) const {
    SCOPED_TRACE(script);
    const auto before = folder.listing();
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(folder.listing(), before);
  }

  const Scratch folder;
};

}  // namespace sgdsim::test
