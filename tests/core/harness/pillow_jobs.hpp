// Seeded jobs with match=pillow.
#pragma once

#include "core/harness/job.hpp"
#include "support/frame_buffer.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {

inline constexpr Layout kPillowLayouts[] = {{}, {}, kTight, {.offset = 3, .bottom_up = true}};

inline Job random_pillow_job(Random& random) {
  constexpr std::pair<const char*, const char*> kFormats[] = {
      {"rgb24", "rgb24"},  {"rgb24", "gbrpf32"}, {"rgb24", "rgbf32"}, {"rgb24", "gbrp"},
      {"gbrp", "rgbf32"},  {"gbrp", "gbrp"},     {"bgr24", "rgb24"},  {"gray", "gray"},
      {"gray", "grayf32"}, {"ya8", "ya8"},       {"argb", "rgba"},    {"rgba", "gbrapf32"},
      {"gbrap", "bgr24"},  {"rgb0", "bgr0"}};
  constexpr const char* kKernels[] = {"nearest", "box",     "bilinear",
                                      "hamming", "bicubic", "lanczos"};
  constexpr const char* kFramings[] = {"",           "",
                                       " flip=h",    " flip=v fit=pad pad_color=#10203040",
                                       " rotate=90", " rotate=270 fit=pad"};
  const auto side = [&] { return random.between(1, random.one_in(4) ? 9 : 90); };
  const Resize resize{side(), side(), side(), side()};
  const auto& [from, to] = random.pick(kFormats);
  std::string options =
      std::string(random.one_in(3) ? "match=pillow13" : "match=pillow") + " kernel=";
  options += random.pick(kKernels);
  options += random.pick(kFramings);
  if (random.one_in(2)) {
    const int left = random.between(0, resize.source_width - 1);
    const int top = random.between(0, resize.source_height - 1);
    options += " crop=" + std::to_string(random.between(1, resize.source_width - left));
    options += "x" + std::to_string(random.between(1, resize.source_height - top));
    options += "+" + std::to_string(left) + "+" + std::to_string(top);
  }
  return resize.convert(from, to).with(options);
}

}  // namespace gpuscale::test
