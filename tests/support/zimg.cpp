#include "support/zimg.hpp"

#include <zimg.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

#include "support/colour.hpp"
#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

using Shape = Kernel::Shape;

[[noreturn]] void throw_last_error() {
  char message[256];
  zimg_get_last_error(message, sizeof message);
  throw std::runtime_error(std::string("zimg: ") + message);
}

void check(zimg_error_code_e status) {
  if (status != ZIMG_ERROR_SUCCESS) throw_last_error();
}

zimg_chroma_location_e chroma_location(const Description& description) {
  const auto untagged = description.format->is_jpeg() ? ZIMG_CHROMA_CENTER : ZIMG_CHROMA_LEFT;
  const zimg_chroma_location_e by_chroma_loc[] = {
      untagged,        ZIMG_CHROMA_LEFT,        ZIMG_CHROMA_CENTER, ZIMG_CHROMA_TOP_LEFT,
      ZIMG_CHROMA_TOP, ZIMG_CHROMA_BOTTOM_LEFT, ZIMG_CHROMA_BOTTOM};
  return by_chroma_loc[description.chroma_loc];
}

zimg_image_format image_format(const Description& description, size_t sample_bytes) {
  const Format& format = *description.format;
  if (format.channels.size() > format.colour_channels()) {
    throw std::invalid_argument("zimg is not given alpha or a filler");
  }

  zimg_image_format image;
  zimg_image_format_default(&image, ZIMG_API_VERSION);
  image.width = description.width;
  image.height = description.height;
  if (sample_bytes == sizeof(float)) {
    image.pixel_type = ZIMG_PIXEL_FLOAT;
  } else {
    image.pixel_type = sample_bytes == 1 ? ZIMG_PIXEL_BYTE : ZIMG_PIXEL_WORD;
    image.depth = format.depth;
    image.pixel_range = ZIMG_RANGE_FULL;
  }
  if (format.family == Family::kRgb) {
    image.color_family = ZIMG_COLOR_RGB;
    image.matrix_coefficients = ZIMG_MATRIX_RGB;
  } else if (format.family == Family::kYuv) {
    image.color_family = ZIMG_COLOR_YUV;
    image.subsample_w = std::countr_zero<unsigned>(format.channels[1].subsampling_x);
    image.subsample_h = std::countr_zero<unsigned>(format.channels[1].subsampling_y);
    image.chroma_location = chroma_location(description);
  }
  return image;
}

// zimg numbers its tags as H.273 does.
void copy_tags(const Tags& tags, zimg_image_format& image) {
  image.matrix_coefficients = static_cast<zimg_matrix_coefficients_e>(tags.matrix);
  image.color_primaries = static_cast<zimg_color_primaries_e>(tags.primaries);
  image.transfer_characteristics = static_cast<zimg_transfer_characteristics_e>(tags.transfer);
  image.pixel_range = tags.range == GPUSCALE_RANGE_FULL ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
}

zimg_resample_filter_e filter_for(const Kernel& kernel) {
  constexpr zimg_resample_filter_e kSplines[] = {ZIMG_RESIZE_SPLINE16, ZIMG_RESIZE_SPLINE36,
                                                 ZIMG_RESIZE_SPLINE64};
  switch (kernel.shape) {
    case Shape::kNearest:
      return ZIMG_RESIZE_POINT;
    case Shape::kTriangle:
      return ZIMG_RESIZE_BILINEAR;
    case Shape::kCubic:
      return ZIMG_RESIZE_BICUBIC;
    case Shape::kSpline:
      return kSplines[kernel.lobes - 2];
    case Shape::kLanczos:
      return ZIMG_RESIZE_LANCZOS;
    case Shape::kArea:
    case Shape::kSinc:
      break;
  }
  throw std::invalid_argument("zimg has no such kernel");
}

bool is_fastest(ZimgScaler::Mode mode) {
  return mode == ZimgScaler::Mode::kFastest || mode == ZimgScaler::Mode::kFastestConverting;
}

zimg_graph_builder_params graph_params(const Kernel& kernel, ZimgScaler::Mode mode) {
  zimg_graph_builder_params params;
  zimg_graph_builder_params_default(&params, ZIMG_API_VERSION);
  params.resample_filter = params.resample_filter_uv = filter_for(kernel);
  params.filter_param_a = params.filter_param_a_uv =
      kernel.shape == Shape::kLanczos ? kernel.lobes : kernel.b;
  params.filter_param_b = params.filter_param_b_uv = kernel.c;
  params.cpu_type = is_fastest(mode) ? ZIMG_CPU_AUTO_64B : ZIMG_CPU_NONE;
  params.nominal_peak_luminance = kWhiteNits;
  params.allow_approximate_gamma = is_fastest(mode) ? 1 : 0;
  return params;
}

// Calls visit with a value of the type that zimg's samples have.
template <class Visit>
void with_sample_type(size_t sample_bytes, Visit visit) {
  if (sample_bytes == sizeof(uint8_t)) visit(uint8_t{});
  if (sample_bytes == sizeof(uint16_t)) visit(uint16_t{});
  if (sample_bytes == sizeof(float)) visit(float{});
}

}  // namespace

bool ZimgScaler::has(const Kernel& kernel) {
  return kernel.shape != Shape::kArea && kernel.shape != Shape::kSinc;
}

ZimgScaler::Plane::Plane(int width, int height, size_t sample_bytes) {
  const size_t blocks_in_row = (width * sample_bytes - 1) / sizeof(Block) + 1;
  blocks.resize(blocks_in_row * height);
  pitch = blocks_in_row * sizeof(Block);
}

ZimgScaler::ZimgScaler(const Picture& source, const Description& output, const Kernel& kernel,
                       Mode mode)
    : output_(output),
      mode_(mode),
      sample_bytes_(is_fastest(mode) ? output.format->word_bytes() : sizeof(float)),
      graph_(nullptr, zimg_filter_graph_free) {
  const size_t source_bytes =
      mode == Mode::kAccurate ? sizeof(float) : source.description.format->word_bytes();
  zimg_image_format from = image_format(source.description, source_bytes);
  zimg_image_format to = image_format(output, sample_bytes_);
  if (mode == Mode::kConverting || mode == Mode::kFastestConverting) {
    copy_tags(source.description.tags, from);
    copy_tags(output.tags, to);
  }
  const zimg_graph_builder_params params = graph_params(kernel, mode);
  graph_.reset(zimg_filter_graph_build(&from, &to, &params));
  if (!graph_) throw_last_error();

  size_t scratch_bytes = 0;
  check(zimg_filter_graph_get_tmp_size(graph_.get(), &scratch_bytes));
  scratch_.resize(scratch_bytes / sizeof(Block) + 1);

  for (const Channel& channel : output.format->channels) {
    output_planes_.emplace_back(output.width_of(channel), output.height_of(channel), sample_bytes_);
  }
  for (const Grid<float>& grid : source.channels) {
    Plane& plane = source_planes_.emplace_back(grid.width, grid.height, source_bytes);
    with_sample_type(source_bytes, [&]<class Sample>(Sample) {
      for (int y = 0; y < grid.height; ++y) {
        Block* const row = &plane.blocks[y * plane.pitch / sizeof(Block)];
        std::copy_n(&grid.at(0, y), grid.width, reinterpret_cast<Sample*>(row));
      }
    });
  }
}

void ZimgScaler::run() {
  zimg_image_buffer_const from{ZIMG_API_VERSION, {}};
  zimg_image_buffer to{ZIMG_API_VERSION, {}};
  for (size_t i = 0; i < source_planes_.size(); ++i) {
    from.plane[i] = {source_planes_[i].blocks.data(), source_planes_[i].pitch, ZIMG_BUFFER_MAX};
    to.plane[i] = {output_planes_[i].blocks.data(), output_planes_[i].pitch, ZIMG_BUFFER_MAX};
  }
  check(zimg_filter_graph_process(graph_.get(), &from, &to, scratch_.data(), nullptr, nullptr,
                                  nullptr, nullptr));
}

ExactPicture ZimgScaler::result() const {
  ExactPicture picture(output_);
  for (size_t i = 0; i < output_planes_.size(); ++i) {
    const Plane& plane = output_planes_[i];
    Grid<double>& grid = picture.channels[i];
    with_sample_type(sample_bytes_, [&]<class Sample>(Sample) {
      for (int y = 0; y < grid.height; ++y) {
        const Block* const row = &plane.blocks[y * plane.pitch / sizeof(Block)];
        std::copy_n(reinterpret_cast<const Sample*>(row), grid.width, &grid.at(0, y));
      }
    });
    if (mode_ != Mode::kConverting) continue;
    const Levels levels = Colour::of_source(output_).levels(i);
    for (double& sample : grid.samples) sample = levels.code(sample);
  }
  return picture;
}

ExactPicture zimg_scale(const Picture& source, const Description& output, const Kernel& kernel,
                        ZimgScaler::Mode mode) {
  ZimgScaler scaler(source, output, kernel, mode);
  scaler.run();
  return scaler.result();
}

}  // namespace gpuscale::test
