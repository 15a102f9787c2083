#include "jpeg/harness/encoder.hpp"

#include <algorithm>

#include "jpeg/harness/libjpeg_object.hpp"

namespace gpuscale::test {
namespace {

using Compressor = LibjpegObject<jpeg_compress_struct>;

int scramble(uint32_t seed, int component, int x, int y) {
  uint64_t value =
      uint64_t{seed} << 40 ^ uint64_t { 1 } * component << 36 ^ uint64_t { 1 } * y << 18 ^ x;
  for (int round = 0; round < 2; ++round) value = (value ^ value >> 29) * 0xD6E8FEB86659FD93;
  return static_cast<int>(value >> 56);
}

J_COLOR_SPACE space_of(gpuscale_jpeg_color colour) {
  if (colour == GPUSCALE_JPEG_GRAY) return JCS_GRAYSCALE;
  if (colour == GPUSCALE_JPEG_RGB) return JCS_RGB;
  if (colour == GPUSCALE_JPEG_CMYK) return JCS_CMYK;
  return colour == GPUSCALE_JPEG_YCCK ? JCS_YCCK : JCS_YCbCr;
}

Sampling sampling_of(const Recipe& recipe, size_t component) {
  return component < recipe.sampling.size() ? recipe.sampling[component] : Sampling{};
}

void describe(const Recipe& recipe, Compressor& info) {
  info.image_width = recipe.width;
  info.image_height = recipe.height;
  info.input_components = recipe.components();
  info.in_color_space = space_of(recipe.colour);
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, info.in_color_space);
  jpeg_set_quality(&info, recipe.quality, FALSE);
  for (int index = 0; index < info.num_components; ++index) {
    info.comp_info[index].h_samp_factor = sampling_of(recipe, index).across;
    info.comp_info[index].v_samp_factor = sampling_of(recipe, index).down;
  }
  info.raw_data_in = TRUE;  // the only way to fractional sampling factors
  info.arith_code = recipe.arithmetic;
  info.optimize_coding = recipe.optimised && !recipe.arithmetic;
  info.restart_interval = recipe.restart_interval;
  if (recipe.progressive) jpeg_simple_progression(&info);
}

std::vector<jpeg_scan_info> script_of(const Recipe& recipe) {
  std::vector<jpeg_scan_info> script;
  for (const ScanRecipe& scan : recipe.scans) {
    const auto count = static_cast<int>(scan.components.size());
    script.push_back({count, {}, scan.first, scan.last, scan.previous_low, scan.low});
    std::ranges::copy(scan.components, script.back().component_index);
  }
  return script;
}

void draw_band(const Pattern& pattern, const Compressor& info, int index, JSAMPARRAY band) {
  const jpeg_component_info& component = info.comp_info[index];
  const auto centre = [](int sample, int factor, int largest) {
    return (2 * sample + 1) * largest / (2 * factor);
  };
  for (int row = 0; row < component.v_samp_factor * DCTSIZE; ++row) {
    const int y = static_cast<int>(info.next_scanline) +
                  centre(row, component.v_samp_factor, info.max_v_samp_factor);
    for (int x = 0; x < static_cast<int>(component.width_in_blocks) * DCTSIZE; ++x)
      band[row][x] = pattern(index, centre(x, component.h_samp_factor, info.max_h_samp_factor), y);
  }
}

void split_at_random(Recipe& recipe, Random& random) {
  for (int component = 0; component < recipe.components(); ++component) {
    if (component == 0 || random.one_in(2)) recipe.scans.emplace_back();
    recipe.scans.back().components.push_back(component);
  }
  if (random.one_in(2)) std::ranges::reverse(recipe.scans);
}

}  // namespace

Pattern noise_pattern(uint32_t seed) {
  return [seed](int component, int x, int y) { return scramble(seed, component, x, y); };
}

Pattern scene_pattern(uint32_t seed) {
  return [seed](int component, int x, int y) {
    const int patch = scramble(seed, component, x / 19, y / 13);
    const int grain = (scramble(seed, component, x, y) - 128) >> (1 + patch % 8);
    return std::clamp(patch + (x % 19 - y % 13) * (patch % 5) + grain, 0, 255);
  };
}

int Recipe::components() const {
  if (colour == GPUSCALE_JPEG_GRAY) return 1;
  return colour == GPUSCALE_JPEG_CMYK || colour == GPUSCALE_JPEG_YCCK ? 4 : 3;
}

Recipe& Recipe::separate_scans() {
  scans.clear();
  for (int component = 0; component < components(); ++component) scans.push_back({{component}});
  return *this;
}

Recipe& Recipe::fit_mcu() {
  int blocks = 0;
  for (int index = 0; index < components(); ++index)
    blocks += sampling_of(*this, index).across * sampling_of(*this, index).down;
  if (blocks <= C_MAX_BLOCKS_IN_MCU) return *this;
  progressive = false;
  return separate_scans();
}

gpuscale_jpeg_path Recipe::path() const {
  return arithmetic ? GPUSCALE_JPEG_PATH_HYBRID : GPUSCALE_JPEG_PATH_GPU;
}

std::ostream& operator<<(std::ostream& out, const Recipe& recipe) {
  out << recipe.width << "x" << recipe.height << ", colour " << recipe.colour << ", sampling";
  for (const Sampling& each : recipe.sampling) out << " " << each.across << "x" << each.down;
  out << ", quality " << recipe.quality << ", restart interval " << recipe.restart_interval;
  if (!recipe.scans.empty()) out << ", " << recipe.scans.size() << " scans";
  return out << (recipe.optimised ? ", optimised" : "") << (recipe.arithmetic ? ", arithmetic" : "")
             << (recipe.progressive ? ", progressive" : "");
}

Recipe random_recipe(Random& random, int longest_side) {
  const auto side = [&] { return random.between(1, random.one_in(4) ? 9 : longest_side); };
  Recipe recipe{.width = side(), .height = side(), .sampling = {}};
  if (random.one_in(2)) {
    recipe.colour =
        static_cast<gpuscale_jpeg_color>(random.between(GPUSCALE_JPEG_GRAY, GPUSCALE_JPEG_YCCK));
  }
  const int largest = random.one_in(4) ? 4 : 2;
  for (int count = random.between(0, recipe.components()); count > 0; --count)
    recipe.sampling.push_back({random.between(1, largest), random.between(1, largest)});
  recipe.quality = random.one_in(6) ? 100 : random.between(1, 99);
  recipe.optimised = random.one_in(2);
  if (random.one_in(3)) recipe.restart_interval = random.between(1, random.one_in(2) ? 3 : 40);
  recipe.arithmetic = random.one_in(10);
  recipe.progressive = random.one_in(8);
  if (!recipe.progressive && random.one_in(4)) split_at_random(recipe, random);
  const int seed = random.between(1, 1 << 20);
  recipe.pattern = random.one_in(4) ? noise_pattern(seed) : scene_pattern(seed);
  return recipe.fit_mcu();
}

File encode(const Recipe& recipe) {
  FileDestination destination;
  const std::vector<jpeg_scan_info> script = script_of(recipe);
  Compressor info;
  info.dest = &destination;
  describe(recipe, info);
  if (!script.empty()) {
    info.scan_info = script.data();
    info.num_scans = static_cast<int>(script.size());
  }
  jpeg_start_compress(&info, TRUE);

  JSAMPARRAY bands[GPUSCALE_MAX_PLANES] = {};
  for (int index = 0; index < info.num_components; ++index)
    bands[index] = info.make_band(info.comp_info[index]);
  while (info.next_scanline < info.image_height) {
    for (int index = 0; index < info.num_components; ++index)
      draw_band(recipe.pattern, info, index, bands[index]);
    jpeg_write_raw_data(&info, bands, info.max_v_samp_factor * DCTSIZE);
  }
  jpeg_finish_compress(&info);
  return destination.file();
}

}  // namespace gpuscale::test
