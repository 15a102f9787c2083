#include "still/metadata_policy.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace gpuscale::cli {
namespace {

struct Group {
  std::string_view prefix;
  std::string_view names;  // with a space on both sides; empty for all
};

constexpr Group kHarmless[] = {
    {"Exif.Image.",
     " ImageDescription Make Model Software DateTime DateTimeOriginal Artist Copyright Rating "
     "XPTitle "
     "XPAuthor XPSubject "},
    {"Exif.Photo.",
     " ExifVersion DateTimeOriginal DateTimeDigitized OffsetTime OffsetTimeOriginal "
     "OffsetTimeDigitized "
     "SubSecTime SubSecTimeOriginal SubSecTimeDigitized ExposureTime FNumber ISOSpeedRatings "
     "FocalLength FocalLengthIn35mmFilm LensMake LensModel "},
    {"Xmp.dc.", " title description creator contributor publisher rights date subject "},
    {"Xmp.xmp.", " CreateDate ModifyDate CreatorTool Rating "},
    {"Xmp.photoshop.", " Headline Credit Source AuthorsPosition DateCreated "},
    {"Xmp.tiff.", " ImageDescription Make Model Artist Copyright DateTime "},
    {"Xmp.exif.", " DateTimeOriginal DateTimeDigitized "},
    {"Xmp.iptc.", " AltTextAccessibility "},
    {"Xmp.iptcExt.", " DigitalSourceType "},
    {"Xmp.plus.", " DataMining "},
    {"Xmp.xmpRights.", ""},
    {"Xmp.cc.", ""}};

constexpr Group kStale[] = {
    {"Exif.Image.",
     " NewSubfileType SubfileType ImageWidth ImageLength BitsPerSample Compression "
     "PhotometricInterpretation FillOrder StripOffsets Orientation SamplesPerPixel RowsPerStrip "
     "StripByteCounts XResolution YResolution ResolutionUnit PlanarConfiguration T4Options "
     "T6Options "
     "PageNumber TransferFunction Predictor WhitePoint PrimaryChromaticities ColorMap TileWidth "
     "TileLength TileOffsets TileByteCounts SubIFDs InkSet InkNames NumberOfInks DotRange "
     "ExtraSamples "
     "SampleFormat MinSampleValue MaxSampleValue SMinSampleValue SMaxSampleValue JPEGTables "
     "JPEGProc "
     "JPEGInterchangeFormat JPEGInterchangeFormatLength JPEGQTables JPEGDCTables JPEGACTables "
     "YCbCrCoefficients YCbCrSubSampling YCbCrPositioning ReferenceBlackWhite XMLPacket IPTCNAA "
     "ImageResources InterColorProfile 0x935c "},
    {"Exif.Photo.",
     " PixelXDimension PixelYDimension SubjectArea SubjectLocation ComponentsConfiguration "
     "CompressedBitsPerPixel FocalPlaneXResolution FocalPlaneYResolution "},
    {"Exif.Iop.", " RelatedImageWidth RelatedImageLength "},
    {"Exif.Thumbnail.", ""},
    {"Exif.Image2.", ""},
    {"Exif.Image3.", ""},
    {"Exif.SubImage", ""},
    {"Exif.NikonPreview.", ""},
    {"Exif.SamsungPreview.", ""},
    {"Exif.Olympus.", " ThumbnailImage Thumbnail ThumbnailOffset ThumbnailLength "},
    {"Exif.Olympus2.", " ThumbnailImage Thumbnail ThumbnailOffset ThumbnailLength "},
    {"Exif.Minolta.", " Thumbnail ThumbnailOffset ThumbnailLength "},
    {"Exif.Pentax.", " PreviewOffset PreviewLength PreviewResolution "},
    {"Xmp.tiff.",
     " ImageWidth ImageLength ImageHeight Orientation BitsPerSample Compression "
     "PhotometricInterpretation SamplesPerPixel XResolution YResolution ResolutionUnit "},
    {"Xmp.exif.", " PixelXDimension PixelYDimension ColorSpace "},
    {"Xmp.xmp.", " Thumbnails "},
    {"Xmp.dc.", " format "},
    {"Xmp.photoshop.", " ICCProfile ColorMode "},
    {"Xmp.xmpNote.", ""},
    {"Xmp.hdrgm.", ""},
    {"Xmp.Container.", ""},
    {"Xmp.GContainer.", ""},
    {"Xmp.GCamera.", ""},
    {"Xmp.GImage.", ""},
    {"Xmp.GDepth.", ""}};

// The members of a structure or of a list count as it does.
bool lists(std::span<const Group> groups, std::string_view key) {
  return std::ranges::any_of(groups, [&](const Group& group) {
    if (!key.starts_with(group.prefix)) return false;
    const std::string_view rest = key.substr(group.prefix.size());
    const std::string name(rest.substr(0, rest.find_first_of("[/")));
    return group.names.empty() || group.names.find(' ' + name + ' ') != std::string_view::npos;
  });
}

}  // namespace

bool is_harmless(std::string_view key) { return lists(kHarmless, key); }

bool is_stale(std::string_view key) { return lists(kStale, key); }

bool is_projection(std::string_view key) { return key.starts_with("Xmp.GPano."); }

bool is_colour_hint(std::string_view key) {
  return key == "Exif.Photo.ColorSpace" || key == "Exif.Iop.InteroperabilityIndex";
}

}  // namespace gpuscale::cli
