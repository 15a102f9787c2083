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

}  // namespace gpuscale::cli
