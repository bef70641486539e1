#include "tests/io/files.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>

#include "host/io/npy_writer.hpp"
#include "host/io/read.hpp"
#include "host/support/limits.hpp"
#include "host/support/monitor.hpp"
#include "tests/support/scratch.hpp"

namespace sgdsim::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> cells_of(const Numbers& numbers) {
  return {numbers.cells.data(), numbers.cells.data() + numbers.cells.size()};
}

class Files : public testing::Test {
 protected:
  Numbers read(std::string_view bytes, NonFinite non_finite = NonFinite::refuse) {
    return read_numbers(scratch.write("numbers", bytes), non_finite);
  }
  std::string refusal(std::string_view bytes, NonFinite non_finite = NonFinite::refuse) {
    return refusal_of([&] { read(bytes, non_finite); });
  }

  Scratch scratch;
};

TEST_F(Files, NumbersAreReadToTheLastBit) {
  EXPECT_THAT(cells_of(read("0.1,+2.5e-3,-.5,5.,1E2,0.30000000000000004,4.9e-324")),
              ElementsAre(0.1, 2.5e-3, -0.5, 5, 100, 0.1 + 0.2, 4.9e-324));
}

TEST_F(Files, WeightsLoseTheirRowIndexAndKeepTheirNames) {
  const Numbers numbers = read(",a,b\nfirst,1.5,2\nsecond,3,4\n");
  EXPECT_THAT(numbers.names, ElementsAre("a", "b"));
  EXPECT_THAT(cells_of(numbers), ElementsAre(1.5, 2, 3, 4));
}

TEST_F(Files, ColumnNumbersFromPandasAreNoRow) {
  EXPECT_THAT(cells_of(read("0,1\n1.5,2.0\n3.0,4e-07\n")), ElementsAre(1.5, 2, 3, 4e-7));
  EXPECT_THAT(cells_of(read(",0\n0,1.5\n1,2.0\n")), ElementsAre(1.5, 2));
  const Numbers data = read("0,1\n1,2.5\n");
  EXPECT_THAT(cells_of(data), ElementsAre(0, 1, 1, 2.5));
  EXPECT_THAT(data.notes, ElementsAre(HasSubstr("read as data")));
}

TEST_F(Files, AZeroAboveOneColumnMayBeTheNameOfASeries) {
  for (const char* series : {"0\n3\n1\n", "0\n3.0\n1.0\n"}) {
    EXPECT_THAT(cells_of(read(series)), ElementsAre(0, 3, 1));
    EXPECT_THAT(read(series).notes, ElementsAre(HasSubstr("('0') was read as data")));
  }
  EXPECT_THAT(cells_of(read(",0\n0,3\n1,1\n")), ElementsAre(3, 1));
  EXPECT_THAT(read("0\n0.5\n1\n").notes, ElementsAre());
}

TEST(Memory, ColumnsAreViewedWhereTheyLie) {
  static constexpr std::array<float, 3> kFloats{1, 2, 3};
  static constexpr std::array<std::int16_t, 6> kPairs{4, 0, 5, 0, 6, 0};
  Table table{{}, 3, 2, nullptr};
  std::vector<ColumnView> views{{{std::shared_ptr<void>(), &kFloats.back()}, -4, "f4"},
                                {{std::shared_ptr<void>(), kPairs.data()}, 4, "i2"}};
  table.view = [&](const std::vector<std::size_t>& /*columns*/) { return views; };
  EXPECT_THAT(cells_of(read_numbers(table)), ElementsAre(3, 4, 2, 5, 1, 6));
  views.pop_back();
  EXPECT_THAT(refusal_of([&] { read_numbers(table); }), HasSubstr("1 view for 2 columns"));
}

TEST_F(Files, DivergedWeightsPassOnlyWhenAskedFor) {
  EXPECT_THAT(cells_of(read("nan,inf\n1,-inf\n", NonFinite::keep)),
              ElementsAre(testing::IsNan(), HUGE_VAL, 1, -HUGE_VAL));
  EXPECT_THAT(refusal("1,2\n1,inf\n"), HasSubstr("line 2, column 2 is infinite"));
  EXPECT_THAT(refusal("1,2\n,3\n", NonFinite::keep), HasSubstr("line 2, column 1 is missing"));
}

TEST_F(Files, StandardInputIsADash) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ASSERT_EQ(::write(ends[1], "1 2\n3 4\n", 8), 8);
  ::close(ends[1]);
  const int before = ::dup(STDIN_FILENO);
  ::dup2(ends[0], STDIN_FILENO);
  const Numbers numbers = read_numbers(std::filesystem::path("-"));
  ::dup2(before, STDIN_FILENO);
  EXPECT_EQ(numbers.source, "standard input");
  EXPECT_THAT(cells_of(numbers), ElementsAre(1, 2, 3, 4));
}

TEST_F(Files, AnUnreadablePathIsNamed) {
  EXPECT_THAT(refusal_of([&] { read_numbers(scratch / "absent.csv"); }),
              AllOf(HasSubstr("absent.csv"), HasSubstr("No such file")));
  EXPECT_THAT(refusal_of([&] { read_numbers(scratch.path()); }), HasSubstr("Is a directory"));
}

TEST_F(Files, ALongReadCanBeInterrupted) {
  std::string text;
  while (text.size() < 5'000'000) text += "1.25,2.5,3.75\n";
  const MonitorScope scope({}, [] { return true; });
  EXPECT_THROW(read(text), Interrupted);
}

TEST_F(Files, NpyKeepsSignsAndExtremes) {
  EXPECT_THAT(cells_of(read(npy("'|i1'", "(2,)", "\xFF\x80"))), ElementsAre(-1, -128));
  EXPECT_THAT(cells_of(read(npy("'|u1'", "(2,)", "\xFF\x80"))), ElementsAre(255, 128));
  EXPECT_THAT(cells_of(read(npy("'|b1'", "(2L,)", {"\1\0", 2}))), ElementsAre(1, 0));
  EXPECT_THAT(cells_of(read(npy("'<u8'", "()", std::string(8, '\xFF')))), ElementsAre(0x1p64));
  EXPECT_THAT(cells_of(read(npy("'<f2'", "(2,)", {"\x00\xC1\x01\x00", 4}))),
              ElementsAre(-2.5, 0x1p-24));
}

TEST_F(Files, NpyVersionsTwoAndThreeHaveALongerLength) {
  std::string file = npy("'<f8'", "(1, 2)", packed<double>({1.5, 2})).insert(10, 2, '\0');
  for (const char version : {'\2', '\3'}) {
    file[6] = version;
    EXPECT_THAT(cells_of(read(file)), ElementsAre(1.5, 2));
  }
}

TEST_F(Files, OtherNpyTypesAreRefusedByName) {
  const std::string cells(16, '\0');
  EXPECT_THAT(refusal(npy("'|O'", "(2,)", cells)), HasSubstr("pickled Python objects"));
  EXPECT_THAT(refusal(npy("'<c16'", "(1,)", cells)), HasSubstr("complex numbers ('<c16')"));
  EXPECT_THAT(refusal(npy("'<U4'", "(1,)", cells)), HasSubstr("strings"));
  EXPECT_THAT(refusal(npy("'<M8[ns]'", "(2,)", cells)), HasSubstr("dates"));
  EXPECT_THAT(refusal(npy("[('shape', '<f8')]", "(2,)", cells)), HasSubstr("structured records"));
}

TEST_F(Files, AnNpyShapeMustAgreeWithItsBytes) {
  const std::string cells(16, '\0');
  EXPECT_THAT(refusal(npy("'<f8'", "(2000000000, 64)", cells)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(npy("'<f8'", "(2305843009213693954,)", cells)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(npy("'<f8'", "(1,)", cells)), HasSubstr("holds 16 bytes"));
  EXPECT_THAT(refusal(npy("'<f8'", "(1, 1000000000000)", cells)), HasSubstr("limit"));
  EXPECT_THAT(refusal(npy("'<f8'", "(1, 1, 2)", cells)), HasSubstr("3 axes"));
  EXPECT_THAT(refusal(npy("'<f8'", "(0, 3)", "")), HasSubstr("empty"));
  EXPECT_THAT(refusal(npy("'<f8'", "(-2,)", cells)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(npy("'<f8'", "(2,)", cells).substr(0, 30)), HasSubstr("damaged"));
}

TEST_F(Files, ATerabyteOfCellsIsRefusedBeforeItIsRead) {
  const std::string header = npy("'<f8'", "(2000000000, 64)", "");
  const auto path = scratch.write("sparse.npy", header);
  std::filesystem::resize_file(path, header.size() + 2'000'000'000ULL * 64 * 8);
  EXPECT_THAT(refusal_of<ResourceFailure>([&] { read_numbers(path); }), HasSubstr("1.0 TB"));
}

TEST_F(Files, RowsPastTheLimitAreRefused) {
  const std::string header = npy("'|u1'", "(4294967296,)", "");
  const auto path = scratch.write("sparse.npy", header);
  std::filesystem::resize_file(path, header.size() + kMaxRows + 1);
  EXPECT_THAT(refusal_of([&] { read_numbers(path); }), HasSubstr("the limit is 4,294,967,295"));
}

TEST_F(Files, WrittenNpyHasTheBytesThatNumPyWrites) {
  write_npy(scratch / "m.npy", Eigen::MatrixXd{{1, 2, 3}, {4, 5, 6}});
  std::string header("\x93NUMPY\1\0v\0{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }",
                     69);
  header.resize(127, ' ');
  EXPECT_EQ(scratch.read("m.npy"), header + "\n" + packed<double>({1, 2, 3, 4, 5, 6}));
  write_npy(scratch / "v.npy", Eigen::VectorXd{{7, 8}});
  EXPECT_THAT(scratch.read("v.npy"), HasSubstr("'shape': (2,), }"));
  EXPECT_THAT(cells_of(read_numbers(scratch / "v.npy")), ElementsAre(7, 8));
}

TEST_F(Files, StreamedRowsMayComeInAnyOrder) {
  NpyRowWriter writer(scratch / "rows.npy", 2);
  writer.write(1, std::vector<double>{3, 4, 5, 6});
  writer.write(0, std::vector<double>{1, 2});
  writer.commit(2);
  EXPECT_THAT(cells_of(read_numbers(scratch / "rows.npy")), ElementsAre(1, 2, 3, 4));
}

TEST_F(Files, AFileIsReplacedOnlyByACommit) {
  const auto path = scratch.write("file", "old");
  AtomicFile(path).write_at(0, std::as_bytes(std::span("abandoned")));
  EXPECT_EQ(scratch.read("file"), "old");
  replace_file(path, "new");
  EXPECT_EQ(scratch.read("file"), "new");
  EXPECT_THAT(scratch.listing(), ElementsAre("file"));
  EXPECT_THROW(replace_file(scratch / "absent/file", "new"), ResourceFailure);
}

/// Lowers one of this process's limits for a while.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    ::getrlimit(resource, &before_);
    const rlimit lowered{value, before_.rlim_max};
    ::setrlimit(resource, &lowered);
  }
  ~Limit() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

TEST_F(Files, AFailedWriteKeepsTheOldFile) {
  const auto path = scratch.write("file", "old");
  std::signal(SIGXFSZ, SIG_IGN);
  const std::string message = refusal_of<ResourceFailure>([&] {
    const Limit full_disk(RLIMIT_FSIZE, 100);
    replace_file(path, std::string(1000, 'x'));
  });
  EXPECT_THAT(message, HasSubstr("cannot write"));
  EXPECT_EQ(scratch.read("file"), "old");
  EXPECT_THAT(scratch.listing(), ElementsAre("file"));
}

TEST(Memory, ARefusalNamesThePurposeAndTheTightestLimit) {
  EXPECT_NO_THROW(require_memory(5e7, "a little"));
  EXPECT_THAT(refusal_of<ResourceFailure>([] {
                const Limit address_space(RLIMIT_AS, 500'000'000);
                require_memory(6e8, "the test");
              }),
              AllOf(HasSubstr("the test: it takes 600 MB"), HasSubstr("(ulimit -v) of 500 MB")));
}

}  // namespace
}  // namespace sgdsim::test
