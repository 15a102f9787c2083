// Gives a progressive picture its buffers, and describes its work to the steps.
#include "jpeg/sub_batch.hpp"

namespace gs::jpeg {

BandScan SubBatch::add_band_scan(Picture& picture, const Scan& scan, Damage* damage) {
  // Only the intervals have boundaries.
  constexpr uint32_t kWholeScanShift = 31;
  StuffedScan stuffed = add_stuffed(picture, scan, kWholeScanShift, damage);
  stuffed.boundaries = take<Boundary>(Zone::kZeroed, stuffed.intervals + 1);
  stuffed.words =
      take<uint32_t>(Zone::kZeroed, (size_t{stuffed.runs} * kRunBytes + kBandReadAheadBytes) / 4);
  stuffed_.push_back(stuffed);
  const Buffer lookup = allocate(Zone::kUpload, band_lookup_bytes(scan.band_tables));
  picture.scans.back().lookup = lookup.host;

  BandScan work{};
  work.band = *scan.band;
  work.words = stuffed.words;
  work.boundaries = stuffed.boundaries;
  work.counts = stuffed.counts;
  work.lookup = reinterpret_cast<const uint16_t*>(lookup.device);
  for (uint32_t index = 0; index < scan.components.size(); ++index) {
    const ScanComponent& component = scan.components[index];
    for (int block = 0; block < component.across * component.down; ++block)
      work.components |= index << 2 * work.mcu_blocks++;
  }
  work.blocks = scan.mcus() * work.mcu_blocks;
  work.interval_blocks = scan.interval_mcus() * work.mcu_blocks;
  work.mcus_across = scan.mcus_across;
  // A walk that fails leaves the rest as zeros, where it is safe to read.
  if (!scan.band_tables.empty()) work.starts = take<uint32_t>(Zone::kZeroed, work.blocks);
  return work;
}

void SubBatch::add_bands(Picture& picture, const Frame& planes, Damage* damage) {
  std::vector<BandsWork> works(picture.components.size());
  std::vector<std::vector<BandScan>> ac_scans(works.size());
  for (const Scan& scan : picture.route->scans) {
    const BandScan band_scan = add_band_scan(picture, scan, damage);
    if (!band_scan.band.is_dc()) {
      ac_scans[scan.components[0].index].push_back(band_scan);
      continue;
    }
    const BandScan* uploaded = upload(std::vector{band_scan});
    if (!band_scan.band.refines) short_walks_.push_back({uploaded, 1, damage});
    uint32_t first_block = 0;
    for (const ScanComponent& component : scan.components) {
      BandsWork& work = works[component.index];
      const DcSource source{uploaded, first_block, static_cast<uint32_t>(component.across),
                            static_cast<uint32_t>(component.down)};
      work.dc[work.dc_count++] = source;
      first_block += source.across * source.down;
    }
  }
  for (int index = 0; index < std::ssize(works); ++index) {
    BandsWork& work = works[index];
    work.plane = make_plane(picture, index, planes);
    work.ac = upload(ac_scans[index]);
    work.ac_count = ac_scans[index].size();
    work.damage = damage;
    bands_.push_back(work);
    (index == 0 ? walks_ : short_walks_).push_back({work.ac, work.ac_count, damage});
  }
}

}  // namespace gs::jpeg
