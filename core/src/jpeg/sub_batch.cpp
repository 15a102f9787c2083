// The host's part of a sub-batch, before the steps and after them.
#include "jpeg/sub_batch.hpp"

#include "base/stream_copy.hpp"
#include "image/packed_frame.hpp"

namespace gs::jpeg {
namespace {

void check_damage(const Damage& damage) {
  if (damage.wrong_marker != 0) throw damaged("the JPEG is corrupt (a restart marker is missing)");
  if (damage.invalid_code != 0) throw damaged("the JPEG is corrupt (an invalid Huffman code)");
  if (damage.ends_early != 0) throw ends_early();
}

}  // namespace

Route choose_route(Job& job) {
  Route route{&job, find_plain_scans(job.file, job.header)};
  job.path = route.scans.empty() ? GPUSCALE_JPEG_PATH_HYBRID : GPUSCALE_JPEG_PATH_GPU;
  return route;
}

void SubBatch::fill(size_t share) {
  if (share >= pictures_.size()) return copy(later_parts_[share - pictures_.size()]);
  Picture& own = pictures_[share];
  Job& job = *own.route->job;
  job.attempt([&] {
    switch (job.path) {
      case GPUSCALE_JPEG_PATH_GPU:
        return fill_scans(own);
      case GPUSCALE_JPEG_PATH_HYBRID:
        own.needs_retry = !read_coefficients(job, own.components);
        return;
      case GPUSCALE_JPEG_PATH_CPU:
        return decode_with_libjpeg(job, own.decoded, lenient_);
    }
  });
}

void SubBatch::copy(const Part& part) {
  stream_copy(part.to, part.from.data(), std::min(part.from.size(), kPartBytes));
}

void SubBatch::fill_scans(const Picture& picture) {
  *picture.damage = {};
  for (size_t index = 0; index < picture.scans.size(); ++index) {
    const Scan& scan = picture.route->scans[index];
    uint8_t* const start = picture.scans[index].stuffed;
    copy({std::fill_n(start, kRunBytes, 0), scan.data});
    uint8_t* end = start + kRunBytes + scan.data.size();
    *end++ = 0xFF;
    *end++ = marker::kEndOfImage;
    std::fill(end, start + (stuffed_runs(scan.data.size()) + 2) * size_t{kRunBytes}, 0);

    uint8_t* const lookup = picture.scans[index].lookup;
    scan.band ? fill_band_lookup(scan.band_tables, *scan.band, lookup)
              : fill_lookup(scan.table_pairs, lookup);
    for (const ScanComponent& component : scan.components)
      std::ranges::copy(component.quantiser, picture.components[component.index].quantiser);
  }
}

void SubBatch::collect(size_t picture) {
  Picture& own = pictures_[picture];
  Job& job = *own.route->job;
  if (job.has_failed() || job.path == GPUSCALE_JPEG_PATH_CPU) return;
  if (const Damage* damage = own.damage) {
    own.needs_retry = damage->needs_cpu != 0 ||
                      (own.route->is_walked() && (damage->ends_early | damage->wrong_marker) != 0);
  }
  if (own.needs_retry) return;
  job.attempt([&] {
    if (own.damage != nullptr) check_damage(*own.damage);
    if (!job.output.on_device) copy_planes(job.shapes(), own.downloaded, job.output);
  });
}

std::vector<Route> SubBatch::take_retries() {
  std::vector<Route> retries;
  for (Picture& picture : pictures_) {
    Job& job = *picture.route->job;
    if (job.path == GPUSCALE_JPEG_PATH_CPU) continue;
    if (!picture.needs_retry && !(lenient_ && job.status == GPUSCALE_ERROR_DAMAGED)) continue;
    retries.push_back({&job, {}});
    job.path = GPUSCALE_JPEG_PATH_CPU;
    job.status = GPUSCALE_OK;
  }
  return retries;
}

}  // namespace gs::jpeg
