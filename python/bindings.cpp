#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <exception>

#include "host/commands/commands.hpp"
#include "host/io/atomic_file.hpp"
#include "host/options/config.hpp"
#include "host/options/names.hpp"
#include "host/options/table.hpp"
#include "host/output/json.hpp"
#include "host/output/json_reader.hpp"
#include "host/output/matrices.hpp"
#include "kernels/cpu/threads.hpp"
#include "python/objects.hpp"
#include "sgdsim/sgdsim.hpp"

// The thin layer under the Python package. Small values cross as the command line's text, vectors
// as arrays, tables and large matrices as views, and results as objects.
namespace sgdsim {
namespace {

namespace nb = nanobind;

using Cells = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using MatrixView = nb::ndarray<nb::numpy, const double, nb::ndim<2>, nb::f_contig>;
using MatrixKey = std::pair<std::size_t, std::string>;  // The point, and the matrix's name.
using Doubles = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Value = std::variant<std::string, std::vector<std::string>, Doubles>;

const std::map<std::string_view, std::optional<Source> Options::*> kTables{
    {"data", &Options::data},
    {"covariance", &Options::covariance},
    {"last", &Options::last},
    {"average", &Options::average}};

/// Lets Python see progress and signals while a command runs without the GIL.
class Caller {
 public:
  explicit Caller(nb::handle progress) : progress_(progress) {}

  Monitor monitor() {
    return {[this](const Progress& progress) {
              now_and_then(next_progress_, [&] { progress_(progress.stage, progress.fraction); });
            },
            [this] {
              now_and_then(next_signal_check_, [] {
                if (PyErr_CheckSignals() != 0) throw nb::python_error();
              });
              return static_cast<bool>(raised_);
            }};
  }

  /// What Python raised meanwhile. It waits until here, so that the command can save a checkpoint.
  void rethrow() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Taking the GIL from a busy thread costs milliseconds.
  template <class Call>
  void now_and_then(Clock::time_point& next, Call call) {
    constexpr std::chrono::milliseconds kInterval(100);
    if (raised_ || Clock::now() < next) return;
    const nb::gil_scoped_acquire gil;
    try {
      call();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
    }
    next = Clock::now() + kInterval;
  }

  nb::handle progress_;
  Clock::time_point next_progress_;
  Clock::time_point next_signal_check_;
  std::exception_ptr raised_;
};

Setting setting_of(const Value& value) {
  if (const auto* one = std::get_if<std::string>(&value)) return *one;
  if (const auto* vector = std::get_if<Doubles>(&value)) {
    return std::vector<double>(vector->data(), vector->data() + vector->size());
  }
  const auto& list = std::get<std::vector<std::string>>(value);
  return std::vector<Scalar>(list.begin(), list.end());
}

/// Of a NumPy array with one axis. nb::ndarray would not take every type and stride.
ColumnView view_of(nb::handle array) {
  const auto release = [array](const void* /*cells*/) {
    const nb::gil_scoped_acquire gil;
    array.dec_ref();
  };
  const nb::object layout = array.attr("__array_interface__");
  const void* const first = PyLong_AsVoidPtr(nb::object(layout["data"][0]).ptr());
  array.inc_ref();
  return {{first, release},
          nb::cast<std::ptrdiff_t>(array.attr("strides")[0]),
          nb::cast<std::string>(layout["typestr"])};
}

/// Borrows a Table of _tables.py.
Table table_of(nb::handle table) {
  return {.names = nb::cast<std::vector<std::string>>(table.attr("names")),
          .rows = nb::cast<std::size_t>(table.attr("rows")),
          .columns = nb::cast<std::size_t>(table.attr("columns")),
          .cells = nullptr,
          .view = [table](const std::vector<std::size_t>& columns) {
            const nb::gil_scoped_acquire gil;
            std::vector<ColumnView> views;
            for (const nb::handle array : table.attr("numbers")(columns)) {
              views.push_back(view_of(array));
            }
            return views;
          }};
}

Result call(Command command, const std::map<std::string, Value>& settings,
            const std::map<std::string, nb::object>& tables,
            const std::optional<std::filesystem::path>& config, nb::handle progress) {
  std::map<std::string, Setting> given;
  for (const auto& [name, value] : settings) given[name] = setting_of(value);
  for (const auto& [name, table] : tables) given[name] = {};
  Options options = options_over_config(command, given, config);
  for (const auto& [name, table] : tables) options.*kTables.at(name) = table_of(table);

  Caller caller(progress);
  Result result;
  try {
    const nb::gil_scoped_release release;
    result = execute(command, options, caller.monitor());
  } catch (const Interrupted&) {
    caller.rethrow();
    throw;
  }
  caller.rethrow();
  // The result outlives the borrowed tables.
  for (const auto& [name, table] : tables) result.settings.*kTables.at(name) = Table{};
  return result;
}

std::map<MatrixKey, MatrixView> matrices_of(const Result& result) {
  std::map<MatrixKey, MatrixView> views;
  for (std::size_t point = 0; point < result.points.size(); ++point) {
    for (const auto& [name, matrix] : named_matrices(result.points[point])) {
      const auto dim = static_cast<std::size_t>(matrix->rows());
      views.emplace(MatrixKey(point, name),
                    MatrixView(matrix->data(), {dim, dim}, nb::find(result)));
    }
  }
  return views;
}

/// With the version that wrote it.
std::pair<Result, std::string> restore(std::string_view json,
                                       const std::map<MatrixKey, Cells>& matrices) {
  const auto source = [&](std::size_t point, std::string_view name) -> Matrix {
    const auto found = matrices.find(MatrixKey(point, name));
    if (found == matrices.end()) return {};
    const Cells& cells = found->second;
    return RowMatrix::Map(cells.data(), cells.shape(0), cells.shape(1));
  };
  std::string version;
  Result result = from_json(json, source, &version);
  return {std::move(result), version};
}

/// For each option of the command: its name, default and help.
auto options_taken_by(Command command) {
  std::vector<std::tuple<std::string_view, std::string_view, std::string_view>> rows;
  for (const OptionSpec& option : option_table()) {
    if (option.taken_by(command)) rows.emplace_back(option.name, option.fallback, option.help);
  }
  return rows;
}

void bind(nb::module_& module) {
  const nb::exception<InvalidInput> invalid(module, "InvalidInput", PyExc_ValueError);
  const nb::exception<ResourceFailure> failure(module, "ResourceFailure", PyExc_OSError);
  nb::enum_<Command> commands(module, "Command");
  for (const Command command : kCommands) commands.value(name_of(command).data(), command);

  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Result>(module, "Result")
      .def(
          "to_json", [](const Result& result) { return to_json(result); }, without_gil)
      .def(
          "report", [](const Result& result) { return report(result); }, without_gil)
      .def("points_csv", &points_csv, without_gil)
      .def("save", &save, without_gil)
      .def("matrices", &matrices_of)
      .def("fields",
           [](const Result& result, nb::handle record) { return ObjectMaker(record).make(result); })
      .def("coefficients", [](const Result& result, nb::handle record, std::size_t point) {
        return ObjectMaker(record).make(result.points.at(point).coefficients);
      });

  module.def("call", &call, nb::arg("command"), nb::arg("settings"), nb::arg("tables"),
             nb::arg("config").none(), nb::arg("progress"));
  module.def("restore", &restore);
  module.def("options_taken_by", &options_taken_by);
  module.def("devices", [](nb::handle record) {
    const auto find = [] {
      const nb::gil_scoped_release release;
      return devices();
    };
    return ObjectMaker(record).make(find());
  });
  module.def("replace_file", [](const std::filesystem::path& path, const nb::bytes& contents) {
    replace_file(path, std::string_view(contents.c_str(), contents.size()));
  });
  module.def("version", &version);
  module.def("release_threads", &cpu::release_threads);
}

}  // namespace
}  // namespace sgdsim

NB_MODULE(_core, module) { sgdsim::bind(module); }
