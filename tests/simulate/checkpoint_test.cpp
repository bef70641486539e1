#include "host/simulate/checkpoint.hpp"

#include <gmock/gmock.h>

#include "host/simulate/encoding.hpp"
#include "host/simulate/wave_runner.hpp"
#include "tests/simulate/support.hpp"
#include "tests/support/within.hpp"

namespace sgdsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Time is up after the first call to the back end.
const std::string kOneCall = " --max-seconds 1e-9 ";

class Resume : public WithTables {
 protected:
  /// Repeats the command, one call to the back end at a time, until the run ends by itself.
  Result run_in_pieces(const std::string& arguments) {
    for (pieces_ = 1;; ++pieces_) {
      Result result = run_with(arguments + kOneCall + checkpoint_);
      if (result.timing->stopped_by != StoppedBy::max_seconds) return result;
    }
  }

  void expect_refusal(const std::string& arguments, const std::string& cause,
                      const std::string& file = "run") const {
    const std::string before = folder_.read(file);
    EXPECT_THAT([&] { run_with(arguments + checkpoint_); },
                testing::ThrowsMessage<InvalidInput>(HasSubstr(cause)));
    EXPECT_EQ(folder_.read(file), before);
  }

  std::string checkpoint_ = path("--checkpoint", "run");
  int pieces_ = 0;
};

TEST_F(Resume, GivesTheBitsOfAnUnbrokenRunWhereverItPaused) {
  const std::string study =
      "--chains 40 --threads 1 --batch 1,2 --step-size 0.1,0.2 --steps 70,600 --decompose --mle";
  for (const std::string& arguments : {"--dim 3 " + study, three_rows_ + study + " --stationary"}) {
    std::filesystem::remove(folder_ / "run");
    EXPECT_TRUE(agree(run_in_pieces(arguments), run_with(arguments), 0));
    EXPECT_GT(pieces_, 20);
  }
}

TEST_F(Resume, GivesTheBitsOfAnUnbrokenCurve) {
  const std::string arguments = "--dim 2 --steps 60 --curve 30 --chains 5";
  EXPECT_TRUE(agree(run_in_pieces(arguments), run_with(arguments), 0));
}

TEST_F(Resume, StopsWhereAnUnbrokenRunMeetsItsRelError) {
  const std::string arguments = "--dim 2 --steps 20 --chains 256 --rel-error 0.01";
  EXPECT_TRUE(agree(run_in_pieces(arguments), run_with(arguments), 0));
}

TEST_F(Resume, SavesWhenInterrupted) {
  const std::string arguments = "--dim 2 --steps 1e13 --chains 3";
  bool began = false;
  const Monitor monitor{
      [&](const Progress& progress) { began = began || progress.stage == "simulating"; },
      [&] { return began; }};
  EXPECT_THROW(run_with(arguments + checkpoint_, monitor), Interrupted);
  EXPECT_EQ(Checkpoint(folder_ / "run", 0).stored()->unfinished.waves.size(), 1);
}

TEST_F(Resume, RunsNothingMoreOnceFinished) {
  const Result first = run_with("--dim 2 --steps 20 --chains 300" + checkpoint_);
  const std::string file = folder_.read("run");
  const Result fewer = run_with("--dim 2 --steps 20 --chains 200" + checkpoint_);
  EXPECT_TRUE(agree(fewer, first, 0));
  EXPECT_EQ(fewer.timing->seconds, first.timing->seconds);
  EXPECT_THAT(fewer.warnings, Contains(HasSubstr("holds 300 chains")));
  EXPECT_EQ(folder_.read("run"), file);
}

TEST_F(Resume, ExtendsAFinishedRun) {
  for (const std::string goal :
       {"--chains 3000", "--chains 4096", "--rel-error 0.01", "--rel-error 0.004"}) {
    const std::string arguments = "--dim 3 --steps 20 --mle --stationary " + goal;
    EXPECT_TRUE(agree(run_with(arguments + checkpoint_), run_with(arguments), kReordering)) << goal;
  }
}

TEST_F(Resume, MovesUpToF64WhenExtendedPastF32) {
  const std::string common = "--dim 1 --start optimum --step-size 5e-8 --steps 20000 --chains ";
  ASSERT_EQ(run_with(common + "16" + checkpoint_).timing->precision, "f32");
  const Result extended = run_with(common + "4096" + checkpoint_);
  EXPECT_EQ(extended.timing->precision, "f64");
  EXPECT_THAT(extended.warnings, Contains(HasSubstr("the first 16 chains ran in f32")));
  EXPECT_EQ(run_with(common + "16" + checkpoint_).timing->precision, "f64");
}

TEST_F(Resume, KeepsSavedChainsBesideTheCheckpoint) {
  const std::string common = three_rows_ + "--steps 300 --save-chains --chains ";
  run_with(common + "50" + path("--out", "first") + checkpoint_);
  // As if a kill had come between a wave's rows and its checkpoint.
  folder_.write("run.chains", folder_.read("run.chains") + "half a row");
  run_in_pieces(common + "90" + path("--out", "pieces"));
  run_with(common + "90" + path("--out", "whole"));
  EXPECT_EQ(folder_.read("pieces/last.npy"), folder_.read("whole/last.npy"));
  EXPECT_EQ(folder_.read("pieces/average.npy"), folder_.read("whole/average.npy"));

  const std::string more = common + "100" + path("--out", "more");
  std::string rows = folder_.read("run.chains");
  rows.back() ^= 1;
  folder_.write("run.chains", rows);
  expect_refusal(more, "has lost chains", "run.chains");
  folder_.write("run.chains", "a file of the user's own");
  expect_refusal(more, "is not a checkpoint's file", "run.chains");
  std::filesystem::remove(folder_ / "run.chains");
  expect_refusal(more, "is missing");
}

TEST_F(Resume, RefusesSavedChainsWhoseCheckpointIsGone) {
  const std::string arguments = "--dim 2 --steps 20 --chains 9 --save-chains" + path("--out", "o");
  // As a kill before the first save leaves things.
  folder_.write("run.chains", "sgdsim chains 1\n");
  folder_.write(".run.sgdsim-lock", "");
  run_with(arguments + checkpoint_);
  std::filesystem::remove(folder_ / "run");
  expect_refusal(arguments, "without its checkpoint", "run.chains");
}

TEST_F(Resume, RefusesAFileThatAnotherRunIsUsing) {
  const std::string arguments = "--dim 2 --steps 20 --chains 9";
  std::filesystem::create_symlink("run", folder_ / "link");
  for (const char* name : {"run", "link"}) {
    {
      const Checkpoint other(folder_ / name, 60);
      expect_refusal(arguments, "in use by another run");
      expect_refusal(arguments, "in use by another run");
    }
    run_with(arguments + checkpoint_);
  }
  EXPECT_FALSE(exists(folder_ / ".run.sgdsim-lock"));
}

TEST_F(Resume, RunsWhereNoLockCanBeHad) {
  std::filesystem::create_directory(folder_ / ".run.sgdsim-lock");
  EXPECT_EQ(simulated_by("--dim 2 --steps 20 --chains 9" + checkpoint_).chains, 9);
}

TEST_F(Resume, KeepsALinkAndItsFilesPermissions) {
  namespace fs = std::filesystem;
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::create_symlink("target", folder_ / "run");
  run_with("--dim 2 --steps 20 --chains 9" + checkpoint_);
  fs::permissions(folder_ / "target", kPrivate);
  run_with("--dim 2 --steps 20 --chains 10" + checkpoint_);
  EXPECT_TRUE(is_symlink(folder_ / "run"));
  EXPECT_EQ(fs::status(folder_ / "target").permissions(), kPrivate);
  EXPECT_EQ(Checkpoint(folder_ / "target", 0).stored()->finished.chains, 10);
}

// H = I, so another machine might find any basis at all.
TEST_F(Resume, ReturnsToTheBasisThatItBeganIn) {
  const std::string problem = data("round.csv", "1,1,3\n1,-1,0\n-1,1,2\n-1,-1,1\n");
  Problem turned = make_problem(options_of(problem), 1);
  ProblemRecord record = record_of(turned);
  record.eigenvectors << 0.6, 0.8, 0.8, -0.6;
  adopt_basis(record, turned);
  const Loaded elsewhere(turned);
  std::optional<Checkpoint> checkpoint(std::in_place, folder_ / "run", 60);
  simulate(elsewhere.engine,
           {.schedules = {{0.1, 1, 20, 10}},
            .details = {Detail::matrices},
            .start = make_start({}, turned).error,
            .precision = Precision::f64},
           {.chains = 500}, {.checkpoint = &*checkpoint});
  checkpoint.reset();

  const std::string arguments = problem + "--step-size 0.1 --steps 20 --precision f64 --chains 900";
  EXPECT_TRUE(agree(run_with(arguments + checkpoint_), run_with(arguments), kReordering));
}

TEST_F(Resume, RefusesAnotherRunsFile) {
  const std::string base = "--dim 2 --step-size 0.1 --steps 20 --precision f32 --chains 9 ";
  run_with(base + checkpoint_);
  for (const std::string change :
       {"--design uniform", "--dim 3", "--spectrum 1,0.5001", "--optimum 2", "--noise 2",
        "--noise-growth 1", "--step-size 0.100001", "--steps 21", "--tail-start 9", "--batch 2",
        "--start 0.5", "--seed 1", "--precision f64", "--decompose", "--mle", "--stationary",
        "--risks-only"}) {
    expect_refusal(base + change, change.substr(0, change.find(' ')));
  }
  expect_refusal(base + "--save-chains" + path("--out", "out"), "--save-chains");
  expect_refusal(base + "--steps 20,30", "number of points");
}

TEST_F(Resume, KnowsATableByItsNumbersAndNotItsName) {
  const std::string rest = "--steps 20 --chains 9 ";
  const Result first = run_with(three_rows_ + rest + checkpoint_);
  EXPECT_TRUE(agree(
      run_with(data("copy.csv", "a;b;y\n1;0;1\n0;1;2\n1;1;6.0\n") + rest + checkpoint_), first, 0));
  expect_refusal(data("edited.csv", "1,0,1\n0,1,2\n1,1,6.000000000001\n") + rest, "its data");
  expect_refusal(data("sorted.csv", "0,1,2\n1,0,1\n1,1,6\n") + rest, "its data");
  expect_refusal(three_rows_ + rest + "--standardize", "--standardize");
}

TEST_F(Resume, RefusesAFileThatIsDamagedOrNoCheckpoint) {
  const std::string arguments = "--dim 2 --steps 20 --chains 9";
  run_with(arguments + checkpoint_);
  const std::string good = folder_.read("run");
  for (std::size_t byte = 20; byte < good.size(); byte += 37) {
    std::string flipped = good;
    flipped[byte] ^= 4;
    for (const std::string& bad : {flipped, good.substr(0, byte), good + good.substr(byte)}) {
      folder_.write("run", bad);
      expect_refusal(arguments, "damaged");
    }
  }
  for (const std::string other : {"", "x,y\n1,2\n"}) {
    folder_.write("run", other);
    expect_refusal(arguments, "is not an sgdsim checkpoint");
  }
  folder_.write("run", "sgdsim checkpoint 12\n" + good.substr(20));
  expect_refusal(arguments, "newer format");
}

TEST_F(Resume, FindsAnUnwritablePathBeforeAnyChainRuns) {
  EXPECT_THROW(run_with("--dim 2 --steps 1e13" + path("--checkpoint", "absent/run")),
               ResourceFailure);
}

// Every release must open this file. It holds 40 finished chains, and 24 more in a wave that
// another back end saved.
TEST_F(Resume, OpensTheStoredSampleOfFormatOne) {
  std::filesystem::copy(SGDSIM_SOURCE_DIR "/tests/simulate/format-1.checkpoint", folder_ / "run");
  const std::string common = three_rows_ +
                             "--batch 1,2 --step-size 0.25 --steps 12,64 --seed 7 --precision f64 "
                             "--decompose --mle --stationary --chains ";
  constexpr double kRounding = 1e-10;
  EXPECT_TRUE(agree(run_with(common + "1" + checkpoint_), run_with(common + "40"), kRounding));
  EXPECT_TRUE(agree(run_with(common + "64" + checkpoint_), run_with(common + "64"), kRounding));
}

// Release 0.1.0 saved this wave partway along its curve, with no sums folded.
TEST_F(Resume, GoesOnFromTheStoredSampleOfAnUnfoldedCurve) {
  std::filesystem::copy(SGDSIM_SOURCE_DIR "/tests/simulate/mid-curve.checkpoint", folder_ / "run");
  const Snapshot stored = *Checkpoint(folder_ / "run", 60).stored();
  const Loaded loaded(make_problem(options_of("--dim 2"), 1), "scalar");
  WaveRunner resumed(loaded.engine, stored.experiment, 2);
  resumed.restore(decode<WaveState>(stored.unfinished.waves.at(0)));
  ASSERT_GT(resumed.fraction(), 0.5);
  ASSERT_LT(resumed.fraction(), 0.75);
  resumed.work_until(HUGE_VAL);

  const Tally found = resumed.harvest().tally;
  const Tally expected = simulate(loaded.engine, stored.experiment, {.chains = 2}).points;
  for (std::size_t point = 0; point < expected.size(); ++point) {
    const auto risk = [point](const Tally& tally) { return tally[point].average.error.risk.mean; };
    EXPECT_TRUE(within(risk(found) / risk(expected), 1, kReordering)) << point;
  }
}

}  // namespace
}  // namespace sgdsim::test
