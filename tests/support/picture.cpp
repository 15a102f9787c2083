#include "support/picture.hpp"

#include <algorithm>
#include <gpuscale/gpuscale.hpp>

namespace gpuscale::test {

Description Description::with(std::string_view tag_text) const {
  Description result = *this;
  for (const auto& [name, value] : split_pairs(tag_text)) result.tags.set(name, value);
  return result;
}

std::vector<gpuscale_plane_size> Description::planes() const {
  std::vector<gpuscale_plane_size> sizes;
  for (const Channel& channel : format->channels) {
    sizes.resize(std::max<size_t>(sizes.size(), channel.plane + 1));
    const size_t row_bytes = width_of(channel) * channel.step * format->word_bytes();
    sizes[channel.plane].row_bytes = std::max(sizes[channel.plane].row_bytes, row_bytes);
    sizes[channel.plane].rows = height_of(channel);
  }
  return sizes;
}

gpuscale_image Description::image() const {
  gpuscale_image result = make_image(format->name.c_str(), width, height);
  result.chroma_loc = chroma_loc;
  result.matrix = tags.matrix;
  result.range = tags.range;
  result.primaries = tags.primaries;
  result.transfer = tags.transfer;
  result.peak_nits = tags.peak_nits;
  result.fields = tags.fields;
  result.premultiplied = tags.premultiplied;
  result.sar_num = tags.sar_num;
  result.sar_den = tags.sar_den;
  result.dolby_vision = tags.dolby_vision;
  return result;
}

std::ostream& operator<<(std::ostream& out, const Description& description) {
  constexpr const char* kSitings[] = {"",     " left",        " center", " top-left",
                                      " top", " bottom-left", " bottom"};
  return out << description.format->name << ' ' << description.width << 'x' << description.height
             << kSitings[description.chroma_loc] << description.tags;
}

}  // namespace gpuscale::test
