// Makes JPEG files with libjpeg-turbo.
#pragma once

#include <functional>
#include <ostream>

#include "jpeg/harness/file.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {

// A component's value at a pixel, from 0 to 255.
using Pattern = std::function<int(int component, int x, int y)>;

Pattern noise_pattern(uint32_t seed = 1);

// Slopes, edges and patches of grain, so that blocks differ widely in length as a photograph's do.
Pattern scene_pattern(uint32_t seed = 1);

struct Sampling {
  int across = 1;
  int down = 1;
};

// The names in the comments are T.81's.
struct ScanRecipe {
  std::vector<int> components;
  int first = 0;         // Ss
  int last = 63;         // Se
  int previous_low = 0;  // Ah
  int low = 0;           // Al
};

struct Recipe {
  int width = 45;
  int height = 37;
  gpuscale_jpeg_color colour = GPUSCALE_JPEG_YCBCR;
  std::vector<Sampling> sampling = {{2, 2}};  // 1x1 for the components that it leaves out
  int quality = 80;                           // below 24, the tables have 16 bits
  bool optimised = false;
  int restart_interval = 0;
  bool arithmetic = false;
  bool progressive = false;  // in libjpeg's usual scans
  std::vector<ScanRecipe> scans = {};
  Pattern pattern = scene_pattern();

  int components() const;

  // One scan for each component.
  Recipe& separate_scans();

  // Separates the scans if an MCU would be larger than T.81 allows.
  Recipe& fit_mcu();

  // On a GPU, given that no coefficient is left out and that the batch is large.
  gpuscale_jpeg_path path() const;
};

std::ostream& operator<<(std::ostream& out, const Recipe& recipe);

// Any mix of the above, with no side longer than `longest_side`.
Recipe random_recipe(Random& random, int longest_side);

File encode(const Recipe& recipe);

}  // namespace gpuscale::test
