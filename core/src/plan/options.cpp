#include "plan/options.hpp"

#include <cstdlib>

#include "plan/option_value.hpp"

namespace gs {
namespace {

constexpr int kMaxTaps = 16;
constexpr int kMaxThreads = 1024;
constexpr int kMaxDeviceIndex = 1023;

constexpr NamedKernel kAnyLanczos{"lanczos", {KernelShape::kLanczos, 3}, true};
constexpr NamedKernel kKernels[] = {
    {"nearest", {KernelShape::kNearest, 1}},
    {"bilinear", {KernelShape::kBilinear, 1}},
    {"bicubic", {KernelShape::kBicubic, 2, 0, 0.5}, true},
    {"mitchell", {KernelShape::kBicubic, 2, 1.0 / 3, 1.0 / 3}},
    {"bspline", {KernelShape::kBicubic, 2, 1, 0}},
    {"spline16", {KernelShape::kSpline, 2}},
    {"spline36", {KernelShape::kSpline, 3}},
    {"spline64", {KernelShape::kSpline, 4}},
    {"area", {KernelShape::kArea, 1}},
    {"sinc", {KernelShape::kSinc, 3}, true},
    kAnyLanczos,
    {"lanczos2", {KernelShape::kLanczos, 2}},
    {"lanczos3", {KernelShape::kLanczos, 3}},
    {"lanczos4", {KernelShape::kLanczos, 4}},
};

constexpr Choice<BackendChoice> kBackends[] = {
    {"auto", BackendChoice::kAuto}, {"cuda", BackendChoice::kCuda}, {"cpu", BackendChoice::kCpu}};
constexpr Choice<PathChoice> kPaths[] = {{"auto", PathChoice::kAuto},
                                         {"tensor", PathChoice::kTensor},
                                         {"general", PathChoice::kGeneral}};

// One function for each name in GPUSCALE_FOR_EACH_OPTION.

void set_size(Options& options, const OptionValue& value) {
  const auto side = [&](std::string_view text) {
    const int length = parse_number<int>(text).value_or(0);
    if (length != 0 && length >= -GPUSCALE_MAX_SIDE && length <= GPUSCALE_MAX_SIDE) return length;
    throw value.refusal("WIDTHxHEIGHT, each from 1 to ", GPUSCALE_MAX_SIDE,
                        ", or -1 or -2 to keep the aspect ratio");
  };
  const size_t cross = value.text.find_first_of("xX");
  options.size =
      SizeRequest{side(value.text.substr(0, cross)),
                  side(cross == std::string_view::npos ? "" : value.text.substr(cross + 1))};
}

void set_factor(Options& options, const OptionValue& value) {
  const double factor = parse_number<double>(value.text).value_or(0);
  if (!(factor > 0 && factor <= GPUSCALE_MAX_SIDE)) {
    throw value.refusal("a number above 0, up to ", GPUSCALE_MAX_SIDE);
  }
  options.factor = factor;
}

void set_kernel(Options& options, const OptionValue& value) {
  options.named_kernel = value.one_of(kKernels);
}

void set_taps(Options& options, const OptionValue& value) {
  options.taps = value.number(1, kMaxTaps);
}

void set_b(Options& options, const OptionValue& value) { options.b = value.number(-1.0, 2.0); }

void set_c(Options& options, const OptionValue& value) { options.c = value.number(-1.0, 2.0); }

void set_backend(Options& options, const OptionValue& value) {
  options.backend = value.one_of(kBackends).value;
}

void set_device(Options& options, const OptionValue& value) {
  options.device = value.number(0, kMaxDeviceIndex);
}

void set_threads(Options& options, const OptionValue& value) {
  options.threads = value.number(0, kMaxThreads);
}

void set_path(Options& options, const OptionValue& value) {
  options.path = value.one_of(kPaths).value;
}

#define GS_SETTER(name, help) {#name, set_##name},
constexpr Choice<void (*)(Options&, const OptionValue&)> kSetters[] = {
    GPUSCALE_FOR_EACH_OPTION(GS_SETTER)};
#undef GS_SETTER

}  // namespace

void Options::set(std::string_view name, std::string_view value) {
  OptionValue{"option", name}.one_of(kSetters).value(*this, {name, value});
}

void Options::check() const {
  if (size && factor) throw invalid_argument("give either size or factor, not both");

  const NamedKernel named = named_kernel.value_or(kAnyLanczos);
  const bool cubic = named.kernel.shape == KernelShape::kBicubic;
  if (taps && (!named.adjustable || cubic)) {
    throw invalid_argument("taps goes with the kernels lanczos and sinc, not with ", named.name);
  }
  if ((b || c) && !(named.adjustable && cubic)) {
    throw invalid_argument("b and c go with the kernel bicubic, not with ", named.name);
  }

  if (backend == BackendChoice::kCpu && path != PathChoice::kAuto) {
    throw invalid_argument("path chooses among the GPU's code, so it cannot go with backend=cpu");
  }
}

Kernel Options::kernel() const {
  Kernel settled = named_kernel.value_or(kAnyLanczos).kernel;
  settled.lobes = taps.value_or(settled.lobes);
  settled.b = b.value_or(settled.b);
  settled.c = c.value_or(settled.c);
  return settled;
}

}  // namespace gs
