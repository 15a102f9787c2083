#pragma once

#include "jpeg/decoder.hpp"
#include "jpeg/steps/work.hpp"

namespace gs::jpeg {

// As libjpeg chooses by default.
inline Upsampling upsampling_of(const Header& header, const Component& component) {
  const bool full_across = component.across == header.most_across;
  const bool full_down = component.down == header.most_down;
  const bool half_across = 2 * component.across == header.most_across && component.width > 2;
  const bool half_down = 2 * component.down == header.most_down;
  if (full_across && full_down) return Upsampling::kNone;
  if (full_across && half_down) return Upsampling::kSmoothDown;
  if (half_across && full_down) return Upsampling::kSmoothAcross;
  return half_across && half_down ? Upsampling::kSmoothBoth : Upsampling::kRepeat;
}

inline ColourWork make_colour_work(const Job& job, const Frame& planes, const PlaneView& output) {
  const Header& header = job.header;
  ColourWork work{.planes = {},
                  .most_across = header.most_across,
                  .most_down = header.most_down,
                  .colour = header.colour,
                  .output = output,
                  .pixel_bytes = job.pixels == GPUSCALE_JPEG_RGB24 ? 3 : 4,
                  .width = header.width,
                  .height = header.height};
  for (size_t index = 0; index < header.components.size(); ++index) {
    const Component& component = header.components[index];
    work.planes[index] = {planes.planes[index], component.width, component.height,
                          component.across,     component.down,  upsampling_of(header, component)};
  }
  return work;
}

}  // namespace gs::jpeg
