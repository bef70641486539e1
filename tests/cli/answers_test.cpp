#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/cli/program.hpp"
#include "tests/support/within.hpp"

namespace sgdsim::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kHalving = "sgdsim run --data a.csv --start 1 --step-size 0.5 --chains 4 ";

class Answers : public Program {
 protected:
  /// The parser is strict, so NaN or Infinity would throw.
  [[nodiscard]] json result(const std::string& script) const {
    const Outcome outcome = shell(script + " --json");
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome.err;
    EXPECT_EQ(outcome.err, "");
    return json::parse(outcome.out);
  }

  [[nodiscard]] json point(const std::string& script) const {
    return result(script).at("points").at(0);
  }

  [[nodiscard]] json average(const std::string& script) const {
    return point(script).at("simulated").at("average");
  }

  [[nodiscard]] double mean(const std::string& script) const {
    return average(script).at("mean").at(0);
  }

  [[nodiscard]] std::vector<double> numbers_in(const std::string& npy) const {
    const std::string bytes = folder.read(npy);
    const std::size_t header = bytes.find('\n') + 1;
    std::vector<double> numbers((bytes.size() - header) / sizeof(double));
    std::memcpy(numbers.data(), bytes.data() + header, bytes.size() - header);
    return numbers;
  }
};

TEST_F(Answers, TheWindowRunsFromItsStartToBeforeTheLastIterate) {
  const std::string run = kHalving;
  EXPECT_EQ(mean(run + "--tail-start 0 --steps 2"), 0.75);
  EXPECT_EQ(mean(run + "--tail-start 1 --steps 3"), 0.375);
  EXPECT_EQ(mean(run + "--tail-start 0 --steps 1"), 1);
  expect_refusal(run + "--tail-start 2 --steps 2", 2, "nothing to average");
}

TEST_F(Answers, AReportIsTheSameWhetherOrNotTheMatricesAreKept) {
  const std::string predict = "sgdsim predict --spectrum 3,0,1,2 --steps 300";
  const Outcome kept = shell(predict + " --out kept");
  EXPECT_THAT(kept.out, StartsWith(shell(predict).out));
  EXPECT_THAT(kept.out, HasSubstr("sandwich"));
  EXPECT_EQ(point(predict).at("exact").at("last").at("covariance").size(), 4);
}

TEST_F(Answers, SumsKeepGrowingPastTwoToThe24) {
  for (const std::string precision : {"f32", "f64"}) {
    const std::string run =
        "sgdsim run --data a.csv --start 1 --tail-start 0 --threads 1 --precision " + precision;
    const json many = average(run + " --steps 1 --chains 2e7");
    EXPECT_TRUE(within(many["mean"][0], 1, 1e-12));
    EXPECT_TRUE(within(many["risk"], 0.5, 1e-12));
    EXPECT_TRUE(
        within(mean(run + " --steps 2e7 --chains 1 --step-size 9.094947017729282e-13"), 1, 1e-4));
  }
}

TEST_F(Answers, ALargeTargetDoesNotCancelTheCovariance) {
  folder.write("f32.csv", "1,9999\n1,10001\n");
  folder.write("f64.csv", "1,99999999\n1,100000001\n");
  for (const std::string precision : {"f32", "f64"}) {
    const json estimate = average(
        "sgdsim run --step-size 0.5 --steps 2 --tail-start 1 --chains 1e5"
        " --data " +
        precision + ".csv --precision " + precision);
    EXPECT_TRUE(within(estimate["covariance"][0][0], 0.25, 0.0025));
  }
}

TEST_F(Answers, DivergenceIsSaidFirstAndNeverClipped) {
  const std::string doubling =
      "sgdsim run --data a.csv --start 1 --step-size 3 --steps 51 --tail-start 50";
  EXPECT_EQ(mean(doubling), std::ldexp(1, 50));
  for (const std::string& run :
       {doubling, std::string("sgdsim run --dim 1 --step-size 0.8 --steps 100")}) {
    EXPECT_THAT(shell(run).out, StartsWith("unstable: "));
    EXPECT_EQ(point(run)["verdict"].get<std::string>(), "unstable");
    EXPECT_EQ(shell(run + " --require-pass").status, 4);
  }
}

// Each last iterate spells out its chain's 50 draws in binary.
TEST_F(Answers, NoTwoChainsOfTwoSeedsShareTheirDraws) {
  std::set<double> distinct;
  for (const std::string seed : {"1", "2"}) {
    const json estimate = average(
        "sgdsim run --data b.csv --step-size 0.5 --steps 51 --tail-start 50 --precision f64 "
        "--chains 1e5 --save-chains --out out --seed " +
        seed);
    EXPECT_TRUE(within(estimate["covariance"][0][0], 1.0 / 3, 0.02 / 3));
    for (const double weight : numbers_in("out/average.npy")) distinct.insert(weight);
  }
  EXPECT_EQ(distinct.size(), 200'000);
}

TEST_F(Answers, WithoutAGpuTheCpuIsAnnouncedAndCudaIsRefused) {
  const std::string hidden = "CUDA_VISIBLE_DEVICES= ";
  const std::string run = hidden + kHalving + "--tail-start 0 --steps 2";
  EXPECT_EQ(shell(hidden + "sgdsim --help").status, 0);
  EXPECT_EQ(mean(run + " --backend cpu"), 0.75);
  EXPECT_EQ(mean(run), 0.75);
  const json timing = result(run)["timing"];
  EXPECT_EQ(timing["backend"].get<std::string>(), "cpu");
  const std::string reason = timing["backend_reason"];
  EXPECT_THAT(reason, HasSubstr("CUDA"));
  EXPECT_THAT(shell(run).out, HasSubstr(reason));
  EXPECT_THAT(shell(hidden + "sgdsim devices").out, HasSubstr(reason));
  EXPECT_EQ(result(hidden + "sgdsim devices")["available"].size(), 1);
  expect_refusal(run + " --backend cuda", 3, "--backend cpu");
}

#ifdef __x86_64__
TEST_F(Answers, ProcessorsWithoutAvxOrAvx2GiveTheSame) {
  if (shell("command -v qemu-x86_64").status != 0) GTEST_SKIP() << "qemu-user is not installed";
  // OPENBLAS_CORETYPE, where it is set, names kernels for the real processor.
  for (const std::string processor : {"qemu64", "Nehalem", "SandyBridge"}) {
    EXPECT_EQ(mean("2>/dev/null qemu-x86_64 -U OPENBLAS_CORETYPE -cpu " + processor +
                   " " SGDSIM_BINARY_DIR "/" + kHalving + "--tail-start 0 --steps 2 --backend cpu"),
              0.75);
  }
}
#endif

TEST_F(Answers, AStationaryCovarianceIsGivenOnlyWhereThereIsOne) {
  const json points = result("sgdsim predict --data b.csv --step-size 1,2,3")["points"];
  EXPECT_TRUE(within(points[0]["exact"]["stationary"]["covariance"][0][0], 1, 1e-12));
  for (const int k : {1, 2}) {
    EXPECT_FALSE(points[k]["stable"].get<bool>());
    EXPECT_TRUE(points[k]["exact"].at("stationary").is_null());
  }
  const std::string singular = R"(printf '1,1,1\n2,2,2\n' | sgdsim predict --data -)";
  EXPECT_THAT(shell(singular).out, HasSubstr("2 features of rank 1"));
  EXPECT_TRUE(within(point(singular)["exact"]["stationary"]["trace"], 0, 1e-20));
}

TEST_F(Answers, AHeaderOrALineEndingChangesNothing) {
  for (const char* text : {"a,b,y\n1,0,1\n0,1,2\n1,1,6\n", "1,0,1\n0,1,2\n1,1,6\n",
                           "a,b,y\r\n1,0,1\r\n0,1,2\r\n1,1,6\r\n", "1,0,1\n0,1,2\n1,1,6"}) {
    folder.write("t.csv", text);
    const json problem = result("sgdsim inspect --data t.csv")["problem"];
    EXPECT_EQ(problem["rows"].get<int>(), 3);
    EXPECT_TRUE(within(problem["optimum"][0], 2, 1e-12));
    EXPECT_TRUE(within(problem["optimum"][1], 3, 1e-12));
  }
}

TEST_F(Answers, WhatIsUndefinedOrOverflowsIsNull) {
  EXPECT_TRUE(average("sgdsim run --data b.csv --chains 1").at("risk_se").is_null());
  EXPECT_TRUE(result("sgdsim run --data a.csv --steps 9")["problem"].at("rho_misspec").is_null());
  const std::string overflowing =
      "sgdsim run --data a.csv --start 1 --step-size 3 --steps 2000 --tail-start 0 --chains 8";
  const json found = point(overflowing);
  EXPECT_TRUE(found["exact"]["average"].at("risk").is_null());
  EXPECT_EQ(found["simulated"]["diverged_chains"].get<int>(), 8);
  EXPECT_THAT(shell(overflowing).out, AllOf(HasSubstr("overflow"), HasSubstr("diverged")));
}

TEST_F(Answers, TheSettingsRepeatTheRun) {
  for (const std::string problem :
       {"--data d.csv --ignore a --intercept", "--spectrum 2,1 --noise 0.1"}) {
    const json first = result(
        "sgdsim run --step-size 0.1/R2,30% --samples 90 --batch 1,3 --curve 3 "
        "--seed 7 --chains 64 " +
        problem);
    std::string config;
    for (const auto& [name, value] : first["settings"].items()) {
      if (!value.is_null()) config += name + " = " + value.dump() + '\n';
    }
    folder.write("again.toml", config);
    EXPECT_TRUE(result("sgdsim run --config again.toml")["points"] == first["points"]) << config;
  }
}

TEST_F(Answers, OneConfigServesEveryCommandAndTheCommandLineWins) {
  folder.write("study/a.toml", "data = '../d.csv'\nintercept = true\nsteps = 50\nchains = 8\n");
  for (const std::string command : {"run", "predict", "inspect", "bounds", "plan --samples 99"}) {
    EXPECT_EQ(result("sgdsim " + command + " --config study/a.toml")["problem"]["dim"].get<int>(),
              3);
  }
  const json changed = result("sgdsim predict --samples 7 --intercept=false --config study/a.toml");
  EXPECT_EQ(changed["problem"]["dim"].get<int>(), 2);
  EXPECT_EQ(changed["points"][0]["steps"].get<int>(), 7);
}

TEST_F(Answers, ThePlansCommandRunsThePlan) {
  folder.write("it's mine.csv", folder.read("d.csv"));
  const std::string planning =
      "sgdsim plan --data \"it's mine.csv\" --start -1,2 --batch 2 --samples 400";
  const std::string text = shell(planning).out;
  const std::size_t start = text.find("sgdsim run ");
  ASSERT_NE(start, std::string::npos) << text;
  const json plan = result(planning)["plan"];
  const double risk = (plan["recommend_safe"] ? plan["safe"] : plan)["risk"];
  const json tried = point(text.substr(start, text.find('\n', start) - start));
  EXPECT_TRUE(within(tried["exact"]["average"]["risk"], risk, 1e-8 * risk));
}

TEST_F(Answers, TheStatusTellsAPassFromAFailAndFromFallingShort) {
  const std::string study = " --data d.csv --steps 20 --step-size ";
  EXPECT_EQ(shell("sgdsim run --save-chains --out out --require-pass" + study + "0.1").status, 0);
  EXPECT_EQ(shell("sgdsim check --last out/last.npy" + study + "0.1").status, 0);
  EXPECT_EQ(shell("sgdsim check --last out/last.npy" + study + "0.2").status, 1);
  EXPECT_EQ(shell("sgdsim run --chains 4" + study + "0.1").status, 0);
  EXPECT_EQ(shell("sgdsim run --chains 4 --require-pass" + study + "0.1").status, 4);
  EXPECT_EQ(shell("sgdsim run --rel-error 1e-9 --max-seconds 0.05" + study + "0.1").status, 4);
  EXPECT_EQ(shell("sgdsim plan --data d.csv --risk 1e-30").status, 4);
}

}  // namespace
}  // namespace sgdsim::test
