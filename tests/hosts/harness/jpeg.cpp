#include "hosts/harness/jpeg.hpp"

#include <random>
#include <stdexcept>

#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/encoder.hpp"
#include "jpeg/harness/reference.hpp"

namespace gpuscale::test {
namespace {

std::string text_of(const File& bytes) { return {bytes.begin(), bytes.end()}; }

// Away from black and white, so that little is clipped.
Pattern pattern_of(int seed) {
  if (seed == 0) return [](int, int, int) { return kFlatLevel; };
  return [noise = noise_pattern(seed)](int component, int x, int y) {
    return 48 + noise(component, x, y) * 160 / 256;
  };
}

File icc_segments(const std::string& profile) {
  constexpr size_t kPartBytes = 65519;
  const size_t count = (profile.size() + kPartBytes - 1) / kPartBytes;
  File segments;
  for (size_t index = 0; index < count; ++index) {
    const File part = bytes_of(profile.substr(index * kPartBytes, kPartBytes));
    segments = join({segments, icc_segment(index + 1, count, part)});
  }
  return segments;
}

File metadata_of(const JpegRecipe& recipe) {
  return join({recipe.orientation == 0
                   ? File{}
                   : exif_segment(tiff_with_orientation(recipe.orientation, ByteOrder::kBig)),
               icc_segments(recipe.icc),
               recipe.comment.empty() ? File{} : segment(kCom, bytes_of(recipe.comment + '\0'))});
}

Planes decode(const std::string& jpeg, gpuscale_jpeg_pixels pixels) {
  Reference reference = decode_reference(bytes_of(jpeg), pixels);
  if (reference.planes.empty()) throw std::runtime_error("libjpeg refuses it: " + reference.damage);
  return std::move(reference.planes);
}

}  // namespace

std::string make_jpeg(const JpegRecipe& recipe) {
  const bool is_subsampled = recipe.colour == GPUSCALE_JPEG_YCBCR;
  File file =
      encode({.width = recipe.width,
              .height = recipe.height,
              .colour = recipe.colour,
              .sampling = {is_subsampled ? Sampling{recipe.across, recipe.down} : Sampling{}},
              .arithmetic = recipe.coding == JpegCoding::kArithmetic,
              .progressive = recipe.coding == JpegCoding::kProgressive,
              .pattern = pattern_of(recipe.seed)});
  const Marker first = markers_of(file)[1];  // JFIF's or Adobe's
  if (first.code == kApp0) {
    constexpr size_t kDensityOffset = 12;
    file =
        overwritten(file, first.start + kDensityOffset, {0, recipe.density_x, 0, recipe.density_y});
  }
  return text_of(inserted(file, first.end, metadata_of(recipe)));
}

std::string make_icc_profile(const std::string& space, size_t bytes) {
  std::minstd_rand random;
  std::string profile(bytes, 0);
  for (char& byte : profile) byte = static_cast<char>(random());
  return profile.replace(16, 4, space);
}

std::string cut_short(const std::string& jpeg) { return jpeg.substr(0, jpeg.size() * 2 / 3); }

std::string claiming_size(const std::string& jpeg, int width, int height) {
  return text_of(claiming_size(bytes_of(jpeg), width, height));
}

std::string as_twelve_bit(const std::string& jpeg) {
  return text_of(claiming_twelve_bits(bytes_of(jpeg)));
}

std::string libjpeg_rgb(const std::string& jpeg) {
  return text_of(decode(jpeg, GPUSCALE_JPEG_RGB24)[0].bytes);
}

std::string libjpeg_ppm(const std::string& jpeg) {
  const Planes planes = decode(jpeg, GPUSCALE_JPEG_RGB24);
  const auto& [row_bytes, bytes] = planes[0];
  return "P6\n" + std::to_string(row_bytes / 3) + ' ' + std::to_string(bytes.size() / row_bytes) +
         "\n255\n" + text_of(bytes);
}

std::string libjpeg_planes(const std::string& jpeg) {
  std::string all;
  for (const BytePlane& plane : decode(jpeg, GPUSCALE_JPEG_PLANES)) all += text_of(plane.bytes);
  return all;
}

}  // namespace gpuscale::test
