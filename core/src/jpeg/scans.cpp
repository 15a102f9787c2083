#include "jpeg/scans.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "jpeg/libjpeg.hpp"

namespace gs::jpeg {
namespace {

constexpr int kTableSlots = 4;

void expect(bool is_plain) {
  if (!is_plain) throw unsupported("the JPEG is not plain");
}

// Follows which bits of one component's coefficients the scans have brought.
class Progression {
 public:
  Progression() { missing_bits_.fill(kAllMissing); }

  // `previous_low` is T.81's Ah.
  void add(const Band& band, uint32_t previous_low) {
    constexpr uint32_t kHighestLowBit = 13;
    expect(band.first <= band.last && band.last < kBlockSamples && band.low_bit <= kHighestLowBit);
    expect(!band.refines || previous_low == band.low_bit + 1);
    expect(band.is_dc() ? band.last == 0 && ++dc_scans_ <= kMostDcScans
                        : dc_scans_ > 0 && ++ac_scans_ <= kMostAcScans);
    for (uint32_t place = band.first; place <= band.last; ++place) {
      expect(std::exchange(missing_bits_[place], band.low_bit) ==
             (band.refines ? previous_low : kAllMissing));
    }
  }

  bool is_complete() const { return std::ranges::count(missing_bits_, 0) == kBlockSamples; }

 private:
  static constexpr uint8_t kAllMissing = UINT8_MAX;

  std::array<uint8_t, kBlockSamples> missing_bits_{};
  uint32_t dc_scans_ = 0;
  uint32_t ac_scans_ = 0;
};

class ScanFinder {
 public:
  explicit ScanFinder(const Header& header) : header_(header) {
    // Webcams leave these out.
    for (int slot = 0; slot < 2 && !header.progressive; ++slot)
      pairs_[slot] = standard_tables(slot);
  }

  std::vector<Scan> find(Bytes file) {
    std::vector<Scan> scans;
    Segments segments(file);
    while (const std::optional<Segment> segment = segments.next()) {
      if (!scans.empty()) end_before(scans.back(), *segment);
      if (segment->marker != marker::kStartOfScan) {
        expect(scans.empty() || segment->marker > marker::kProgressiveFrame);
        read_tables(*segment);
        continue;
      }
      scans.push_back(read_scan(Fields(segment->body), segments.rest()));
      // With one scan, the usual case, the host never looks at the coded data.
      if (!header_.progressive && scans[0].components.size() == header_.components.size()) break;
    }
    expect(!segments.is_cut());
    for (size_t index = 0; index < header_.components.size(); ++index)
      expect(latched_[index] && (!header_.progressive || progressions_[index].is_complete()));
    return scans;
  }

 private:
  static void end_before(Scan& scan, const Segment& later) {
    scan.data =
        scan.data.first(std::min<size_t>(scan.data.size(), later.body.data() - scan.data.data()));
  }

  void read_tables(const Segment& segment) {
    Fields fields(segment.body);
    const auto read_one_or_more = [&](void (ScanFinder::*read)(Fields&)) {
      do {
        (this->*read)(fields);
      } while (!fields.rest().empty());
    };
    switch (segment.marker) {
      case marker::kHuffmanTables:
        return read_one_or_more(&ScanFinder::read_huffman_table);
      case marker::kQuantisationTables:
        return read_one_or_more(&ScanFinder::read_quantiser);
      case marker::kRestartInterval:
        restart_interval_ = fields.word();
        return expect(fields.rest().empty());
      default:
        expect(segment.marker == marker::kBaselineFrame ||
               segment.marker == marker::kExtendedFrame ||
               segment.marker == marker::kProgressiveFrame || segment.marker == marker::kComment ||
               (segment.marker >= marker::kFirstApplication &&
                segment.marker <= marker::kLastApplication));
    }
  }

  void read_huffman_table(Fields& fields) {
    const int name = fields.byte();
    expect(name / 16 <= 1 && name % 16 < kTableSlots);
    HuffmanTable& table = name / 16 == 0 ? pairs_[name % 16].dc : pairs_[name % 16].ac;
    table.counts = fields.take(kLongestCode);
    table.symbols = fields.take(std::accumulate(table.counts.begin(), table.counts.end(), 0));
    expect(table.symbols.size() <= 256);
  }

  void read_quantiser(Fields& fields) {
    const int name = fields.byte();
    expect(name % 16 < kTableSlots);
    Quantiser& quantiser = quantisers_[name % 16].emplace();
    for (const int place : kZigzag)
      quantiser[place] = name / 16 == 0 ? fields.byte() : fields.word();
  }

  int table_pair_of(Scan& scan, int slots) const {
    const TablePair pair{pairs_[slots / 16].dc, pairs_[slots % 16].ac};
    const auto index = std::ranges::find(scan.table_pairs, pair) - scan.table_pairs.begin();
    if (index == std::ssize(scan.table_pairs)) scan.table_pairs.push_back(pair);
    return static_cast<int>(index);
  }

  void read_component(Fields& fields, Scan& scan) {
    const auto found = std::ranges::find(header_.components, fields.byte(), &Component::id);
    const auto index = static_cast<int>(found - header_.components.begin());
    expect(found != header_.components.end() && (header_.progressive || !latched_[index]));
    expect(scan.components.empty() || scan.components.back().index < index);
    expect(found->quantiser < kTableSlots && quantisers_[found->quantiser]);
    if (!latched_[index]) latched_[index] = quantisers_[found->quantiser];
    const int slots = fields.byte();
    expect(slots / 16 < kTableSlots && slots % 16 < kTableSlots);
    scan.components.push_back({index, found->across, found->down,
                               scan.band ? 0 : table_pair_of(scan, slots), *latched_[index]});
    if (!scan.band || (scan.band->is_dc() && scan.band->refines)) return;
    scan.band_tables.push_back(scan.band->is_dc() ? pairs_[slots / 16].dc : pairs_[slots % 16].ac);
  }

  Scan read_scan(Fields fields, Bytes data) {
    Scan scan;
    scan.data = data;
    scan.restart_interval = restart_interval_;
    const size_t count = fields.byte();
    expect(count > 0 && fields.rest().size() == 2 * count + 3);
    const Bytes selection = fields.rest().last(3);
    if (header_.progressive)
      scan.band = {selection[0], selection[1], selection[2] % 16U, selection[2] >= 16};
    while (scan.components.size() < count) read_component(fields, scan);
    if (scan.band) {
      expect((count == 1 || scan.band->is_dc()) && fits_band_lookup(scan.band_tables, *scan.band));
      for (const ScanComponent& component : scan.components)
        progressions_[component.index].add(*scan.band, selection[2] / 16);
    }

    if (count == 1) {
      ScanComponent& only = scan.components[0];
      only.across = only.down = 1;
      scan.mcus_across = ceil_div(header_.components[only.index].width, kBlockSide);
      scan.mcus_down = ceil_div(header_.components[only.index].height, kBlockSide);
    } else {
      scan.mcus_across = ceil_div(header_.width, header_.most_across * kBlockSide);
      scan.mcus_down = ceil_div(header_.height, header_.most_down * kBlockSide);
    }
    expect(scan.mcu_blocks() <= kMaxMcuBlocks &&
           data.size() <= kMaxScanBytes / (scan.band ? 2 : 1));
    expect(fits_lookup(scan.table_pairs));
    return scan;
  }

  const Header& header_;
  TablePair pairs_[kTableSlots];
  std::optional<Quantiser> quantisers_[kTableSlots];
  int restart_interval_ = 0;
  std::optional<Quantiser> latched_[kMaxPlanes];  // by component, at its first scan
  Progression progressions_[kMaxPlanes];
};

}  // namespace

int Scan::mcu_blocks() const {
  int blocks = 0;
  for (const ScanComponent& component : components) blocks += component.across * component.down;
  return blocks;
}

std::vector<Scan> find_plain_scans(Bytes file, const Header& header) {
  if (header.arithmetic) return {};
  try {
    return ScanFinder(header).find(file);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace gs::jpeg
