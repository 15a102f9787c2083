#pragma once

#include <optional>
#include <string_view>

#include "plan/kernel.hpp"

namespace gs {

enum class BackendChoice { kAuto, kCuda, kCpu };
enum class PathChoice { kAuto, kTensor, kGeneral };

// A negative side is derived from the other one, as a multiple of its magnitude.
struct SizeRequest {
  int width = 0;
  int height = 0;
};

struct NamedKernel {
  const char* name;
  Kernel kernel;
  bool adjustable = false;  // by `taps`, or by `b` and `c`
};

// What the user has asked for. Each value is valid by itself; check() looks at them together.
struct Options {
  std::optional<SizeRequest> size;
  std::optional<double> factor;

  std::optional<NamedKernel> named_kernel;
  std::optional<int> taps;
  std::optional<double> b, c;

  BackendChoice backend = BackendChoice::kAuto;
  std::optional<int> device;
  int threads = 0;
  PathChoice path = PathChoice::kAuto;

  void set(std::string_view name, std::string_view value);
  void check() const;

  Kernel kernel() const;
};

}  // namespace gs
