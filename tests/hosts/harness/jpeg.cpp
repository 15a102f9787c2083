#include "hosts/harness/jpeg.hpp"

// jpeglib.h needs this first.
#include <cstdio>
// clang-format off
#include <jpeglib.h>
// clang-format on

#include <cmath>
#include <cstdlib>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace gpuscale::test {
namespace {

using namespace std::string_literals;

// Exceptions pass through libjpeg, which has unwind tables and keeps all its memory in `info`.
template <class Info>
struct Codec {
  Codec() {
    info.err = jpeg_std_error(&errors);
    errors.output_message = [](j_common_ptr) {};
    errors.error_exit = [](j_common_ptr failed) {
      char message[JMSG_LENGTH_MAX];
      failed->err->format_message(failed, message);
      throw std::runtime_error(message);
    };
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info)); }

  jpeg_error_mgr errors{};
  Info info{};
};

struct Reader : Codec<jpeg_decompress_struct> {
  explicit Reader(const std::string& jpeg) {
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const JOCTET*>(jpeg.data()), jpeg.size());
    jpeg_read_header(&info, TRUE);
  }
};

void configure(jpeg_compress_struct& info, const JpegRecipe& recipe) {
  constexpr J_COLOR_SPACE kSpaces[] = {JCS_GRAYSCALE, JCS_YCbCr, JCS_RGB, JCS_CMYK};
  constexpr int kComponents[] = {1, 3, 3, 4};
  info.image_width = recipe.width;
  info.image_height = recipe.height;
  info.in_color_space = kSpaces[static_cast<int>(recipe.colour)];
  info.input_components = kComponents[static_cast<int>(recipe.colour)];
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, info.in_color_space);
  if (recipe.colour == JpegColour::kYuv) {
    info.comp_info[0].h_samp_factor = recipe.across;
    info.comp_info[0].v_samp_factor = recipe.down;
  }
  if (recipe.coding == JpegCoding::kProgressive) jpeg_simple_progression(&info);
  info.arith_code = recipe.coding == JpegCoding::kArithmetic ? TRUE : FALSE;
  info.X_density = recipe.density_x;
  info.Y_density = recipe.density_y;
}

void write_metadata(jpeg_compress_struct& info, const JpegRecipe& recipe) {
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<const JOCTET*>(text.data());
  };
  if (recipe.orientation != 0) {
    const std::string exif = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
                             static_cast<char>(recipe.orientation) + "\0\0\0\0\0\0"s;
    jpeg_write_marker(&info, JPEG_APP0 + 1, bytes(exif), exif.size());
  }
  if (!recipe.icc.empty()) jpeg_write_icc_profile(&info, bytes(recipe.icc), recipe.icc.size());
  if (!recipe.comment.empty()) {
    jpeg_write_marker(&info, JPEG_COM, bytes(recipe.comment), recipe.comment.size() + 1);
  }
}

}  // namespace

std::string make_jpeg(const JpegRecipe& recipe) {
  Codec<jpeg_compress_struct> writer;
  jpeg_compress_struct& info = writer.info;
  jpeg_create_compress(&info);
  unsigned char* file = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &file, &size);
  configure(info, recipe);
  jpeg_start_compress(&info, TRUE);
  write_metadata(info, recipe);

  std::minstd_rand random(recipe.seed);
  std::vector<JSAMPLE> samples(static_cast<size_t>(recipe.width) * info.input_components,
                               kFlatLevel);
  for (JSAMPROW row = samples.data(); info.next_scanline < info.image_height;) {
    if (recipe.seed != 0) {
      for (JSAMPLE& sample : samples) sample = 48 + random() % 160;
    }
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(file, std::free);
  return {reinterpret_cast<const char*>(file), size};
}

std::string make_icc_profile(const std::string& space, size_t bytes) {
  std::minstd_rand random;
  std::string profile(bytes, 0);
  for (char& byte : profile) byte = static_cast<char>(random());
  return profile.replace(16, 4, space);
}

std::string cut_short(const std::string& jpeg) { return jpeg.substr(0, jpeg.size() * 2 / 3); }

std::string claiming_size(std::string jpeg, int width, int height) {
  const std::string size = {static_cast<char>(height >> 8), static_cast<char>(height),
                            static_cast<char>(width >> 8), static_cast<char>(width)};
  return jpeg.replace(jpeg.find("\xff\xc0") + 5, size.size(), size);
}

std::string libjpeg_rgb(const std::string& jpeg) {
  Reader reader(jpeg);
  jpeg_decompress_struct& info = reader.info;
  const bool is_cmyk = info.out_color_space == JCS_CMYK;
  if (!is_cmyk) info.out_color_space = JCS_RGB;
  jpeg_start_decompress(&info);
  std::string rgb;
  std::vector<JSAMPLE> samples(size_t{info.output_width} * info.output_components);
  for (JSAMPROW row = samples.data(); info.output_scanline < info.output_height;) {
    jpeg_read_scanlines(&info, &row, 1);
    for (size_t pixel = 0; pixel < samples.size(); pixel += info.output_components) {
      const double light = is_cmyk ? samples[pixel + 3] / 255.0 : 1;
      for (int c = 0; c < 3; ++c) rgb += static_cast<char>(std::lround(samples[pixel + c] * light));
    }
  }
  return rgb;
}

std::string libjpeg_ppm(const std::string& jpeg) {
  const Reader reader(jpeg);
  return "P6\n" + std::to_string(reader.info.image_width) + ' ' +
         std::to_string(reader.info.image_height) + "\n255\n" + libjpeg_rgb(jpeg);
}

std::string libjpeg_planes(const std::string& jpeg) {
  Reader reader(jpeg);
  jpeg_decompress_struct& info = reader.info;
  info.raw_data_out = TRUE;
  jpeg_start_decompress(&info);
  const int band_rows = info.max_v_samp_factor * DCTSIZE;
  std::vector<JSAMPARRAY> bands(info.num_components);
  for (JSAMPARRAY& band : bands) {
    band = info.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&info), JPOOL_IMAGE,
                                  info.image_width + DCTSIZE, band_rows);
  }
  std::vector<std::string> planes(bands.size());
  while (info.output_scanline < info.output_height) {
    jpeg_read_raw_data(&info, bands.data(), band_rows);
    for (size_t index = 0; index < planes.size(); ++index) {
      const jpeg_component_info& component = info.comp_info[index];
      for (int y = 0; y < component.v_samp_factor * DCTSIZE; ++y) {
        planes[index].append(reinterpret_cast<char*>(bands[index][y]), component.downsampled_width);
      }
    }
  }
  std::string all;
  for (size_t index = 0; index < planes.size(); ++index) {
    const jpeg_component_info& component = info.comp_info[index];
    all.append(planes[index], 0,
               size_t{component.downsampled_width} * component.downsampled_height);
  }
  return all;
}

}  // namespace gpuscale::test
