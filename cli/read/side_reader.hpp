// Looks at parts of a broadcast with a demuxer of its own, so that the main one sees no table out
// of its turn.
#pragma once

#include <vector>

#include "base/av.hpp"
#include "read/source_file.hpp"

namespace gpuscale::cli {

// How much of a pipe last_packets_of() needs: probing may have read far ahead.
constexpr size_t kBytesForLastPackets = 16 << 20;

// A transport stream's demuxer knows that a frame is whole only when the next begins. So it keeps
// back the last two of a PID that has ended. This reads them again, with a demuxer whose input ends
// at the position `end`. `latest` is the last packet that `stream` has given.
std::vector<Packet> last_packets_of(const AVStream& stream, const AVPacket& latest,
                                    const SourceFile& file, int64_t end);

// In microseconds, from the video's first and last times, or 0 if those do not tell.
int64_t estimate_duration(const AVFormatContext& context, const AVStream& video,
                          const SourceFile& file);

// Whether the video's times rise evenly through the file, as far as samples of them show.
bool has_steady_clock(const AVFormatContext& context, const AVStream& video,
                      const SourceFile& file);

}  // namespace gpuscale::cli
