#include "jpeg/encode/headers.hpp"

#include "jpeg/encode/libjpeg_writer.hpp"
#include "jpeg/libjpeg.hpp"

namespace gs::jpeg::encode {
namespace {

using namespace std::string_view_literals;

constexpr size_t kLargestBody = UINT16_MAX - 2;

// Appends a segment, and gives it its length when it ends.
class SegmentWriter {
 public:
  SegmentWriter(std::vector<uint8_t>& file, int code) : file_(file), start_(file.size() + 2) {
    bytes(0xFF, code, 0, 0);
  }
  SegmentWriter(const SegmentWriter&) = delete;
  SegmentWriter& operator=(const SegmentWriter&) = delete;
  ~SegmentWriter() {
    const size_t length = file_.size() - start_;
    file_[start_] = length >> 8;
    file_[start_ + 1] = length & 0xFF;
  }

  SegmentWriter& bytes(auto... values) {
    (file_.push_back(static_cast<uint8_t>(values)), ...);
    return *this;
  }
  SegmentWriter& word(int value) { return bytes(value >> 8, value); }
  SegmentWriter& all(const auto& values) {
    file_.insert(file_.end(), values.begin(), values.end());
    return *this;
  }

 private:
  std::vector<uint8_t>& file_;
  size_t start_;
};

void add_labelled(std::vector<uint8_t>& file, const char* name, std::string_view label,
                  Bytes data) {
  if (data.size() > kLargestBody - label.size())
    throw invalid_argument("a JPEG holds ", kLargestBody - label.size(), " bytes of ", name);
  if (!data.empty()) SegmentWriter(file, marker::kFirstApplication + 1).all(label).all(data);
}

}  // namespace

std::vector<uint8_t> metadata_segments(Bytes exif, Bytes xmp, Bytes icc_profile) {
  std::vector<uint8_t> segments;
  add_labelled(segments, "EXIF", "Exif\0\0"sv, exif);
  add_labelled(segments, "XMP", "http://ns.adobe.com/xap/1.0/\0"sv, xmp);

  constexpr std::string_view kIccLabel = "ICC_PROFILE\0"sv;
  constexpr size_t kPartBytes = kLargestBody - kIccLabel.size() - 2;
  if (icc_profile.size() > UINT8_MAX * kPartBytes)
    throw invalid_argument("a JPEG holds ", UINT8_MAX * kPartBytes, " bytes of a profile");
  const size_t parts = ceil_div(icc_profile.size(), kPartBytes);
  for (size_t part = 0; part < parts; ++part) {
    const Bytes rest = icc_profile.subspan(part * kPartBytes);
    SegmentWriter(segments, marker::kFirstApplication + 2)
        .all(kIccLabel)
        .bytes(part + 1, parts)
        .all(rest.first(std::min(rest.size(), kPartBytes)));
  }
  return segments;
}

HuffmanTables standard_huffman_tables() {
  const TablePair luma = standard_tables(0);
  const TablePair chroma = standard_tables(1);
  return {luma.dc, luma.ac, chroma.dc, chroma.ac};
}

std::vector<uint8_t> make_header(const Job& job, const HuffmanTables& tables) {
  constexpr size_t kUsualBytes = 640;
  const uint32_t components = job.mcu.components;
  const int slots = components == 1 ? 1 : 2;
  std::vector<uint8_t> file = {0xFF, marker::kStartOfImage};
  file.reserve(kUsualBytes + job.segments.size());
  SegmentWriter(file, marker::kFirstApplication).all("JFIF\0\1\1\0\0\1\0\1\0\0"sv);
  file.insert(file.end(), job.segments.begin(), job.segments.end());
  for (int slot = 0; slot < slots; ++slot)
    SegmentWriter(file, marker::kQuantisationTables)
        .bytes(slot)
        .all(quantiser_steps(job.quality, slot));
  {
    SegmentWriter frame(file, marker::kBaselineFrame);
    frame.bytes(8).word(job.height).word(job.width).bytes(components);
    frame.bytes(1, job.mcu.across << 4 | job.mcu.down, 0);
    for (uint32_t id = 2; id <= components; ++id) frame.bytes(id, 0x11, 1);
  }
  for (int table = 0; table < 2 * slots; ++table) {
    SegmentWriter(file, marker::kHuffmanTables)
        .bytes(table % 2 << 4 | table / 2)
        .all(tables[table].counts)
        .all(tables[table].symbols);
  }
  {
    SegmentWriter scan(file, marker::kStartOfScan);
    scan.bytes(components);
    for (uint32_t id = 1; id <= components; ++id) scan.bytes(id, id == 1 ? 0 : 0x11);
    scan.bytes(0, kBlockSamples - 1, 0);
  }
  return file;
}

size_t header_bytes(const Job& job) {
  static constexpr std::array<uint8_t, kLongestCode> kNoCodes{};
  const HuffmanTable empty{kNoCodes, {}};
  return make_header(job, {empty, empty, empty, empty}).size();
}

}  // namespace gs::jpeg::encode
