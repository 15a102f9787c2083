#include "colour/signal.hpp"

#include <cmath>
#include <string_view>

#include "base/error.hpp"
#include "colour/matrix3.hpp"

namespace gs {
namespace {

// code = offset + scale * signal
struct Coding {
  double offset, scale;
};

Coding coding_of(const Image& image, int component) {
  const SampleFormat& sample = image.format->sample;
  const bool chroma = image.format->family() == Family::kYuv && (component == 1 || component == 2);
  const double offset = chroma ? sample.centre() : 0;
  if (component == kAlpha || image.colour().range == GPUSCALE_RANGE_FULL) {
    return {offset, static_cast<double>(sample.max_code())};
  }
  const double unit = 1 << (sample.depth - 8);
  return chroma ? Coding{offset, 224 * unit} : Coding{16 * unit, 219 * unit};
}

Matrix3 rgb_to_yuv(int matrix) {
  const LumaShares* shares = find_matrix(matrix);
  if (shares == nullptr) {
    throw unsupported(describe_tag(matrix_names(), "matrix", matrix), " is not supported");
  }
  const auto [red, blue] = *shares;
  const double green = 1 - red - blue;
  return diagonal({1, 0.5 / (1 - blue), 0.5 / (1 - red)}) *
         Matrix3{{{red, green, blue}, {-red, -green, 1 - blue}, {1 - red, -green, -blue}}};
}

// Exact zeros and ones leave planes unread, and greys neutral.
double snapped(double factor) {
  return std::abs(factor - std::round(factor)) < 1e-12 ? std::round(factor) : factor;
}

Signal transformed(const Signal& signal, const Matrix3& matrix, Family family, int tag) {
  Signal result{family, tag, {{{}, {}, {}, signal.components[kAlpha]}}};
  for (int row = 0; row < 3; ++row) {
    Affine& sum = result.components[row];
    for (int column = 0; column < 3; ++column) {
      const double factor = snapped(matrix[row][column]);
      const Affine& term = signal.components[column];
      for (int input = 0; input < kComponents; ++input)
        sum.weights[input] += factor * term.weights[input];
      sum.constant += factor * term.constant;
    }
  }
  return result;
}

}  // namespace

int component_of(char letter) {
  int component = 0;
  for (const std::string_view letters : {"YR", "UG", "VB", "AXW"}) {
    if (letters.find(letter) != std::string_view::npos) return component;
    ++component;
  }
  return -1;
}

Signal read_signal(const Image& source, char fourth) {
  Signal signal{source.format->family(), source.colour().matrix, {}};
  for (int component = 0; component < kComponents; ++component) {
    Affine& value = signal.components[component];
    if (component == kAlpha && !source.format->has(fourth)) {
      value.constant = 1;
    } else if (component == 0 || component == kAlpha || signal.family != Family::kGray) {
      const auto [offset, scale] = coding_of(source, component);
      value.weights[component] = 1 / scale;
      value.constant = (source.format->sample.centre() - offset) / scale;
    }
  }
  return signal;
}

Signal rgb_signal() {
  Signal signal;
  for (int component = 0; component < kComponents; ++component)
    signal.components[component].weights[component] = 1;
  return signal;
}

Signal to_rgb(const Signal& signal) {
  if (signal.family == Family::kRgb) return signal;
  const int matrix = signal.family == Family::kGray ? GPUSCALE_MATRIX_BT709 : signal.matrix;
  return transformed(signal, inverse(rgb_to_yuv(matrix)), Family::kRgb, 0);
}

Signal convert_signal(const Signal& signal, const Image& output) {
  const Family family = output.format->family();
  const int matrix = output.colour().matrix;
  if (family == Family::kRgb) return to_rgb(signal);
  if (signal.family == Family::kRgb) return transformed(signal, rgb_to_yuv(matrix), family, matrix);
  if (signal.family == Family::kGray || signal.matrix == matrix) return signal;
  return transformed(signal, rgb_to_yuv(matrix) * inverse(rgb_to_yuv(signal.matrix)), family,
                     matrix);
}

Affine code_of(const Signal& signal, const Image& output, const Normalisation& normalisation,
               char letter) {
  const int component = component_of(letter);
  if (component < 0) return {};
  auto [offset, scale] = coding_of(output, component);
  scale *= normalisation.scale[component];
  offset += normalisation.offset[component];
  Affine code = signal.components[component];
  for (double& weight : code.weights) weight *= scale;
  code.constant = offset + scale * code.constant;
  return code;
}

}  // namespace gs
