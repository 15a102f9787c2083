// DLPack, in both directions.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace gpuscale::python {
namespace {

template <class Array>
nb::tuple import_capsule(const Array& array) {
  nb::list shape;
  nb::list strides;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.append(array.shape(axis));
    strides.append(array.stride(axis) * static_cast<int64_t>(array.itemsize()));
  }
  const nb::dlpack::dtype type = array.dtype();
  auto kept = std::make_unique<Array>(array);
  const nb::capsule owner(kept.get(),
                          [](void* held) noexcept { delete static_cast<Array*>(held); });
  std::ignore = kept.release();
  return nb::make_tuple(reinterpret_cast<uintptr_t>(array.data()), nb::tuple(shape),
                        nb::tuple(strides), std::pair<int, int>(type.code, type.bits * type.lanes),
                        owner);
}

nb::ndarray<nb::array_api> export_array(uintptr_t address, const std::vector<size_t>& shape,
                                        std::pair<uint8_t, uint8_t> type,
                                        std::pair<int, int> device, nb::handle owner) {
  return {reinterpret_cast<void*>(address), shape.size(), shape.data(), owner, nullptr,
          {type.first, type.second, 1},     device.first, device.second};
}

}  // namespace

void bind_arrays(nb::module_& module) {
  module.def("import_readable", import_capsule<nb::ndarray<nb::ro>>);
  module.def("import_writable", import_capsule<nb::ndarray<>>);
  module.def("export_array", export_array, nb::rv_policy::reference);
}

}  // namespace gpuscale::python
