#include "support/gpu.hpp"

#include <cstdlib>
#include <gpuscale/gpuscale.hpp>
#include <string_view>

namespace gpuscale::test {

const std::optional<std::string>& why_no_gpu() {
  static const auto cause = []() -> std::optional<std::string> {
    int32_t count = 0;
    if (gpuscale_gpu_count(&count) == GPUSCALE_OK) return std::nullopt;
    return gpuscale_last_error();
  }();
  return cause;
}

bool gpu_has_tensor_path() {
  static const bool has_it = Plan(Device(Options{{"backend", "cuda"}}), make_image("nv12", 64, 64),
                                  make_image("nv12", 32, 32))
                                 .path() == GPUSCALE_PATH_TENSOR;
  return has_it;
}

bool gpu_is_required() {
  const char* value = std::getenv("GPUSCALE_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace gpuscale::test
