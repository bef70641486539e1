#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/io/file_bytes.hpp"
#include "host/io/read.hpp"

namespace sgdsim {

/// What is known of a table before its cells are read. Columns count from 0 here, and from 1 for
/// users.
struct Columns {
  std::string source;
  Index count = 0;
  std::vector<std::string> names{};  ///< Valid UTF-8, one for each column, or none.
  bool has_header = false;           ///< Names can also be the words of a comment.
  std::vector<Index> not_data{};     ///< A row index, and columns with no name and no values.
  std::vector<std::string> notes{};  ///< Readings that the user should know of.
  std::string
      doubt_of_last{};  ///< Why the last column may not be the target, if there is a reason.

  /// Empty if it has none.
  [[nodiscard]] std::string_view name(Index column) const;
  /// For messages: "column 3", or "column 3 ('age')".
  [[nodiscard]] std::string describe(Index column) const;
  /// Every column but `not_data`.
  [[nodiscard]] std::vector<Index> data() const;
};

struct Selection {
  std::vector<Index> columns;
  /// Set where the column options apply, so that messages can offer them.
  std::optional<Index> target{};
  bool drop_missing = false;
  NonFinite non_finite = NonFinite::refuse;
};

struct Cells {
  RowMatrix values;  ///< At least one row, with the selected columns in their selected order.
  std::uint64_t dropped_rows = 0;
  std::vector<std::string> notes{};  ///< Those that only reading every row can give.
};

/// Columns are chosen between opening and reading, so the others may hold anything.
class TableReader {
 public:
  virtual ~TableReader() = default;

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] virtual Cells read(const Selection& selection, int threads) const = 0;
  /// The cells of the row index, if there is one.
  [[nodiscard]] virtual std::vector<std::string> row_labels() const { return {}; }

 protected:
  Columns columns_;
};

std::unique_ptr<TableReader> open_table(const Source& source, int threads = 1);
/// The contents decide the format, never the file's name.
std::unique_ptr<TableReader> open_table(FileBytes file, int threads = 1);

}  // namespace sgdsim
