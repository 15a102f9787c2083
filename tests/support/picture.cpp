#include "support/picture.hpp"

#include <algorithm>
#include <gpuscale/gpuscale.hpp>

namespace gpuscale::test {

std::vector<gpuscale_plane_size> Description::planes() const {
  std::vector<gpuscale_plane_size> sizes;
  for (const Channel& channel : format->channels) {
    sizes.resize(std::max<size_t>(sizes.size(), channel.plane + 1));
    sizes[channel.plane].row_bytes += width_of(channel) * format->word_bytes();
    sizes[channel.plane].rows = height_of(channel);
  }
  return sizes;
}

gpuscale_image Description::image() const {
  gpuscale_image result = make_image(format->name.c_str(), width, height);
  result.chroma_loc = chroma_loc;
  return result;
}

std::ostream& operator<<(std::ostream& out, const Description& description) {
  constexpr const char* kSitings[] = {"",     " left",        " center", " top-left",
                                      " top", " bottom-left", " bottom"};
  return out << description.format->name << ' ' << description.width << 'x' << description.height
             << kSitings[description.chroma_loc];
}

}  // namespace gpuscale::test
