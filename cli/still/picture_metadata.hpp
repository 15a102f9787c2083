// A picture's EXIF and XMP data, which go with its frame. Data that cannot be read counts as none.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/av.hpp"
#include "base/metadata.hpp"

namespace gpuscale::cli {

// Whatever comes before its TIFF header is passed over.
void attach_exif(AVFrame& frame, std::string_view exif);
void attach_xmp(AVFrame& frame, std::string_view xmp);

// From a whole PNG or TIFF. False if it could not be read.
bool attach_metadata_of_file(AVFrame& frame, std::string_view file);

// These two fill what the XMP data lacks. The texts are by PNG's keywords.
void attach_iptc(AVFrame& frame, std::string_view photoshop_resources);
void attach_texts(AVFrame& frame, const std::map<std::string, std::string>& texts);

int exif_orientation_of(const AVFrame& frame);

struct MetadataRules {
  Metadata choice = Metadata::kSafe;
  bool keeps_view = true;  // it is neither cut, turned nor padded
  bool keeps_colours = true;
  size_t most_xmp_bytes = SIZE_MAX;  // beyond them, only what is safe is kept
};

// For a frame that is to be written. It leaves nothing that is no longer true.
void settle_metadata(AVFrame& frame, const MetadataRules& rules);

// From its TIFF header on. Both are empty if there is none.
std::string_view exif_of(const AVFrame& frame);
std::string_view xmp_of(const AVFrame& frame);

// All of it, for a file that has no place for EXIF data.
std::string all_as_xmp(const AVFrame& frame);

// For a TIFF of one page.
std::string with_metadata(std::string tiff, const AVFrame& frame);

}  // namespace gpuscale::cli
