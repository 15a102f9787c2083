#pragma once

#include <memory>

#include "still/still_writer.hpp"
#include "write/container.hpp"
#include "write/encoder_options.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// For a container that is a still. With a play count it takes many frames or pages.
std::unique_ptr<StillWriter> open_still_writer(const Container& container,
                                               const EncoderSettings& settings,
                                               const SharedDevice& device,
                                               std::optional<int> play_count = std::nullopt);

// Writes the file and closes it.
void finish_still(StillWriter& writer, PendingFile& file);

// The same for one picture of any type.
void write_picture(PendingFile& file, const Container& container, const EncoderSettings& settings,
                   const SharedDevice& device, Frame frame);

}  // namespace gpuscale::cli
