// Makes a still look like any other input: one stream, with a packet for each page or frame.
#pragma once

#include <deque>
#include <memory>

#include "base/damage_log.hpp"
#include "base/options.hpp"
#include "read/source_file.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {

// Null if the file is FFmpeg's, or a JPEG for the core. The file and the log must outlive it.
std::unique_ptr<StillReader> open_still(SourceFile& file, const std::string& name,
                                        const Options& options, DamageLog& damage);

// For a context of one stream, which this describes.
std::deque<Packet> packets_for(const StillHeader& header, AVFormatContext& context);

// Throws, unless it is lenient.
void report_cut(const std::string& name, const std::string& cause, bool is_lenient,
                DamageLog& damage);

}  // namespace gpuscale::cli
