#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <utility>

#include "host/io/read.hpp"
#include "host/output/entries.hpp"

namespace sgdsim {

/// Makes what reading the JSON would give, without the text, and with NumPy arrays.
class ObjectMaker {
 public:
  /// `record` is the Python class of a JSON object.
  explicit ObjectMaker(nanobind::handle record) : record_(record) {}

  [[nodiscard]] nanobind::object make(const auto& member) const {
    nanobind::object made;
    with_value(member, [&](const auto& value) { made = this->convert(value); });
    return made;
  }

 private:
  template <class T>
  [[nodiscard]] nanobind::object convert(const T& value) const {
    if constexpr (Object<T>) {
      nanobind::object record = record_();
      for_each_entry(value, [&]<class Member>(std::string_view name, const Member& member) {
        // A long curve has millions of coefficients, which Python asks for when it needs them.
        constexpr bool kDeferred = Is<Member, std::vector<Coefficient>>;
        nanobind::setattr(record, convert(name), kDeferred ? nanobind::none() : this->make(member));
      });
      return record;
    } else if constexpr (Is<T, Vector> || Is<T, Matrix>) {
      return array_of(value.array().isFinite().select(value, kUndefined), T::NumDimensions);
    } else if constexpr (List<T>) {
      nanobind::list list;
      for (const auto& item : value) list.append(make(item));
      return list;
    } else if constexpr (Is<T, std::string_view>) {
      PyObject* const text = PyUnicode_DecodeUTF8(value.data(), std::ssize(value), "replace");
      if (text == nullptr) throw nanobind::python_error();
      return nanobind::steal(text);
    } else {
      return nanobind::cast(value);
    }
  }

  static nanobind::object array_of(RowMatrix entries, std::size_t axes) {
    auto owned = std::make_unique<RowMatrix>(std::move(entries));
    const nanobind::capsule owner(
        owned.get(), [](void* matrix) noexcept { delete static_cast<RowMatrix*>(matrix); });
    RowMatrix& matrix = *owned.release();
    const std::size_t shape[] = {static_cast<std::size_t>(matrix.rows()),
                                 static_cast<std::size_t>(matrix.cols())};
    return nanobind::ndarray<nanobind::numpy, double>(matrix.data(), axes, shape, owner).cast();
  }

  nanobind::handle record_;
};

}  // namespace sgdsim
