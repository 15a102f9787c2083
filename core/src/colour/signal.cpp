#include "colour/signal.hpp"

#include <cmath>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "colour/primaries.hpp"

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
  if (image.dolby_vision && component != kAlpha) return {offset, sample.max_code() + 1.0};
  if (component == kAlpha || image.colour().range == GPUSCALE_RANGE_FULL) {
    return {offset, static_cast<double>(sample.max_code())};
  }
  const double unit = 1 << (sample.depth - 8);
  return chroma ? Coding{offset, 224 * unit} : Coding{16 * unit, 219 * unit};
}

Matrix3 rgb_to_yuv(const ColourTags& tags) {
  if (is_nonlinear(tags.matrix))
    throw unsupported(describe_tag(matrix_names(), "matrix", tags.matrix), " can only be read");
  const auto [red, blue] = luma_shares_of(tags);
  const double green = 1 - red - blue;
  return diagonal({1, 0.5 / (1 - blue), 0.5 / (1 - red)}) *
         Matrix3{{{red, green, blue}, {-red, -green, 1 - blue}, {1 - red, -green, -blue}}};
}

// Exact zeros and ones leave planes unread, and greys neutral.
double snapped(double factor) {
  return std::abs(factor - std::round(factor)) < 1e-12 ? std::round(factor) : factor;
}

Signal transformed(const Signal& signal, const Matrix3& matrix, Family family,
                   const ColourTags& tags) {
  Signal result{family, tags, {{{}, {}, {}, signal.components[kAlpha]}}};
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
  Signal signal{source.format->family(), source.colour(), {}};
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

Signal rgb_signal(bool is_opaque) {
  Signal signal;
  for (int component = 0; component < kComponents; ++component)
    signal.components[component].weights[component] = 1;
  if (is_opaque) signal.components[kAlpha] = {{}, 1};
  return signal;
}

Signal premultiplied_over(const Signal& signal, const std::array<float, 3>& colour) {
  Signal result = to_rgb(signal);
  const Affine alpha = std::exchange(result.components[kAlpha], {{}, 1});
  for (int component = 0; component < 3; ++component) {
    result.components[component].constant += colour[component] * (1 - alpha.constant);
    result.components[component].weights[kAlpha] -= colour[component] * alpha.weights[kAlpha];
  }
  return result;
}

Signal to_rgb(const Signal& signal) {
  if (signal.family == Family::kRgb) return signal;
  const ColourTags tags =
      signal.family == Family::kGray ? ColourTags{GPUSCALE_MATRIX_BT709} : signal.tags;
  return transformed(signal, inverse(rgb_to_yuv(tags)), Family::kRgb, {});
}

Signal convert_signal(const Signal& signal, const Image& output) {
  const Family family = output.format->family();
  const ColourTags tags = output.colour();
  if (family == Family::kRgb) return to_rgb(signal);
  if (signal.family == Family::kRgb) return transformed(signal, rgb_to_yuv(tags), family, tags);
  if (signal.family == Family::kGray || signal.tags.matrix == tags.matrix) return signal;
  return transformed(signal, rgb_to_yuv(tags) * inverse(rgb_to_yuv(signal.tags)), family, tags);
}

Signal for_colour_ops(const Signal& signal, const Image& source) {
  const int matrix = signal.family == Family::kYuv ? signal.tags.matrix : 0;
  if (source.dolby_vision || has_constant_luminance(matrix))
    return transformed(signal, {{{1, 0, 1}, {1, 0, 0}, {1, 1, 0}}}, Family::kRgb, {});
  if (matrix != GPUSCALE_MATRIX_ICTCP) return to_rgb(signal);

  // From L'M'S', by ITU-R BT.2100.
  constexpr Matrix3 kForPq{{{2048, 2048, 0}, {6610, -13613, 7003}, {17933, -17390, -543}}};
  constexpr Matrix3 kForHlg{{{2048, 2048, 0}, {3625, -7465, 3840}, {9500, -9212, -288}}};
  const Matrix3& to_ictcp = signal.tags.transfer == GPUSCALE_TRANSFER_HLG ? kForHlg : kForPq;
  return transformed(signal, inverse(to_ictcp) * diagonal({4096, 4096, 4096}), Family::kRgb, {});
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
