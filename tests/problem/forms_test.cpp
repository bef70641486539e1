#include <fmt/format.h>

#include <cmath>

#include "host/problem/problem.hpp"
#include "tests/io/files.hpp"
#include "tests/support/scratch.hpp"

// Tables as people save them. Most hold the rows (1, 0, 1), (0, 1, 2) and (1, 1, 6): w* = (2, 3).
namespace sgdsim::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kRows = "1,0,1\n0,1,2\n1,1,6\n";

struct Form {
  std::string name;
  std::string bytes;
  Options options{};
};

struct Fault {
  std::string bytes;
  std::string message;
  Options options{};
};

class Forms : public testing::Test {
 protected:
  Problem read(std::string_view bytes, Options options = {}) {
    options.data = scratch_.write("table.csv", bytes);
    return make_problem(options, 3);
  }

  /// Equal digests mean equal cells, bit for bit.
  void expect_same_as(const std::string& clean, const std::vector<Form>& forms) {
    const std::uint64_t digest = read(clean).digest;
    for (const Form& form : forms) {
      EXPECT_EQ(refusal_of(
                    [&] { EXPECT_EQ(read(form.bytes, form.options).digest, digest) << form.name; }),
                "(accepted)")
          << form.name;
    }
  }

  void expect_refused(const std::vector<Fault>& faults) {
    for (const Fault& fault : faults) {
      const std::string message = refusal_of([&] { read(fault.bytes, fault.options); });
      EXPECT_THAT(message, HasSubstr(fault.message)) << fault.bytes;
      EXPECT_EQ(message.find('\n'), std::string::npos);
    }
  }

 private:
  Scratch scratch_;
};

TEST_F(Forms, TheCleanTableGivesItsOptimum) {
  const Problem problem = read("a,b,y\n" + kRows);
  ASSERT_EQ(problem.residuals.size(), 3);
  EXPECT_TRUE(problem.optimum.isApprox(Vector{{2, 3}}, 1e-15));
  EXPECT_THAT(problem.feature_names, ElementsAre("a", "b"));
  EXPECT_THAT(problem.warnings, ElementsAre());
  EXPECT_NE(read("1,0,1\n0,1,2\n1,1,7\n").digest, problem.digest);
}

TEST_F(Forms, SeparatorsQuotesAndLineEndsChangeNothing) {
  expect_same_as(
      kRows, {{"CRLF", "a,b,y\r\n1,0,1\r\n0,1,2\r\n1,1,6\r\n"},
              {"CR", "a,b,y\r1,0,1\r0,1,2\r1,1,6\r"},
              {"no final newline", "a,b,y\n1,0,1\n0,1,2\n1,1,6"},
              {"byte-order mark", "\xEF\xBB\xBF" + kRows},
              {"semicolons", "a;b;y\n1;0;1\n0;1;2\n1;1;6\n"},
              {"tabs", "a x\tb, z\ty\n1\t0\t1\n0\t1\t2\n1\t1\t6\n"},
              {"bars", "a|b|y\n1|0|1\n0|1|2\n1|1|6\n"},
              {"aligned", "  a   b\t y\n  1   0\t\t1 \n  0   1   2\n1\t1 6\n"},
              {"padded commas", "a , b , y \n1, 0, 1\n0, 1, 2\n1, 1, 6\n"},
              {"quotes", "\"a,\"\"x\"\"\",\"b\nc\",\"y\"\n\"1\",\" 0\",\"1\"\n0,1,2\n1,1,\"6\"\n"},
              {"blank rows", "\na,b,y\n\n1,0,1\n   \n0,1,2\n,,\n1,1,6\n\n,,\n"},
              {"empty last column", "a,b,y,\n1,0,1,\n0,1,2,\n1,1,6,\n"},
              {"separators end the rows", "a,b,y\n1,0,1,\n0,1,2,\n1,1,6,\n"},
              {"empty column within", ",a,,b,y\n,1,,0,1\n,0,,1,2\n,1,,1,6\n"},
              {"booleans", "a,b,y\nTRUE,FALSE,1\nFalse,True,2\ntrue,TRUE,6\n"}});
}

TEST_F(Forms, TextAboveTheTableIsSkipped) {
  expect_same_as(kRows,
                 {{"title", "Results of run 5\n\na,b,y\n" + kRows},
                  {"padded title", "Results,,\n,,\na,b,y\n" + kRows},
                  {"title and no header", "Results\n" + kRows},
                  {"title with a quote", "\"Results\" of the 5\" pipe\na,b,y\n" + kRows},
                  {"export details", "Exported,2024-01-05,\nRows,3,\n\na,b,y\n" + kRows},
                  {"title as long as R's header",
                   "My own results\nn a b y\np 1 0 1\nq 0 1 2\nr 1 1 6\n",
                   {.ignore = {"n"}}},
                  {"groups", "inputs,,output\na,b,y\n" + kRows},
                  {"separator line", "sep=;\na;b;y\n1;0;1\n0;1;2\n1;1;6\n"},
                  {"comments", "# one, two\n#three\na,b,y\n1,0,1\n# 9,9,9\n0,1,2\n#end\n1,1,6\n"},
                  {"numpy's header", "# a b c\n1 0 1\n0 1 2\n1 1 6\n", {.target = "c"}},
                  {"a comment as wide as the table", "# my own data\n1 0 1\n0 1 2\n1 1 6\n"}});
  EXPECT_THAT(read("Results\n\na,b,y\n" + kRows).warnings,
              ElementsAre(HasSubstr("starts at line 3")));
}

TEST_F(Forms, NoRowPassesForAComment) {
  const Options no_id{.ignore = {"id"}};
  expect_same_as(kRows, {{"overflow, unused", "id,a,b,y\n####,1,0,1\nq,0,1,2\n####,1,1,6\n", no_id},
                         {"labels", "id,a,b,y\n#1,1,0,1\n\"# 2\",0,1,2\n# so\n#3,1,1,6\n", no_id},
                         {"banners", "#####\n## a\n#####\n1 0 1\n#step 2\n0 1 2\n####\n1 1 6\n"}});
  expect_refused({{"a,b,y\n1,0,1\n########,1,2\n1,1,6\n", "line 3, column 1 ('a') holds '####"},
                  {"a b y\n  #### 1 2\n1 0 1\n1 1 6\n", "line 2, column 1 ('a') holds '####'"},
                  {"####,1\n1,2\n3,5\n", "line 1, column 1 holds '####'"},
                  {"id,a,b,y\n# 2,0,1,2\np,1,0,1\nq,1,1,6\n", "line 2, reads '# 2,0,1,2'", no_id},
                  {"id,a,b,y\n#1,1,0,1\n#2,0,1\n", "line 3, has 3 cells", no_id}});
  EXPECT_THAT(read("# above\na,b,y\n# 9,9,9\n" + kRows + "#end\n").warnings,
              ElementsAre(testing::AllOf(HasSubstr("2 comment lines"), HasSubstr("at line 3"))));
}

TEST_F(Forms, NorDoesTheFirstOfAFileWithNoHeader) {
  const Options no_id{.ignore = {"1"}};
  const std::string labelled = "p,1,0,1\nq,0,1,2\nr,1,1,6\n";
  expect_refused({{"# 1,2,2,9\n" + labelled, "line 1, reads '# 1,2,2,9', which could be", no_id},
                  {"# 1,1,0,1\n# 2,0,1,2\n", "all comments (lines that start with '# ')"}});
  for (const std::string& bytes : {"# about\n# 1,2,9\n" + kRows, "\n# 1 2 9\n1 0 1\n0 1 2\n"s}) {
    EXPECT_THAT(read(bytes).warnings, ElementsAre(testing::EndsWith("starting at line 2")));
  }
  EXPECT_THAT(read("\n# 1 2 9\np 1 0\nq 0 1\n", no_id).warnings, ElementsAre(HasSubstr("line 2")));
  EXPECT_THAT(read("# made in 2024, by run, 7\n# 3\n" + kRows).warnings, ElementsAre());
  expect_same_as(kRows, {{"a remark", "# run,7,of,9\n" + labelled, no_id}});
}

TEST_F(Forms, NumbersCanNameColumns) {
  const std::string labelled = "A,1,0,1\nB,0,1,2\nC,1,1,6\n";
  const std::string indexed = "0,1,0,1\n1,0,1,2\n2,1,1,6\n";
  expect_same_as(
      kRows,
      {{"years", "country,2018,2019,2020\n" + labelled, {.target = "2020", .ignore = {"1"}}},
       {"years and a word", "size,2010,2020\n" + kRows, {.target = "2020"}},
       {"an index", ",2018,2019,2020\n" + indexed, {.target = "2020", .drop_missing = true}},
       {"labels", ",0.5,0.25,0.75\n" + labelled, {.target = "0.75"}},
       {"a count above floats", "1,2,3\n1.0,0.0,1.0\n0.0,1.0,2.0\n1.0,1.0,6.0\n", {.target = "3"}},
       {"y last", "0,1,y\n" + kRows},
       {"y and an index", ",0,1,y\n" + indexed},
       {"y first", "y,2019,2020\n1,1,0\n2,0,1\n6,1,1\n"}});
  EXPECT_EQ(read("2018,2019\n2001,2005\n1990,2020\n").residuals.size(), 3);
}

TEST_F(Forms, ADoubtfulReadingIsNoted) {
  const auto expect_note = [&](const std::string& bytes, const char* note,
                               const Options& options = {}) {
    EXPECT_THAT(read(bytes, options).warnings, ElementsAre(HasSubstr(note))) << bytes;
  };
  expect_note("2018,2019,2020\n" + kRows, "read as column names", {.target = "3"});
  expect_note("1,2,3,x\n2,4,1,1\n3,1,1,2\n", "read as column names", {.target = "4"});
  expect_note("1,2,3\n" + std::string("1,0,1\n1,1,6\n"), "read as data");
  expect_note("# rooms price area\n1 0 1\n1 1 6\n", "column 3 ('area') of");
  expect_note("1,0,1,\n0,1,2,\n", "the column after it is empty");
  expect_note("n,a,y\np,1,2\nq,2,3\nTotal,3,5\n\n", "if it holds totals", {.ignore = {"n"}});
  EXPECT_THAT(read("1,0,1,\n0,1,2,\n", {.target = "3"}).warnings, ElementsAre());
  EXPECT_THAT(read("0,1,y\n" + kRows).warnings, ElementsAre());
  expect_refused({{"# rooms,price,area\n" + kRows, "choose one with --target"}});
}

TEST_F(Forms, ARowIndexIsNoFeature) {
  expect_same_as(
      kRows, {{"pandas", ",a,b,y\n7,1,0,1\n2,0,1,2\n4,1,1,6\n"},
              {"pandas, twice", ",Unnamed: 0,a,b,y\n0,0,1,0,1\n1,1,0,1,2\n2,2,1,1,6\n"},
              {"pandas without names", ",0,1,2\n0,1,0,1\n1,0,1,2\n2,1,1,6\n", {.target = "2"}},
              {"write.csv", "\"\",\"a\",\"b\",\"y\"\n\"1\",1,0,1\n\"2\",0,1,2\n\"3\",1,1,6\n"},
              {"write.table", "\"a\" \"b\" \"y\"\n\"5\" 1 0 1\n\"2\" 0 1 2\n\"9\" 1 1 6\n"},
              {"write.table unquoted", "a\tb\ty\n1\t1\t0\t1\n2\t0\t1\t2\n3\t1\t1\t6\n"},
              {"write.table with text last",
               "\"a\" \"b\" \"y\" \"n\"\n\"3\" 1 0 1 \"u\"\n\"7\" 0 1 2 \"v\"\n\"9\" 1 1 6 \"w\"\n",
               {.ignore = {"n"}}},
              {"row names", "a,b,y\nFiat,1,0,1\nFord,0,1,2\nSaab,1,1,6\n"}});
  EXPECT_THAT(read(",a,b,y\n7,1,0,1\n2,0,1,2\n").data->left_out, ElementsAre("column 1"));
}

TEST_F(Forms, DecimalCommasAreReadWhereTheyAreClear) {
  expect_same_as("1.5,-0.25,1.234\n2,1.125,3\n",
                 {{"semicolons", "a;b;y\n1,5;-0,25;1,234\n2;1,125;3\n"},
                  {"no header", "1,5;-0,25;1,234\n2;1,125;3\n"},
                  {"tabs", "1,5\t-0,25\t1,234\n2\t1,125\t3\n"},
                  {"spaces", "1,5 -0,25 1,234\n2 1,125 3\n"},
                  {"quotes", "a,b,y\n\"1,5\",\"-0,25\",\"1,234\"\n2,\"1,125\",3\n"},
                  {"semicolons and points", "1.5;-0.25;1.234\n2;1.125;3\n"},
                  {"a point in an unused column",
                   "v;a;b;y\n1.2;1,5;-0,25;1,234\n1.3;2;1,125;3\n",
                   {.ignore = {"v"}}}});
  expect_refused({{"a,y\n\"1,234\",1\n987,2\n", "line 2, has '1,234', where ',' could mark"},
                  {"a;y\n1.234;1\n987;2\n", "line 2, has '1.234', where '.' could mark"},
                  {"a;y\n1.234;1,5\n987;2\n", "both '1.234' (line 2) and '1,5' (line 2)"},
                  {"a,y\n\"1,234,567\",1\n\"1,23\",2\n", "both '1,234,567' (line 2) and '1,23'"},
                  {"a,y\n2.5,1\n\"1,234\",2\n", "both '2.5' (line 2) and '1,234'"},
                  {"a,y\n1,1\n\"1,23.5\",2\n", "holds '1,23.5'"},
                  {"a,y\n1,1\n1.02.2024,2\n", "holds '1.02.2024'"},
                  {"a,y\n1,5,2\n3,5,4\n", "line 1, has 2 cells where line 2 has 3"}});
}

TEST_F(Forms, SoAreThousandsSeparators) {
  expect_same_as("-1234.5,1234567\n987.125,2\n",
                 {{"commas", "a,y\n\"-1,234.5\",\"1,234,567\"\n987.125,2\n"},
                  {"commas and tabs", "-1,234.5\t1,234,567\n987.125\t2\n"},
                  {"points", "-1.234,5;1.234.567\n987,125;2\n"},
                  {"no-break spaces", "-1\u00A0234,5;1\u202F234\u202F567\n987,125;2\n"},
                  {"apostrophes", "-1'234.5;1'234'567\n987.125;2\n"}});
  expect_same_as("2.5,-1001\n1234.5,15000\n",
                 {{"commas, shown by one cell", "2.5\t-1,001\n1,234.5\t15,000\n"},
                  {"points, shown by one cell", "2,5;-1.001\n1.234,5;15.000\n"}});
}

TEST_F(Forms, ColumnsAreFoundByNameOrNumber) {
  expect_same_as(
      kRows,
      {{"target first", "Target,a,b\n1,1,0\n2,0,1\n6,1,1\n"},
       {"numbers", "0,1,1\n1,2,0\n1,6,1\n", {.target = "2", .features = {"3", "1"}}},
       {"another case", "Größe,b,ÉTÉ\n" + kRows, {.target = "été", .features = {"GRÖßE", "B"}}},
       {"the exact case wins", "X,b,x\n" + kRows, {.target = "x"}},
       {"repeated", "a,a,y\n" + kRows},
       {"stray quotes",
        "n a b y\n\"5\\\" pipe\" 1 0 1\n\"big\"pipe 0 1 2\n\"\" 1 1 6\n",
        {.ignore = {"n"}}},
       {"a quote in a name", "a,b,\"5\"\" pipe\"\n" + kRows, {.target = "5\" pipe"}},
       {"not UTF-8", "Gr\xF6\xDF,b,y\n" + kRows},
       {"years", "y,2019,2020,2021\n1,1,0,0\n2,0,1,0\n6,1,1,0\n", {.ignore = {"2021"}}},
       {"anything in unused columns",
        "note,a,b,y\n5\" pipe,1,0,1\n\"x, 1\n2,3\",0,1,2\n#N/A,1,1,6\n",
        {.ignore = {"note"}}}});
  expect_refused({{"a,b,c\n" + kRows, "its columns are 'a', 'b', 'c'); choose one with --target"},
                  {"a,y,target\n" + kRows, "more than one column named y or target"},
                  {"a,b,y\n" + kRows, "no column 'z' for --target", {.target = "z"}},
                  {kRows, "a number from 1 to 3", {.target = "0"}},
                  {kRows, "a number from 1 to 3", {.features = {"4"}}},
                  {"a,a,y\n" + kRows, "fits both column 1 ('a') and column 2", {.ignore = {"a"}}},
                  {"a,b,y\n" + kRows, "--features names the target", {.features = {"a", "y"}}},
                  {"a,b,y\n" + kRows, "named twice", {.features = {"a", "1"}}},
                  {"y\n1\n2\n", "no feature beside the target"}});
}

TEST_F(Forms, TheSummarySaysWhatWasRead) {
  const Problem problem = read("a,a,Gr\xF6,id,y\n1,0,2,p,1\n0,NA,1,q,2\n1,1,0,,6\n",
                               {.ignore = {"id"}, .intercept = true, .drop_missing = true});
  EXPECT_THAT(problem.feature_names,
              ElementsAre("a (column 1)", "a (column 2)", "Gr\uFFFD", "intercept"));
  EXPECT_EQ(problem.data->name, "table.csv");
  EXPECT_EQ(problem.data->target, "y");
  EXPECT_THAT(problem.data->left_out, ElementsAre("id"));
  EXPECT_EQ(problem.data->dropped_rows, 1);
  EXPECT_TRUE(problem.data->has_intercept);
  EXPECT_FALSE(read(kRows).data->has_intercept);
  EXPECT_TRUE(read("2,0,1\n2,1,2\n").data->has_intercept);
}

TEST_F(Forms, GapsAreRefusedOrDropped) {
  for (const std::string gap : {"", "NA", "NaN", "n/a", "#N/A", "null", "?", "."}) {
    const std::string first = fmt::format("{},5,5\n{}", gap, kRows);
    const std::string later = fmt::format("a,b,y\n{}5,{},5\n", kRows, gap);
    expect_same_as(kRows,
                   {{gap, first, {.drop_missing = true}}, {gap, later, {.drop_missing = true}}});
    expect_refused({{first, "line 1, column 1 is missing"},
                    {later,
                     "line 5, column 2 ('b') is missing; drop such rows with --drop-missing, "
                     "or leave the column out with --ignore 2"}});
  }
}

TEST_F(Forms, FaultsAreRefusedWithTheirLine) {
  expect_refused(
      {{"a,b,y\n1,0,1\n0,1\n1,1,6\n", "line 3, has 2 cells where line 1 has 3"},
       {"a,b,y\n1,0\n" + kRows, "line 2, has 2 cells"},
       {"1,0\n" + kRows, "line 1, has 2 cells"},
       {"a,b,y\n" + kRows + "1,1,6,7\n", "line 5, has 4 cells"},
       {"a,b\n" + kRows, "line 1, has 2 cells where line 2 has 3"},
       {"a,b,y\r\n\r\n1,0,1\r\n0,one,2\r\n1,1,6\r\n", "line 4, column 2 ('b') holds 'one'"},
       {"a,b,y\n1,zero,1\n" + kRows, "line 2, column 2 ('b') holds 'zero'"},
       {"1,zero,1\n" + kRows, "line 1, column 2 holds 'zero'"},
       {"a,b,y\n,m,s\n" + kRows, "line 2, column 2 ('b') holds 'm'"},
       {"a,b,y\n" + kRows + "#DIV/0!,1,1\n", "line 5, column 1 ('a') holds '#DIV/0!'"},
       {"a,b,y\n" + kRows + "1,\"x\ny\",1\n", "holds 'x y'", {.drop_missing = true}},
       {"a,b,y\n" + kRows + "1,0x10,1\n", "holds '0x10'"},
       {"a,b,y\n" + kRows + "1,1,-inf\n",
        "line 5, column 3 ('y') is infinite",
        {.drop_missing = true}},
       {"a,b,y\n" + kRows + "1e999,1,1\n", "line 5, column 1 ('a') is infinite"},
       {"a,b,y\n" + kRows + "1e200,1,1\n", "column 1 ('a') has values of size 1e+200"},
       {"n,a,y\n\"p,1,1\nq,2,2\n\"r\",3,3\ns,4,4\n", "line 2, opens a quote", {.ignore = {"n"}}},
       {"a,b,y\n1,,1\n,1,2\n", "--drop-missing leaves none", {.drop_missing = true}},
       {"a,b,y\n1,0.1,1\n2,0.1,2\n3,0.1,4\n", "column 2 ('b') is constant", {.standardize = true}},
       {"0,0,1\n0,0,2\n", "every feature of table.csv is 0"},
       {"a,b,y\n", "no rows of numbers"},
       {"", "is empty"},
       {"\x1F\x8B\x08\0"s, "zcat FILE | sgdsim inspect --data -"},
       {"\xFF\xFE"
        "1\0,\0002\0"s,
        "UTF-16"}});
}

TEST_F(Forms, ALongTableIsReadInPartsThatChangeNothing) {
  std::vector<double> cells;
  std::string text = "note,a,y\n";
  for (int row = 0; row < 200'000; ++row) {
    text += "\"two\nlines\"," + std::to_string(row) + (row % 7 == 3 ? ",\n" : ",1\n");
    if (row % 7 != 3) cells.insert(cells.end(), {static_cast<double>(row), 1});
  }
  const Options options{.ignore = {"note"}, .drop_missing = true};
  const std::string shape = "(" + std::to_string(cells.size() / 2) + ", 2)";
  expect_same_as(npy("'<f8'", shape, packed<double>(cells)), {{"text", text, options}});
  const std::string twice = text + ",first,1\n" + text;
  EXPECT_THAT(refusal_of([&] { read(twice, options); }), HasSubstr("line 400002, column 2"));
}

TEST_F(Forms, NpyOfAnyOrderAndTypeGivesTheSameTable) {
  std::vector<Form> forms;
  const auto add = [&]<class Stored>(Stored, const std::string& code) {
    for (const auto order : {std::endian::little, std::endian::big}) {
      const std::string descr = (order == std::endian::big ? "'>" : "'<") + code + "'";
      forms.push_back(
          {descr, npy(descr, "(3, 3)", packed<Stored>({1, 0, 1, 0, 1, 2, 1, 1, 6}, order))});
    }
    forms.push_back({code + " by columns",
                     npy("'<" + code + "'", "(3, 4)",
                         packed<Stored>({9, 8, 7, 1, 0, 1, 0, 1, 1, 1, 2, 6}), true),
                     {.ignore = {"1"}}});
  };
  add(double{}, "f8");
  add(float{}, "f4");
  add(std::int16_t{}, "i2");
  add(std::int32_t{}, "i4");
  add(std::int64_t{}, "i8");
  add(std::uint16_t{}, "u2");
  add(std::uint32_t{}, "u4");
  add(std::uint64_t{}, "u8");
  forms.push_back({"square, by columns",
                   npy("'<f8'", "(3, 3)", packed<double>({1, 0, 1, 0, 1, 1, 1, 2, 6}), true)});
  expect_same_as(kRows, forms);
  expect_refused(
      {{npy("'<f8'", "(2, 2)", packed<double>({1, 2, NAN, 4})), "row 2, column 1 is missing"},
       {npy("'|u1'", "(1, 4098)", std::string(4098, '\1')), "a table's limit is 4,096"}});
}

TEST_F(Forms, LibsvmCountsFromZeroOrOne) {
  expect_same_as(kRows, {{"from 1", "1 1:1\n2 2:1\n6 1:1 2:1\n"},
                         {"from 0", "1 0:1\n2 1:1\n6 0:1 1:1\n"},
                         {"comments", "# three rows\n\n+1 1:1 # first\r\n2\t2:1e0 \n6 2:1 1:1"},
                         {"queries", "1 qid:3 1:1\n2 qid:3 2:1\n6 qid:4 1:1 2:1\n"}});
  expect_same_as("0,0,4\n0,1,2\n", {{"a row of zeros", "4\n2 2:1\n"}});
  expect_refused({{"1 1:1\n2 1000000000:1\n", "line 2, has '1000000000:1', and the limit is 4,096"},
                  {"1 1:1\n2 99999999999999999999999:1\n", "the limit is 4,096"},
                  {"1 1:1\n2 2:1 2:3\n", "line 2, has index 2 twice"},
                  {"1 1:1\n2 -2:1\n", "line 2, has '-2:1'"},
                  {"1 1:1\n2 2:x\n", "line 2, column 2 holds 'x'"},
                  {"1,2 1:1\n2 2:1\n", "line 1, column 3 holds '1,2'"}});
}

TEST_F(Forms, LongLibsvmIsReadInPartsThatChangeNothing) {
  constexpr int kCount = 200'000;
  for (const char* end : {"\n", "\r\n", "\r"}) {
    std::vector<double> cells;
    std::string text;
    for (int row = 0; row < kCount; ++row) {
      text += fmt::format("1 1:{} # 9:9{}{}", row, end, end);
      cells.insert(cells.end(), {0, static_cast<double>(row), 0, 1});
    }
    // The last line alone shows where the indices start and end.
    cells.insert(cells.end(), {5, 0, 7, 2});
    expect_same_as(npy("'<f8'", fmt::format("({}, 4)", kCount + 1), packed<double>(cells)),
                   {{"LIBSVM", text + "2 0:5 2:7"}});
    for (const char* fault : {"2 1:x", "2 1", "2 5000:1"}) {
      EXPECT_THAT(refusal_of([&] { read(text + fault + end + text + fault); }),
                  HasSubstr("line 400001,"));
    }
  }
}

}  // namespace
}  // namespace sgdsim::test
