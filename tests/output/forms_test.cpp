#include <gmock/gmock.h>

#include <bit>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "host/output/json.hpp"
#include "host/output/json_reader.hpp"
#include "host/output/layout.hpp"
#include "tests/output/sample.hpp"

namespace sgdsim {
namespace {

using nlohmann::json;
using test::sample_result;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Later versions may add fields. One that is changed or gone needs a new format number.
TEST(Json, HoldsEveryFieldOfTheStoredFormat) {
  json stored = json::parse(std::ifstream(SGDSIM_SOURCE_DIR "/tests/output/format-1.json"));
  stored["version"] = version();
  const json written = json::parse(to_json(sample_result()));
  for (const json& change : json::diff(stored, written)) {
    EXPECT_TRUE(change.at("op") == "add") << change.dump();
  }
}

std::string written_again(std::string_view text) {
  return to_json(from_json(text, [](std::size_t, std::string_view) { return Matrix(); }));
}

/// With a name that needs escapes, a matrix that is left out, and megabytes of text.
Result awkward_result() {
  Result result = sample_result();
  result.warnings = {"\"]}\\\n\x7F\U0001F600", ""};
  result.points[0].exact.last.covariance = Vector::LinSpaced(65, 1e-7, 1e17).asDiagonal();
  result.points[0].simulated.value().last.value().decomposition = Decomposition{};
  result.points[0].coefficients.resize(10'000);
  result.points.emplace_back();
  return result;
}

TEST(Json, IsSpelledAsTheLibraryWouldSpellIt) {
  const std::string text = to_json(awkward_result());
  EXPECT_TRUE(text == nlohmann::ordered_json::parse(text).dump(2, ' ', true) + '\n');
}

TEST(Json, ReadsBackAsItWasWrittenInAnyLayout) {
  const std::string text = to_json(awkward_result());
  EXPECT_TRUE(written_again(text) == text);
  json sorted = json::parse(text);
  sorted["points"][0]["a later field"] = {{"a", {1, "]\"", nullptr}}, {"b", json::object()}};
  EXPECT_TRUE(written_again(sorted.dump()) == text);
}

TEST(Json, OtherTextIsRefused) {
  const std::string text = json::parse(to_json(sample_result())).dump();
  for (std::size_t size = 0; size < text.size(); size += 7) {
    EXPECT_THROW(written_again(text.substr(0, size)), InvalidInput) << size;
  }
  EXPECT_THROW(written_again(text + text), InvalidInput);
  EXPECT_THROW(written_again("{\"deep\":" + std::string(100'000, '[')), InvalidInput);
  json ragged = json::parse(text);
  ragged["points"][0]["exact"]["last"]["covariance"][1].erase(0);
  EXPECT_THROW(written_again(ragged.dump()), InvalidInput);
}

TEST(Json, EveryFloatReadsBackExactlyOrIsNull) {
  Result result = sample_result();
  Vector& values = result.problem.value().optimum;
  std::mt19937_64 random(2);
  values = Vector::NullaryExpr(5000, [&] { return std::bit_cast<double>(random()); });
  values.head(4) << kUndefined, kInfinity, -kInfinity, 5e-324;
  const json read = json::parse(to_json(result)).at("problem").at("optimum");
  for (int i = 0; i < values.size(); ++i) {
    EXPECT_TRUE(std::isfinite(values[i]) ? read[i] == values[i] : read[i].is_null()) << values[i];
  }
}

TEST(Json, PastDimension64TheDiagonalStandsInForAMatrix) {
  Result result = sample_result();
  result.points[0].exact.last.covariance = Matrix::Identity(64, 64);
  result.points[0].exact.average.covariance = Matrix::Identity(65, 65);
  const json exact = json::parse(to_json(result))["points"][0]["exact"];
  EXPECT_EQ(exact.at("last").at("covariance").size(), 64);
  EXPECT_FALSE(exact.at("average").contains("covariance"));
  EXPECT_TRUE(exact.at("average").at("covariance_diagonal") == std::vector<double>(65, 1));
}

TEST(Names, StayTextInEveryForm) {
  const std::string name = "=1+1\"\n\x1b[2J\xC2\x9B{}";
  Result result = sample_result();
  result.problem.value().features[0] = result.points[0].coefficients[0].name = name;
  result.points[0].reason = result.warnings[0] = name;
  EXPECT_EQ(json::parse(to_json(result))["problem"]["features"][0].get<std::string>(), name);
  for (const std::string& text : {to_json(result), report(result)}) {
    EXPECT_THAT(text, AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xC2\x9B"))));
  }
  EXPECT_THAT(report(result), HasSubstr(R"(=1+1"\x0a\x1b[2J\x9b{})"));
  EXPECT_THAT(points_csv(result), Not(HasSubstr("=")));
}

TEST(Csv, HasTheSameColumnsAtAnUnstablePoint) {
  Result result;
  result.points.resize(2);
  result.points[0].exact.last.risk = kInfinity;
  result.points[1] = sample_result().points[0];
  result.points[1].simulated.reset();
  EXPECT_EQ(points_csv(result),
            "step_size,steps,samples,tail_start,batch,stable,max_step_size,theorem1,minimax_rate,"
            "exact_last_risk,exact_last_bias,exact_last_variance,exact_last_cross,"
            "exact_average_risk,exact_average_bias,exact_average_variance,exact_average_cross,"
            "exact_stationary_risk,exact_stationary_trace,verdict\n"
            ",0,0,0,1,false,,,,,,,,,,,,,,\n"
            "0.0625,1000,1000,500,1,true,0.4,0.1158,0.009,0.51,0.011,0.5,-0.001,0.0267,0.0007,"
            "0.026,0.0,0.52,0.61,pass\n");
}

TEST(Layout, AFigureHasTheDigitsThatItsErrorSupports) {
  EXPECT_EQ(measured(0.026712, 0.00031), "0.0267 ± 0.0003");
  EXPECT_EQ(measured(0.026712, 0.000123), "0.02671 ± 0.00012");
  EXPECT_EQ(measured(2.6712e-9, 3.1e-11), "2.67e-09 ± 3e-11");
  EXPECT_EQ(measured(12345.6, 78.9), "12346 ± 79");
  EXPECT_EQ(measured(0.75, 0), "0.75 ± 0");
  EXPECT_EQ(measured(0.75, kUndefined), "0.75");
  EXPECT_EQ(measured(kInfinity, kUndefined), "overflow");
  EXPECT_EQ(percent(0.9999), "99.99%");
  EXPECT_EQ(with_prefix(999.7e6), "1 G");
}

TEST(Layout, ColumnsAlignOnATerminalAndEmptyOnesGo) {
  Page page;
  page.table({{"name", "unused", "x"}, {"área", "", "1"}, {"面積値", "", "2"}});
  EXPECT_EQ(page.text(), "name     x\nárea     1\n面積値   2\n");
}

TEST(Report, TellsOfOnePoint) {
  EXPECT_EQ('\n' + report(sample_result()), R"(
homes.csv: 1,500 rows, 2 features    R² 8   μ 0.5   ρ 1.25
target price; features área, rooms; no intercept (--intercept adds one)
left out: street; 3 rows with a missing cell
step 0.0625 (16% of the stability limit 0.4), 1,000 steps, averaged from 500
4,096 chains on cpu (AVX2, 2 threads, f32; no CUDA driver found), 124 M chain-steps/s

excess risk     simulated           exact    Theorem 1   minimax rate
tail average    0.0266 ± 0.0003     0.0267   0.1158      0.009
  bias          0.00071 ± 0.00002   0.0007
  variance      0.0259 ± 0.0005     0.026
last iterate    0.507 ± 0.012       0.51
  bias          0.0112 ± 0.0004     0.011
  variance      0.490 ± 0.013       0.5
  cross term                        -0.001
stationary      0.521 ± 0.002       0.52
  trace of C∞   0.608 ± 0.003       0.61
least squares   0.00460 ± 0.00006

the tail average's risk is 5.785 times that of least squares on the same 1,000 samples, and 5.913 times σ²_MLE/samples

                        tail average    sandwich SE
coefficient   optimum   bias   spread   at 500 samples   at 1,500 rows
área          1         -0.3   0.2      0.15             0.09            bias > spread
rooms         2         0.01   0.22     0.16             0.08

warning: something to know

pass: they agree
)");
}

TEST(Report, SaysFirstThatAStepIsUnstableAndGivesEachFailuresReason) {
  Result result = sample_result();
  result.points.resize(3, result.points[0]);
  result.points[1].step_size = 0.125;
  result.points[1].verdict = Verdict::fail;
  result.points[1].reason = "they differ";
  result.points[2].step_size = 0.5;
  result.points[2].stable = false;
  result.points[2].verdict = Verdict::unstable;
  EXPECT_THAT(
      report(result),
      AllOf(StartsWith("unstable: step 0.5 is not below the stability limit 0.4"),
            HasSubstr("pass: 1 of 3 points"), HasSubstr("fail at step 0.125: they differ")));
}

}  // namespace
}  // namespace sgdsim
