// The texts that list a package's renditions. FFmpeg's own state nominal bandwidths, have at most
// one track of subtitles for each rung, and refuse rungs whose shapes differ by a rounding.
#pragma once

#include <string>

#include "package/rendition.hpp"

namespace gpuscale::cli {

std::string hls_master_playlist(const Presentation& presentation);
std::string hls_media_playlist(const Rendition& rendition, const Presentation& presentation);

std::string dash_manifest(const Presentation& presentation);

}  // namespace gpuscale::cli
