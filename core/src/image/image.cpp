#include "image/image.hpp"

#include <iomanip>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace gs {
namespace {

struct Siting {
  const char* name;
  double across, down;  // 0 is on the first luma sample that it covers, 1 on the last
};

const Siting& siting_of(const Image& image) {
  static constexpr Siting kSitings[] = {{"left", 0, 0.5}, {"center", 0.5, 0.5}, {"topleft", 0, 0},
                                        {"top", 0.5, 0},  {"bottomleft", 0, 1}, {"bottom", 0.5, 1}};
  const auto untagged = image.format->jpeg ? GPUSCALE_CHROMA_LOC_CENTER : GPUSCALE_CHROMA_LOC_LEFT;
  const auto tag = image.chroma_loc == GPUSCALE_CHROMA_LOC_UNTAGGED ? untagged : image.chroma_loc;
  return kSitings[tag - GPUSCALE_CHROMA_LOC_LEFT];
}

Grid chroma_grid(int step, double siting) { return {step, 0.5 + siting * (step - 1)}; }

}  // namespace

PlaneShape Image::shape(int plane) const {
  const PlaneGrid steps = grid(plane);
  return {format->sample, static_cast<int>(format->planes[plane].size()),
          ceil_div(width, steps.x.step), ceil_div(height, steps.y.step)};
}

PlaneGrid Image::grid(int plane) const {
  if (!is_chroma(format->planes[plane][0])) return {};
  const Siting& siting = siting_of(*this);
  return {chroma_grid(format->chroma_step_x, siting.across),
          chroma_grid(format->chroma_step_y, siting.down)};
}

void check_size(const char* role, double width, double height) {
  if (width >= 1 && height >= 1 && width <= GPUSCALE_MAX_SIDE && height <= GPUSCALE_MAX_SIDE)
    return;
  throw invalid_argument(std::fixed, std::setprecision(0), "the ", role, " size ", width, "x",
                         height, " is out of range: each side must be 1 to ", GPUSCALE_MAX_SIDE);
}

std::string to_text(const Image& image) {
  std::string text = concat(image.format->name, " ", image.width, "x", image.height);
  if (image.format->is_subsampled()) text += concat(", chroma ", siting_of(image).name);
  return text;
}

}  // namespace gs
