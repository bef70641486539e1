#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/formats.hpp"
#include "host/io/npy_header.hpp"
#include "host/io/row_collector.hpp"
#include "host/support/limits.hpp"
#include "host/support/tasks.hpp"
#include "host/support/text.hpp"
#include "sgdsim/error.hpp"

// Binary tables: a .npy file, or an array in memory.
namespace sgdsim {
namespace {

/// A few rows of one column of the result.
using Destination = Eigen::Block<Eigen::Map<RowMatrix>, Eigen::Dynamic, 1>;
/// Converts cells that lie `stride` bytes apart.
using Gather = void (*)(const char* bytes, std::ptrdiff_t stride, bool swap, Destination out);

template <class Stored>
void gather(const char* bytes, std::ptrdiff_t stride, bool swap, Destination out) {
  for (Index row = 0; row < out.size(); ++row) {
    Stored value{};
    const char* const cell = bytes + row * stride;
    if (swap) {
      std::reverse_copy(cell, cell + sizeof value, reinterpret_cast<char*>(&value));
    } else {
      std::memcpy(&value, cell, sizeof value);
    }
    out[row] = static_cast<double>(value);
  }
}

struct Type {
  char kind;
  std::size_t bytes;
  Gather gather;
};

template <class Stored>
constexpr Type type_for(char kind) {
  return {kind, sizeof(Stored), gather<Stored>};
}

constexpr std::array kTypes{
    type_for<double>('f'),        type_for<float>('f'),         type_for<Eigen::half>('f'),
    type_for<long double>('f'),   type_for<std::int8_t>('i'),   type_for<std::int16_t>('i'),
    type_for<std::int32_t>('i'),  type_for<std::int64_t>('i'),  type_for<std::uint8_t>('u'),
    type_for<std::uint16_t>('u'), type_for<std::uint32_t>('u'), type_for<std::uint64_t>('u'),
    type_for<std::uint8_t>('b')};

std::string_view kind_in_words(std::string_view code) {
  switch (code.empty() ? '\0' : code.front()) {
    case 'O':
      return "pickled Python objects";
    case 'c':
      return "complex numbers";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or times";
    case 'V':
    case '[':
      return "structured records";
    default:
      return "an unknown type";
  }
}

Type type_of(std::string_view source, std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const Type& type : kTypes) {
    if (code == fmt::format("{}{}", type.kind, type.bytes)) return type;
  }
  throw InvalidInput(fmt::format(
      "{} holds {} ({}); save an array of floats, integers or bools, as with .astype(float)",
      source, kind_in_words(code), excerpt(descr)));
}

/// A view, with its type understood.
class Column {
 public:
  Column(std::string_view source, ColumnView view)
      : view_(std::move(view)),
        gather_(type_of(source, view_.type).gather),
        swap_(view_.type.starts_with(std::endian::native == std::endian::little ? '>' : '<')) {}

  void copy(Index first_row, const Destination& out) const {
    gather_(static_cast<const char*>(view_.first.get()) + first_row * view_.stride, view_.stride,
            swap_, out);
  }

 private:
  ColumnView view_;
  Gather gather_;
  bool swap_;
};

using Viewer = decltype(Table::view);

/// Of an array whose columns are all like the first, and start `spacing` bytes apart.
Viewer regular_viewer(const ColumnView& leftmost, std::size_t spacing) {
  return [=](const std::vector<std::size_t>& columns) {
    std::vector<ColumnView> views;
    for (const std::size_t column : columns) {
      const char* const first = static_cast<const char*>(leftmost.first.get()) + column * spacing;
      views.push_back({{leftmost.first, first}, leftmost.stride, leftmost.type});
    }
    return views;
  };
}

class ArrayReader final : public TableReader {
 public:
  ArrayReader(Columns columns, std::uint64_t rows, Viewer viewer)
      : rows_(rows), viewer_(std::move(viewer)) {
    columns_ = std::move(columns);
  }

  [[nodiscard]] Cells read(const Selection& selection, int threads) const override {
    // A tile stays in the cache, whether the array lies by rows or by columns.
    constexpr Index kTileRows = 64;
    RowCollector rows(columns_, selection, rows_, "row");
    const std::vector<Column> chosen = view(selection.columns);
    const auto count = static_cast<Index>(rows_);
    const Index width = std::ssize(chosen);
    const Index block_rows = kCellsInTask / width + 1;
    for_each_task((count + block_rows - 1) / block_rows, threads, [&](Index block) {
      const Index end = std::min(count, (block + 1) * block_rows);
      for (Index top = block * block_rows; top < end; top += kTileRows) {
        Eigen::Map<RowMatrix> tile(rows.row(top).data(), std::min(kTileRows, end - top), width);
        for (Index j = 0; j < width; ++j) chosen[j].copy(top, tile.col(j));
        for (Index row = top; row < top + tile.rows(); ++row) rows.take_row(row, row + 1);
      }
    });
    return rows.finish();
  }

 private:
  [[nodiscard]] std::vector<Column> view(const std::vector<Index>& columns) const {
    std::vector<Column> chosen;
    for (ColumnView& one : viewer_({columns.begin(), columns.end()})) {
      chosen.emplace_back(columns_.source, std::move(one));
    }
    if (chosen.size() != columns.size()) {
      throw InvalidInput(fmt::format("{} gave {} for {}; give one for each", columns_.source,
                                     counted(chosen.size(), "view"),
                                     counted(columns.size(), "column")));
    }
    return chosen;
  }

  std::uint64_t rows_;
  Viewer viewer_;
};

void require_shape(std::string_view source, std::uint64_t rows, std::uint64_t columns) {
  if (rows == 0 || columns == 0) {
    throw InvalidInput(fmt::format("{} is empty ({} x {}); give an array with rows of numbers",
                                   source, rows, columns));
  }
  if (columns > kMaxColumns) {
    throw InvalidInput(fmt::format("{} has {}, and the limit is {}; it may need transposing",
                                   source, counted(columns, "column"), with_commas(kMaxColumns)));
  }
}

}  // namespace

std::unique_ptr<TableReader> open_memory(const Table& table) {
  Columns columns{.source = "the array",
                  .count = static_cast<Index>(table.columns),
                  .has_header = !table.names.empty()};
  require_shape(columns.source, table.cells || table.view ? table.rows : 0, table.columns);
  if (columns.has_header && table.names.size() != table.columns) {
    throw InvalidInput(fmt::format("the array has {} but {}; name each column, or none",
                                   counted(table.columns, "column"),
                                   counted(table.names.size(), "name")));
  }
  for (const std::string& name : table.names) columns.names.push_back(as_utf8(name));
  const ColumnView leftmost{table.cells, columns.count * Index{sizeof(double)}};
  return std::make_unique<ArrayReader>(
      std::move(columns), table.rows,
      table.view ? table.view : regular_viewer(leftmost, sizeof(double)));
}

std::unique_ptr<TableReader> open_npy(FileBytes file) {
  const NpyHeader header = parse_npy_header(file.source, file.bytes);
  const Type type = type_of(file.source, header.descr);
  if (header.shape.size() > 2) {
    throw InvalidInput(fmt::format("{} has {} axes; reshape it to rows and columns", file.source,
                                   header.shape.size()));
  }
  const std::uint64_t rows = header.shape.empty() ? 1 : header.shape[0];
  const std::uint64_t count = header.shape.size() == 2 ? header.shape[1] : 1;
  require_shape(file.source, rows, count);
  const std::size_t row_bytes = count * type.bytes;
  if (header.cells.size() / row_bytes != rows || header.cells.size() % row_bytes != 0) {
    throw InvalidInput(fmt::format(
        "{} claims {} x {} cells of {}, but holds {}, so it is cut short or damaged; save it again",
        file.source, with_commas(rows), with_commas(count), counted(type.bytes, "byte"),
        counted(header.cells.size(), "byte")));
  }
  const ColumnView leftmost{{file.owner, header.cells.data()},
                            static_cast<Index>(header.fortran_order ? type.bytes : row_bytes),
                            std::string(header.descr)};
  return std::make_unique<ArrayReader>(
      Columns{file.source, static_cast<Index>(count)}, rows,
      regular_viewer(leftmost, type.bytes * (header.fortran_order ? rows : 1)));
}

}  // namespace sgdsim
