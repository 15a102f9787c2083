#include "bindings.hpp"

namespace gpuscale::python {
namespace {

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const gpuscale_status status = error.status();
    const bool is_refusal =
        status == GPUSCALE_ERROR_INVALID_ARGUMENT || status == GPUSCALE_ERROR_UNSUPPORTED;
    PyErr_Format(is_refusal                               ? PyExc_ValueError
                 : status == GPUSCALE_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError
                                                          : PyExc_RuntimeError,
                 "%s", error.what());
  }
}

}  // namespace
}  // namespace gpuscale::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gpuscale::python;
  nb::set_leak_warnings(false);  // devices stay open until the process ends
  nb::register_exception_translator(translate);
  module.def("version", gpuscale_version);
  bind_arrays(module);
  bind_devices(module);
  bind_files(module);
  bind_jpeg(module);
}
