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

template <class Element>
Element* SubBatch::take(Zone zone, size_t count) {
  return reinterpret_cast<Element*>(allocate_(zone, count * sizeof(Element)).device);
}

Frame SubBatch::take_frame(Zone zone, std::span<const PlaneShape> shapes, Frame* on_host) {
  Frame frame;
  for (size_t plane = 0; plane < shapes.size(); ++plane) {
    const auto pitch = static_cast<ptrdiff_t>(packed_pitch(shapes[plane]));
    const Buffer buffer = allocate_(zone, packed_bytes(shapes[plane]));
    frame.planes[plane] = {buffer.device, pitch};
    if (on_host != nullptr) on_host->planes[plane] = {buffer.host, pitch};
  }
  return frame;
}

template <class Element>
const Element* SubBatch::upload(const std::vector<Element>& elements) {
  if (elements.empty()) return nullptr;
  const auto* bytes = reinterpret_cast<const uint8_t*>(elements.data());
  const size_t size = elements.size() * sizeof(Element);
  const Buffer buffer = allocate_(Zone::kUpload, size);
  tables_.push_back({buffer.host, {bytes, bytes + size}});
  return reinterpret_cast<const Element*>(buffer.device);
}

template <class Step>
void SubBatch::add_launch(const std::vector<typename Step::Work>& works, const void* uploaded) {
  std::vector<Task> tasks;
  for (uint32_t work = 0; work < works.size(); ++work) {
    const size_t first = tasks.size();
    tasks.resize(first + Step::thread_blocks(works[work]));
    for (uint32_t rank = 0; first + rank < tasks.size(); ++rank) tasks[first + rank] = {work, rank};
  }
  launches_.push_back({{uploaded, upload(tasks)}, static_cast<uint32_t>(tasks.size())});
}

SubBatch::SubBatch(std::span<const Route> routes, uint32_t piece_shift, bool lenient,
                   Allocate allocate)
    : piece_shift_(piece_shift), lenient_(lenient), allocate_(std::move(allocate)) {
  pictures_.reserve(routes.size());
  for (const Route& route : routes) add(route);

  const auto works = std::tie(scans_, planes_, colours_, copies_);
  const std::tuple uploaded{upload(scans_), upload(planes_), upload(colours_), upload(copies_)};
#define GS_ADD_LAUNCH(Step)                                   \
  add_launch<Step>(std::get<std::vector<Step::Work>&>(works), \
                   std::get<const Step::Work*>(uploaded));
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

  const Buffer damage = allocate_(Zone::kFlags, sizeof(Damage));
  picture.damage = reinterpret_cast<Damage*>(damage.host);
  for (const Scan& scan : route.scans)
    add_scan(picture, scan, planes, reinterpret_cast<Damage*>(damage.device));
}

PlaneWork& SubBatch::add_plane(Picture& picture, int component, const Frame& planes) {
  const Job& job = *picture.route->job;
  const Buffer quantiser = allocate_(Zone::kUpload, sizeof(Quantiser));
  picture.components[component].quantiser = reinterpret_cast<uint16_t*>(quantiser.host);

  PlaneWork& work = planes_.emplace_back();
  work.quantiser = reinterpret_cast<uint16_t*>(quantiser.device);
  work.plane = planes.planes[component];
  work.width = job.header.components[component].width;
  work.height = job.header.components[component].height;
  if (job.pixels != GPUSCALE_JPEG_PLANES) work.width = round_up(work.width, kBlockSide);
  return work;
}

void SubBatch::add_scan(Picture& picture, const Scan& scan, const Frame& planes, Damage* damage) {
  ScanWork work{};
  describe_mcu(scan, work);
  work.mcus = scan.mcus();
  work.dc.interval_mcus = scan.restart_interval > 0 ? scan.restart_interval : work.mcus;
  work.intervals = ceil_div(work.mcus, work.dc.interval_mcus);
  work.damage = damage;

  work.runs = stuffed_runs(scan.data.size());
  work.lookup_bytes = lookup_bytes(scan.table_pairs);
  const size_t bytes = size_t{work.runs} * kRunBytes;
  const Buffer stuffed = allocate_(Zone::kUpload, bytes + 2 * kRunBytes);
  const Buffer lookup = allocate_(Zone::kUpload, work.lookup_bytes);
  picture.scans.push_back({stuffed.host, lookup.host});
  for (size_t at = kPartBytes; at < scan.data.size(); at += kPartBytes)
    later_parts_.push_back({stuffed.host + kRunBytes + at, scan.data.subspan(at)});
  work.stuffed = stuffed.device + kRunBytes;
  work.lookup = reinterpret_cast<const HuffmanLookup*>(lookup.device);

  work.piece_shift = piece_shift_;
  work.max_boundaries = 1 + (bytes >> piece_shift_) + std::min<size_t>(work.intervals, bytes / 2);
  const size_t nodes = size_t{work.max_boundaries} * kNodesPerBoundary;
  const size_t blocks = size_t{work.mcus} * work.mcu_blocks;
  work.counts = take<ScanCounts>(Zone::kZeroed, 1);
  work.tallies = take<Tally>(Zone::kScratch, work.run_thread_blocks());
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
  scans_.push_back(work);

  uint32_t first_block = 0;
  for (int index = 0; index < std::ssize(scan.components); ++index) {
    const ScanComponent& component = scan.components[index];
    PlaneWork& plane = add_plane(picture, component.index, planes);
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
    PlaneWork& plane = add_plane(picture, index, planes);
    const Buffer blocks = allocate_(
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
