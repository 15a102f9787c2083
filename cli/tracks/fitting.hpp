// Changes a track's description to what a container can hold. Each of these throws AvError, with
// the reason, if there is no way.
#pragma once

#include <memory>

#include "base/metadata.hpp"
#include "tracks/track_converter.hpp"

namespace gpuscale::cli {

void fit_cover(Track& track, const AVPacket& cover, const Container& container, Metadata metadata);

// Null if it is to be copied.
std::unique_ptr<TrackConverter> fit(Track& track, const Container& container,
                                    const SoundSettings& sound);

// For sound whose codec the container holds, but not its start or its rate. PCM keeps its depth.
std::unique_ptr<TrackConverter> fit_by_retiming(Track& track, const Container& container,
                                                SoundSettings sound);

}  // namespace gpuscale::cli
