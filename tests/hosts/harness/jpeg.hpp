// The JPEG harness's files and reference pixels as strings, for the tests of whole programs.
#pragma once

#include <gpuscale/gpuscale.h>

#include <string>

namespace gpuscale::test {

enum class JpegCoding { kBaseline, kProgressive, kArithmetic };

struct JpegRecipe {
  int width = 64;
  int height = 48;
  gpuscale_jpeg_color colour = GPUSCALE_JPEG_YCBCR;
  int across = 2;  // the first component's sampling factors; the others have 1x1
  int down = 2;
  JpegCoding coding = JpegCoding::kBaseline;
  int seed = 1;  // 0 gives a flat picture of kFlatLevel
  int orientation = 0;
  std::string icc{};
  std::string comment{};
  uint8_t density_x = 1;
  uint8_t density_y = 1;
};

constexpr int kFlatLevel = 100;

std::string make_jpeg(const JpegRecipe& recipe = {});

// Enough of a profile to be carried along. `space` is "RGB ", "GRAY" or "CMYK".
std::string make_icc_profile(const std::string& space, size_t bytes = 600);

// Without the last third of its bytes, and so in the middle of its coded data.
std::string cut_short(const std::string& jpeg);

// With another size in its frame header. It must be baseline.
std::string claiming_size(const std::string& jpeg, int width, int height);

// The same coefficients as a 12-bit file, whose samples are all higher by the difference between
// the two mid-greys. It must be baseline.
std::string as_twelve_bit(const std::string& jpeg);

// These two throw if libjpeg cannot decode the file. The first is as `djpeg -rgb` writes it.
std::string libjpeg_ppm(const std::string& jpeg);
std::string libjpeg_planes(const std::string& jpeg);

// The same pixels with no header.
std::string libjpeg_rgb(const std::string& jpeg);

}  // namespace gpuscale::test
