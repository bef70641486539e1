#include "host/io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/formats.hpp"
#include "host/io/npy_header.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {

std::string_view Columns::name(Index column) const {
  return names.empty() ? std::string_view() : names[column];
}

std::string Columns::describe(Index column) const {
  return name(column).empty() ? fmt::format("column {}", column + 1)
                              : fmt::format("column {} ({})", column + 1, excerpt(name(column)));
}

std::vector<Index> Columns::data() const {
  std::vector<Index> columns;
  for (Index column = 0; column < count; ++column) {
    if (!std::ranges::binary_search(not_data, column)) columns.push_back(column);
  }
  return columns;
}

std::unique_ptr<TableReader> open_table(FileBytes file, int threads) {
  if (file.bytes.starts_with(kNpyMagic)) return open_npy(std::move(file));
  if (file.bytes.starts_with("\x1F\x8B")) {
    throw InvalidInput(
        fmt::format("{} is compressed with gzip; unpack it, or pipe it in, as in: zcat FILE | "
                    "sgdsim inspect --data -",
                    file.source));
  }
  if (file.bytes.substr(0, 32).find('\0') != std::string_view::npos) {
    throw InvalidInput(fmt::format(
        "{} is neither UTF-8 text nor .npy (it may be UTF-16, a workbook or compressed); unpack "
        "it, or save it as CSV in UTF-8",
        file.source));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (file.bytes.starts_with(kByteOrderMark)) file.bytes.remove_prefix(kByteOrderMark.size());
  return is_libsvm(file.bytes) ? open_libsvm(std::move(file), threads)
                               : open_delimited(std::move(file));
}

std::unique_ptr<TableReader> open_table(const Source& source, int threads) {
  if (const auto* table = std::get_if<Table>(&source)) return open_memory(*table);
  return open_table(load_file(std::get<std::filesystem::path>(source)), threads);
}

Numbers read_numbers(const Source& source, NonFinite non_finite) {
  const std::unique_ptr<TableReader> reader = open_table(source);
  const Columns& columns = reader->columns();
  const Selection selection{.columns = columns.data(), .non_finite = non_finite};
  if (selection.columns.empty()) {
    throw InvalidInput(
        fmt::format("{} has only a row index; name the columns that hold data", columns.source));
  }
  Cells cells = reader->read(selection, 1);
  Numbers numbers{columns.source, {}, std::move(cells.values), columns.notes};
  numbers.notes.insert(numbers.notes.end(), cells.notes.begin(), cells.notes.end());
  if (selection.columns.size() == 1) numbers.row_labels = reader->row_labels();
  if (!columns.names.empty()) {
    for (const Index column : selection.columns) numbers.names.push_back(columns.names[column]);
  }
  return numbers;
}

}  // namespace sgdsim
