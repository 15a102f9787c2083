#include "resample/kernel.hpp"

#include "base/text.hpp"
#include "resample/kernel_curves.hpp"

namespace gs {

void Kernel::weigh(std::span<double> distances, double step) const {
  with_kernel_curve(*this, step, [distances](auto weight_at) {
    for (double& distance : distances) distance = weight_at(distance);
  });
}

std::string to_text(const Kernel& kernel) {
  switch (kernel.shape) {
    case KernelShape::kNearest:
      return "nearest";
    case KernelShape::kBox:
      return "box";
    case KernelShape::kHamming:
      return "hamming";
    case KernelShape::kArea:
      return "area";
    case KernelShape::kBilinear:
      return "bilinear";
    case KernelShape::kBicubic:
      return concat("bicubic (b=", kernel.b, ", c=", kernel.c, ")");
    case KernelShape::kSpline:
      return concat("spline", 4 * kernel.lobes * kernel.lobes);
    case KernelShape::kSinc:
      return concat("sinc (taps=", kernel.lobes, ")");
    case KernelShape::kLanczos:
      return concat("lanczos", kernel.lobes);
  }
  return {};
}

}  // namespace gs
