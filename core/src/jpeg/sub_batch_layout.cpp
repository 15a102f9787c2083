// Gives a sub-batch its buffers, and describes its work to the steps.
#include "image/packed_frame.hpp"
#include "jpeg/colour_work.hpp"
#include "jpeg/steps/steps.hpp"
#include "jpeg/sub_batch.hpp"

namespace gs::jpeg {
namespace {

// With one phase, a second guess is still a help on a blank page.
constexpr uint32_t kLeastGuesses = 2;

void describe_mcu(const Scan& scan, ScanWork& work) {
  uint8_t pairs[kMaxMcuBlocks] = {};
  for (size_t index = 0; index < scan.components.size(); ++index) {
    const ScanComponent& component = scan.components[index];
    for (int block = 0; block < component.across * component.down; ++block, ++work.mcu_blocks) {
      pairs[work.mcu_blocks] = component.table_pair;
      work.components |= index << 2 * work.mcu_blocks;
      work.table_pairs |= component.table_pair << 2 * work.mcu_blocks;
    }
  }
  // Phases that the data cannot tell apart would never come to agree.
  work.phases = 1;
  while (work.mcu_blocks % work.phases != 0 ||
         !std::equal(pairs + work.phases, pairs + work.mcu_blocks, pairs)) {
    ++work.phases;
  }
  work.guesses_per_boundary = std::max(work.phases, kLeastGuesses);
}

}  // namespace

SubBatch::SubBatch(std::span<const Route> routes, uint32_t piece_shift, bool lenient,
                   Allocate allocator)
    : StepLayout(std::move(allocator)), piece_shift_(piece_shift), lenient_(lenient) {
  pictures_.reserve(routes.size());
  for (const Route& route : routes) add(route);
  walks_.insert(walks_.end(), short_walks_.begin(), short_walks_.end());

  const auto works = std::tie(stuffed_, scans_, planes_, walks_, bands_, colours_, copies_);
  const auto uploaded =
      std::apply([this](const auto&... each) { return std::tuple{upload(each)...}; }, works);
#define GS_ADD_LAUNCH(Step) \
  add_launch<Step>(std::get<std::vector<Step::Work>&>(works), std::get<Step::Work*>(uploaded));
  GS_FOR_EACH_JPEG_STEP(GS_ADD_LAUNCH)
#undef GS_ADD_LAUNCH
}

void SubBatch::add(const Route& route) {
  const Job& job = *route.job;
  Picture& picture = pictures_.emplace_back();
  picture.route = &route;
  if (job.path == GPUSCALE_JPEG_PATH_CPU) {
    picture.decoded = job.output;
    if (job.output.on_device) add_copies(picture, job.output);
    return;
  }

  const Frame output = job.output.on_device
                           ? job.output
                           : take_frame(Zone::kDownload, job.shapes(), &picture.downloaded);
  Frame planes = output;
  if (job.pixels != GPUSCALE_JPEG_PLANES) {
    planes = take_frame(Zone::kScratch, job.header.shapes(GPUSCALE_JPEG_PLANES));
    colours_.push_back(make_colour_work(job, planes, output.planes[0]));
  }
  picture.components.resize(job.header.components.size());
  if (job.path == GPUSCALE_JPEG_PATH_HYBRID) return add_coefficients(picture, planes);

  const Buffer damage = allocate(Zone::kFlags, sizeof(Damage));
  picture.damage = reinterpret_cast<Damage*>(damage.host);
  auto* on_device = reinterpret_cast<Damage*>(damage.device);
  if (route.is_walked()) return add_bands(picture, planes, on_device);
  for (const Scan& scan : route.scans) add_scan(picture, scan, planes, on_device);
}

PlaneWork SubBatch::make_plane(Picture& picture, int component, const Frame& planes) const {
  const Job& job = *picture.route->job;
  const Buffer quantiser = allocate(Zone::kUpload, sizeof(Quantiser));
  picture.components[component].quantiser = reinterpret_cast<uint16_t*>(quantiser.host);

  PlaneWork work{};
  work.quantiser = reinterpret_cast<uint16_t*>(quantiser.device);
  work.plane = planes.planes[component];
  work.width = job.header.components[component].width;
  work.height = job.header.components[component].height;
  if (job.pixels != GPUSCALE_JPEG_PLANES) work.width = round_up(work.width, kBlockSide);
  return work;
}

// Without its words and its boundaries.
StuffedScan SubBatch::add_stuffed(Picture& picture, const Scan& scan, uint32_t piece_shift,
                                  Damage* damage) {
  StuffedScan work{};
  work.runs = stuffed_runs(scan.data.size());
  const Buffer stuffed = allocate(Zone::kUpload, (size_t{work.runs} + 2) * kRunBytes);
  picture.scans.push_back({stuffed.host, nullptr});
  for (size_t at = kPartBytes; at < scan.data.size(); at += kPartBytes)
    later_parts_.push_back({stuffed.host + kRunBytes + at, scan.data.subspan(at)});
  work.stuffed = stuffed.device + kRunBytes;
  work.intervals = ceil_div(scan.mcus(), scan.interval_mcus());
  work.piece_shift = piece_shift;
  work.counts = take<ScanCounts>(Zone::kZeroed, 1);
  work.tallies = take<Tally>(Zone::kScratch, work.run_thread_blocks());
  work.damage = damage;
  return work;
}

void SubBatch::add_scan(Picture& picture, const Scan& scan, const Frame& planes, Damage* damage) {
  ScanWork work{};
  static_cast<StuffedScan&>(work) = add_stuffed(picture, scan, piece_shift_, damage);
  describe_mcu(scan, work);
  work.mcus = scan.mcus();
  work.dc.interval_mcus = scan.interval_mcus();
  work.lookup_bytes = lookup_bytes(scan.table_pairs);
  const Buffer lookup = allocate(Zone::kUpload, work.lookup_bytes);
  picture.scans.back().lookup = lookup.host;
  work.lookup = reinterpret_cast<const HuffmanLookup*>(lookup.device);

  const size_t bytes = size_t{work.runs} * kRunBytes;
  work.max_boundaries = 1 + (bytes >> piece_shift_) + std::min<size_t>(work.intervals, bytes / 2);
  const size_t nodes = size_t{work.max_boundaries} * kNodesPerBoundary;
  const size_t blocks = size_t{work.mcus} * work.mcu_blocks;
  work.words = take<uint32_t>(Zone::kZeroed, (bytes + kReadAheadBytes) / 4);
  work.boundaries = take<Boundary>(Zone::kScratch, work.max_boundaries);
  work.states = take<uint32_t>(Zone::kZeroed, nodes);
  work.links = take<Link>(Zone::kZeroed, nodes);
  work.guessed =
      take<uint32_t>(Zone::kScratch, size_t{work.max_boundaries} * work.guesses_per_boundary);
  work.crossings = take<Link>(Zone::kScratch, size_t{work.tiles()} * kNodesPerBoundary);
  work.tile_entries = take<Link>(Zone::kZeroed, work.tiles());
  work.entries = take<Link>(Zone::kZeroed, work.max_boundaries);
  work.coefficients = take<int16_t>(Zone::kZeroed, blocks * kBlockSamples);
  work.dc.in_mcu = take<int16_t>(Zone::kScratch, blocks);
  work.dc.before_mcu = take<DcSums>(Zone::kScratch, work.mcus);
  work.dc.before_run = take<DcSums>(Zone::kScratch, work.mcu_runs());
  stuffed_.push_back(work);
  scans_.push_back(work);

  uint32_t first_block = 0;
  for (int index = 0; index < std::ssize(scan.components); ++index) {
    const ScanComponent& component = scan.components[index];
    PlaneWork& plane = planes_.emplace_back(make_plane(picture, component.index, planes));
    plane.coefficients = work.coefficients;
    plane.dc = work.dc;
    plane.mcus_across = scan.mcus_across;
    plane.mcu_blocks = work.mcu_blocks;
    plane.first_block = first_block;
    plane.across = component.across;
    plane.down = component.down;
    plane.component = index;
    first_block += plane.across * plane.down;
  }
}

void SubBatch::add_coefficients(Picture& picture, const Frame& planes) {
  for (int index = 0; index < std::ssize(picture.components); ++index) {
    PlaneWork& plane = planes_.emplace_back(make_plane(picture, index, planes));
    const Buffer blocks = allocate(
        Zone::kUpload, size_t{TransformBlocks::blocks(plane)} * kBlockSamples * sizeof(int16_t));
    picture.components[index].blocks = reinterpret_cast<int16_t*>(blocks.host);
    plane.coefficients = reinterpret_cast<int16_t*>(blocks.device);
    plane.mcus_across = TransformBlocks::blocks_across(plane);
    plane.mcu_blocks = plane.across = plane.down = 1;
  }
}

void SubBatch::add_copies(Picture& picture, const Frame& output) {
  const std::vector<PlaneShape> shapes = picture.route->job->shapes();
  const Frame uploaded = take_frame(Zone::kUpload, shapes, &picture.decoded);
  for (size_t plane = 0; plane < shapes.size(); ++plane) {
    copies_.push_back({uploaded.planes[plane], output.planes[plane], shapes[plane].row_bytes(),
                       shapes[plane].height});
  }
}

}  // namespace gs::jpeg
