#include "jpeg/scans.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "jpeg/libjpeg.hpp"

namespace gs::jpeg {
namespace {

constexpr int kTableSlots = 4;

void expect(bool is_plain) {
  if (!is_plain) throw unsupported("the JPEG is not plain");
}

class ScanFinder {
 public:
  explicit ScanFinder(const Header& header) : header_(header) {
    // Webcams leave these out.
    for (int slot = 0; slot < 2; ++slot) pairs_[slot] = standard_tables(slot);
  }

  std::vector<Scan> find(Bytes file) {
    std::vector<Scan> scans;
    Segments segments(file);
    while (const std::optional<Segment> segment = segments.next()) {
      if (!scans.empty()) end_before(scans.back(), *segment);
      if (segment->marker != marker::kStartOfScan) {
        expect(scans.empty() || segment->marker > marker::kExtendedFrame);
        read_tables(*segment);
        continue;
      }
      scans.push_back(read_scan(Fields(segment->body), segments.rest()));
      // With one scan, the usual case, the host never looks at the coded data.
      if (scans[0].components.size() == header_.components.size()) break;
    }
    expect(scanned_.size() == header_.components.size() && !segments.is_cut());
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
               segment.marker == marker::kExtendedFrame || segment.marker == marker::kComment ||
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
    expect(slots / 16 < kTableSlots && slots % 16 < kTableSlots);
    const TablePair pair{pairs_[slots / 16].dc, pairs_[slots % 16].ac};
    const auto index = std::ranges::find(scan.table_pairs, pair) - scan.table_pairs.begin();
    if (index == std::ssize(scan.table_pairs)) scan.table_pairs.push_back(pair);
    return static_cast<int>(index);
  }

  void read_component(Fields& fields, Scan& scan) {
    const auto found = std::ranges::find(header_.components, fields.byte(), &Component::id);
    const auto index = static_cast<int>(found - header_.components.begin());
    expect(found != header_.components.end() && std::ranges::count(scanned_, index) == 0);
    expect(scan.components.empty() || scan.components.back().index < index);
    expect(found->quantiser < kTableSlots && quantisers_[found->quantiser]);
    scanned_.push_back(index);
    scan.components.push_back({index, found->across, found->down,
                               table_pair_of(scan, fields.byte()), *quantisers_[found->quantiser]});
  }

  Scan read_scan(Fields fields, Bytes data) {
    Scan scan;
    scan.data = data;
    scan.restart_interval = restart_interval_;
    const size_t count = fields.byte();
    expect(count > 0 && fields.rest().size() == 2 * count + 3);
    while (scan.components.size() < count) read_component(fields, scan);

    if (count == 1) {
      ScanComponent& only = scan.components[0];
      only.across = only.down = 1;
      scan.mcus_across = ceil_div(header_.components[only.index].width, kBlockSide);
      scan.mcus_down = ceil_div(header_.components[only.index].height, kBlockSide);
    } else {
      scan.mcus_across = ceil_div(header_.width, header_.most_across * kBlockSide);
      scan.mcus_down = ceil_div(header_.height, header_.most_down * kBlockSide);
    }
    expect(scan.mcu_blocks() <= kMaxMcuBlocks && data.size() <= kMaxScanBytes);
    expect(fits_lookup(scan.table_pairs));
    return scan;
  }

  const Header& header_;
  TablePair pairs_[kTableSlots];
  std::optional<Quantiser> quantisers_[kTableSlots];
  int restart_interval_ = 0;
  std::vector<int> scanned_;
};

}  // namespace

int Scan::mcu_blocks() const {
  int blocks = 0;
  for (const ScanComponent& component : components) blocks += component.across * component.down;
  return blocks;
}

std::vector<Scan> find_plain_scans(Bytes file, const Header& header) {
  if (header.progressive || header.arithmetic) return {};
  try {
    return ScanFinder(header).find(file);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace gs::jpeg
