#include "still/picture_metadata.hpp"

#include <algorithm>
#include <exiv2/exiv2.hpp>
#include <mutex>

#include "base/private_text.hpp"
#include "still/description.hpp"
#include "still/metadata_policy.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {
namespace {

using namespace std::string_view_literals;

constexpr const char* kXmpKey = "gpuscale.xmp";
constexpr const char* kOrientation = "Exif.Image.Orientation";

// False if Exiv2 has refused the data.
template <class Work>
bool succeeds(const Work& work) {
  [[maybe_unused]] static const bool is_quiet =
      (Exiv2::LogMsg::setLevel(Exiv2::LogMsg::mute), true);
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    return false;
  }
}

// Its XMP toolkit has one table of namespaces for all threads.
template <class Work>
bool succeeds_alone(const Work& work) {
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  return succeeds(work);
}

Exiv2::ExifData parse_exif(std::string_view bytes) {
  Exiv2::ExifData exif;
  if (!bytes.empty())
    succeeds([&] { Exiv2::ExifParser::decode(exif, bytes_of(bytes).data(), bytes.size()); });
  return exif;
}

Exiv2::XmpData parse_xmp(std::string_view text) {
  Exiv2::XmpData xmp;
  if (!text.empty()) succeeds_alone([&] { Exiv2::XmpParser::decode(xmp, std::string(text)); });
  return xmp;
}

// A maker's note may be read only in its own byte order. Empty if it has more than a JPEG's segment
// holds.
std::string encode(const Exiv2::ExifData& exif, std::string_view original) {
  Exiv2::Blob blob;
  const Exiv2::ByteOrder order =
      original.starts_with("MM") ? Exiv2::bigEndian : Exiv2::littleEndian;
  Exiv2::ExifData copy = exif;
  if (!exif.empty()) succeeds([&] { Exiv2::ExifParser::encode(blob, order, copy); });
  return std::string(text_of(blob.data(), blob.size()));
}

std::string encode(const Exiv2::XmpData& xmp) {
  std::string text;
  if (xmp.empty()) return text;
  succeeds_alone([&] {
    Exiv2::XmpParser::encode(text, xmp,
                             Exiv2::XmpParser::useCompactFormat | Exiv2::XmpParser::readOnlyPacket |
                                 Exiv2::XmpParser::omitAllFormatting);
  });
  return text;
}

template <class Tags, class Test>
void erase_where(Tags& tags, const Test& test) {
  Tags kept;
  for (const auto& tag : tags) {
    if (!test(tag)) kept.add(tag);
  }
  tags = kept;
}

// Windows keeps its texts in UTF-16, which only printing decodes.
template <class Tag>
bool may_be_private(const Tag& tag) {
  const std::string key = tag.key();
  if (!is_harmless(key)) return true;
  if (key.starts_with("Exif.Image.XP")) return looks_private(tag.print());
  const bool is_free_text = key.starts_with("Xmp.") || key.starts_with("Exif.Image.");
  return is_free_text && looks_private(tag.toString());
}

void add_missing(AVFrame& frame, const Exiv2::XmpData& others) {
  if (others.empty()) return;
  Exiv2::XmpData xmp = parse_xmp(xmp_of(frame));
  for (const Exiv2::Xmpdatum& tag : others) {
    if (xmp.findKey(Exiv2::XmpKey(tag.key())) == xmp.end()) xmp.add(tag);
  }
  attach_xmp(frame, encode(xmp));
}

void add_iptc(AVFrame& frame, const Exiv2::IptcData& iptc) {
  Exiv2::XmpData converted;
  Exiv2::copyIptcToXmp(iptc, converted);
  // Exiv2 leaves these two out.
  const auto date = iptc.findKey(Exiv2::IptcKey("Iptc.Application2.DateCreated"));
  const auto time = iptc.findKey(Exiv2::IptcKey("Iptc.Application2.TimeCreated"));
  if (date != iptc.end())
    converted["Xmp.photoshop.DateCreated"] =
        date->toString() + (time != iptc.end() ? 'T' + time->toString() : "");
  add_missing(frame, converted);
}

auto open_in_memory(std::string_view file) {
  auto image = Exiv2::ImageFactory::open(bytes_of(file).data(), file.size());
  image->readMetadata();
  return image;
}

}  // namespace

void attach_exif(AVFrame& frame, std::string_view exif) {
  const size_t header = std::min(exif.find("II*\0"sv), exif.find("MM\0*"sv));
  if (header != std::string_view::npos)
    set_side_data(frame, AV_FRAME_DATA_EXIF, exif.substr(header));
}

void attach_xmp(AVFrame& frame, std::string_view xmp) {
  constexpr size_t kMostBytes = 4 << 20;
  const bool is_kept = !xmp.empty() && xmp.size() <= kMostBytes;
  check(av_dict_set(&frame.metadata, kXmpKey, is_kept ? std::string(xmp).c_str() : nullptr, 0),
        "cannot copy the metadata");
}

bool attach_metadata_of_file(AVFrame& frame, std::string_view file) {
  return succeeds_alone([&] {
    const auto image = open_in_memory(file);
    erase_where(image->exifData(),
                [](const auto& tag) { return is_stale(tag.key()) && tag.key() != kOrientation; });
    attach_exif(frame,
                encode(image->exifData(), image->byteOrder() == Exiv2::bigEndian ? "MM" : "II"));
    attach_xmp(frame, encode(image->xmpData()));
    add_iptc(frame, image->iptcData());
  });
}

void attach_iptc(AVFrame& frame, std::string_view photoshop_resources) {
  succeeds_alone([&] {
    const Exiv2::byte* record = nullptr;
    uint32_t header_bytes = 0;
    uint32_t data_bytes = 0;
    const auto resources = bytes_of(photoshop_resources);
#if EXIV2_TEST_VERSION(0, 28, 0)
    const int result = Exiv2::Photoshop::locateIptcIrb(resources.data(), resources.size(), &record,
                                                       header_bytes, data_bytes);
#else
    const int result = Exiv2::Photoshop::locateIptcIrb(resources.data(), std::ssize(resources),
                                                       &record, &header_bytes, &data_bytes);
#endif
    Exiv2::IptcData iptc;
    if (result == 0 && Exiv2::IptcParser::decode(iptc, record + header_bytes, data_bytes) == 0)
      add_iptc(frame, iptc);
  });
}

void attach_texts(AVFrame& frame, const std::map<std::string, std::string>& texts) {
  static const std::map<std::string, const char*> keys = {{"Title", "Xmp.dc.title"},
                                                          {"Author", "Xmp.dc.creator"},
                                                          {"Description", "Xmp.dc.description"},
                                                          {"Copyright", "Xmp.dc.rights"},
                                                          {"Creation Time", "Xmp.xmp.CreateDate"},
                                                          {"Comment", "Xmp.exif.UserComment"}};
  succeeds_alone([&] {
    Exiv2::XmpData xmp;
    for (const auto& [keyword, text] : texts) {
      if (const auto key = keys.find(keyword); key != keys.end()) xmp[key->second] = text;
    }
    add_missing(frame, xmp);
  });
}

int exif_orientation_of(const AVFrame& frame) {
  const Exiv2::ExifData exif = parse_exif(exif_of(frame));
  const auto tag = exif.findKey(Exiv2::ExifKey(kOrientation));
  return tag != exif.end() && tag->count() > 0 ? tag->toRational().first : 1;
}

void settle_metadata(AVFrame& frame, const MetadataRules& rules) {
  Metadata choice = rules.choice;
  const auto is_dropped = [&](const auto& tag) {
    const std::string key = tag.key();
    if (is_projection(key))
      return !rules.keeps_view ||
             (choice != Metadata::kAll && key.find("Pose") != std::string::npos);
    if (is_colour_hint(key)) return !rules.keeps_colours || choice == Metadata::kNone;
    if (choice != Metadata::kAll) return choice == Metadata::kNone || may_be_private(tag);
    return is_stale(key);
  };
  Exiv2::ExifData exif = parse_exif(choice != Metadata::kNone ? exif_of(frame) : "");
  Exiv2::XmpData xmp = parse_xmp(xmp_of(frame));
  if (!succeeds([&] { erase_where(exif, is_dropped); })) exif.clear();
  if (!xmp.empty() && !succeeds_alone([&] { erase_where(xmp, is_dropped); })) xmp.clear();
  if (const int orientation = orientation_of(frame); orientation != 1)
    exif[kOrientation] = static_cast<uint16_t>(orientation);

  const std::string written = encode(exif, exif_of(frame));
  av_frame_remove_side_data(&frame, AV_FRAME_DATA_EXIF);
  attach_exif(frame, written);
  std::string text = encode(xmp);
  if (text.size() > rules.most_xmp_bytes) {
    choice = Metadata::kSafe;
    succeeds_alone([&] { erase_where(xmp, is_dropped); });
    text = encode(xmp);
  }
  attach_xmp(frame, text.size() <= rules.most_xmp_bytes ? text : "");
}

std::string_view exif_of(const AVFrame& frame) { return side_data_of(frame, AV_FRAME_DATA_EXIF); }

std::string_view xmp_of(const AVFrame& frame) {
  const AVDictionaryEntry* entry = av_dict_get(frame.metadata, kXmpKey, nullptr, 0);
  return entry != nullptr ? entry->value : "";
}

std::string all_as_xmp(const AVFrame& frame) {
  Exiv2::XmpData xmp = parse_xmp(xmp_of(frame));
  succeeds_alone([&] { Exiv2::copyExifToXmp(parse_exif(exif_of(frame)), xmp); });
  return encode(xmp);
}

std::string with_metadata(std::string tiff, const AVFrame& frame) {
  if (exif_of(frame).empty()) return tiff;
  succeeds_alone([&] {
    const auto image = open_in_memory(tiff);
    for (const Exiv2::Exifdatum& tag : parse_exif(exif_of(frame))) {
      if (tag.key() != kOrientation) image->exifData().add(tag);
    }
    image->writeMetadata();
    Exiv2::BasicIo& written = image->io();
    tiff = std::string(text_of(written.mmap(), written.size()));
  });
  return tiff;
}

}  // namespace gpuscale::cli
