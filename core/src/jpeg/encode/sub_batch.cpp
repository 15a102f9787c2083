#include "jpeg/encode/sub_batch.hpp"

#include <numeric>

#include "jpeg/encode/headers.hpp"
#include "jpeg/encode/libjpeg_writer.hpp"
#include "jpeg/encode/steps/steps.hpp"

namespace gs::jpeg::encode {
namespace {

constexpr std::array<uint8_t, 2> kEndMarker = {0xFF, marker::kEndOfImage};

constexpr size_t kDeliveryBytes = 128 << 10;

Codes codes_of(const HuffmanTables& tables) {
  Codes codes{};
  for (uint32_t table = 0; table < kHuffmanTables; ++table) {
    const uint8_t* symbol = tables[table].symbols.data();
    for (uint32_t length = 1, code = 0; length <= kLongestCode; ++length, code *= 2) {
      for (int left = tables[table].counts[length - 1]; left > 0; --left, ++symbol)
        codes.entries[first_entry_of(table) + *symbol] = pack_code(code++, length, *symbol);
    }
    codes.listed_symbols[table] = tables[table].symbols.size();
  }
  return codes;
}

HuffmanTables tables_in(const Report& report, const Job& job) {
  if (job.coding == GPUSCALE_JPEG_STANDARD) return standard_huffman_tables();
  HuffmanTables tables;
  for (uint32_t table = 0; table < (job.mcu.components == 1 ? 2 : kHuffmanTables); ++table) {
    const auto& [counts, symbols] = report.tables[table];
    tables[table] = {counts, {symbols, std::accumulate(counts, std::end(counts), size_t{0})}};
  }
  return tables;
}

// More than nearly any photograph needs. Pinned memory for the worst case would be slow to get.
size_t likely_bytes(const Job& job) {
  constexpr size_t kForHeaders = 1024;
  const size_t for_a_block = job.quality > 95 ? 64 : job.quality > 85 ? 32 : 20;
  return kForHeaders + job.segments.size() + for_a_block * job.blocks();
}

}  // namespace

SubBatch::SubBatch(std::span<Job* const> jobs, Allocate allocator)
    : StepLayout(std::move(allocator)) {
  pictures_.reserve(jobs.size());
  uint64_t blocks = 0;
  for (Job* job : jobs) {
    add(*job);
    blocks += job->blocks();
  }
  constexpr uint64_t kSenders = 16;  // which fill the bus
  for (ScanWork& scan : scans_) scan.senders = ceil_div(kSenders * scan.blocks, blocks);

  const auto works = std::tie(colours_, samples_, scans_);
  const std::tuple uploaded{upload(colours_), upload(samples_), upload(scans_)};
#define GS_ADD_LAUNCH(Step) \
  add_launch<Step>(std::get<std::vector<Step::Work>&>(works), std::get<Step::Work*>(uploaded));
  GS_FOR_EACH_JPEG_ENCODE_STEP(GS_ADD_LAUNCH)
#undef GS_ADD_LAUNCH
}

void SubBatch::add(Job& job) {
  Picture& picture = pictures_.emplace_back();
  picture.job = &job;
  const bool is_progressive = job.coding == GPUSCALE_JPEG_PROGRESSIVE;
  job.path = is_progressive ? GPUSCALE_JPEG_PATH_HYBRID : GPUSCALE_JPEG_PATH_GPU;

  Frame planes = job.source.on_device
                     ? job.source
                     : take_frame(Zone::kUpload, job.source_shapes(), &picture.uploaded);
  std::vector<PlaneShape> shapes = job.component_shapes();
  if (job.rgb_pixel_bytes != 0) planes = add_rgb(job, planes.planes[0], shapes);

  SamplesWork& samples = samples_.emplace_back();
  samples.mcus_across = job.mcus_across();
  samples.scan.blocks = job.blocks();
  samples.scan.mcu = job.mcu;
  for (uint32_t index = 0; index < shapes.size(); ++index) {
    const Reciprocals* reciprocals = reciprocals_for(job.quality) + (index == 0 ? 0 : 2);
    samples.components[index] = {planes.planes[index], shapes[index].width, shapes[index].height,
                                 reciprocals, reciprocals + 1};
  }
  if (is_progressive) {
    const Buffer blocks =
        allocate(Zone::kDownload, size_t{job.blocks()} * kBlockSamples * sizeof(int16_t));
    samples.coefficients = reinterpret_cast<int16_t*>(blocks.device);
    picture.coefficients = reinterpret_cast<int16_t*>(blocks.host);
  } else {
    place_scan(picture, samples.scan);
    scans_.push_back(samples.scan);
  }
}

// libjpeg repeats the last pixel before it subsamples, so chroma gets whole blocks of its own.
Frame SubBatch::add_rgb(const Job& job, const PlaneView& source, std::vector<PlaneShape>& shapes) {
  for (size_t index = 1; index < shapes.size(); ++index)
    shapes[index].width = round_up(shapes[index].width, kBlockSide);
  const Frame planes = take_frame(Zone::kScratch, shapes);
  colours_.push_back({source,
                      job.rgb_pixel_bytes,
                      job.width,
                      job.height,
                      job.mcu,
                      {planes.planes[0], planes.planes[1], planes.planes[2]}});
  return planes;
}

void SubBatch::place_scan(Picture& picture, ScanWork& scan) {
  const Job& job = *picture.job;
  if (job.coding == GPUSCALE_JPEG_OPTIMIZED) {
    scan.frequencies = take<uint32_t>(Zone::kZeroed, size_t{2} * kPairSymbols);
    scan.codes = take<Codes>(Zone::kZeroed, 1);
  } else {
    static const std::vector standard = {codes_of(standard_huffman_tables())};
    if (standard_codes_ == nullptr) standard_codes_ = upload(standard);
    scan.codes = standard_codes_;
  }
  scan.words =
      take<uint32_t>(Zone::kScratch, size_t{scan.blocks / kRunBlocks} * words_for_run(kRunBlocks) +
                                         words_for_run(scan.blocks % kRunBlocks));
  scan.run_symbols = take<uint32_t>(Zone::kScratch, scan.runs());
  scan.run_bits = take<uint32_t>(Zone::kScratch, scan.runs());
  scan.run_bytes = take<uint32_t>(Zone::kScratch, scan.runs());

  const size_t room = std::min(job.output.size(), std::max(job.bytes, likely_bytes(job)));
  picture.file = {job.is_output_pinned ? job.output.data() : allocate(Zone::kFlags, room).host,
                  room};
  auto* draft = take<uint8_t>(Zone::kScratch, room + kLineBytes);
  scan.draft = draft + (reinterpret_cast<uintptr_t>(picture.file.data()) -
                        reinterpret_cast<uintptr_t>(draft)) %
                           kLineBytes;
  scan.extent = take<Extent>(Zone::kScratch, 1);
  scan.file = picture.file.data();
  scan.capacity = picture.file.size();
  scan.header_bytes = header_bytes(job);
  picture.report = scan.report = take<Report>(Zone::kFlags, 1);
}

const Reciprocals* SubBatch::reciprocals_for(int quality) {
  const Reciprocals*& known = reciprocals_[quality];
  if (known != nullptr) return known;
  std::vector<Reciprocals> all;
  for (int slot = 0; slot < 2; ++slot) {
    Reciprocals whole{};
    std::ranges::transform(quantiser_steps(quality, slot), whole.at, reciprocal_of);
    all.insert(all.end(), {whole, {{whole.at[0]}}});
  }
  return known = upload(all);
}

void SubBatch::fill(size_t picture) const {
  const Job& job = *pictures_[picture].job;
  if (!job.source.on_device)
    copy_planes(job.source_shapes(), job.source, pictures_[picture].uploaded);
}

void SubBatch::collect(size_t picture) {
  Picture& own = pictures_[picture];
  own.job->attempt([&] {
    own.report != nullptr ? finish_file(own) : write_coefficients(*own.job, own.coefficients);
  });
}

void SubBatch::finish_file(Picture& picture) {
  Job& job = *picture.job;
  const size_t end = picture.report->data_end;
  job.set_size(end + kEndMarker.size());
  picture.needs_retry = end > picture.file.size();
  if (picture.needs_retry) return;
  const std::vector<uint8_t> header = make_header(job, tables_in(*picture.report, job));
  std::ranges::copy(header, job.output.begin());
  if (!job.is_output_pinned) picture.undelivered = picture.file.first(end).subspan(header.size());
  std::ranges::copy(kEndMarker, &job.output[end]);
}

std::vector<SubBatch::Delivery> SubBatch::deliveries() const {
  std::vector<Delivery> all;
  for (const Picture& picture : pictures_) {
    for (auto rest = picture.undelivered; !rest.empty();
         rest = rest.subspan(all.back().from.size()))
      all.push_back({rest.first(std::min(rest.size(), kDeliveryBytes)),
                     &picture.job->output[rest.data() - picture.file.data()]});
  }
  return all;
}

size_t SubBatch::cost_to_fill() const {
  size_t bytes = 0;
  for (const Picture& picture : pictures_)
    bytes += picture.job->source.on_device ? 0 : size_t{picture.job->blocks()} * kBlockSamples;
  return bytes;
}

size_t SubBatch::cost_to_collect() const {
  constexpr size_t kToCodeABlock = 16384;
  size_t bytes = 0;
  for (const Picture& picture : pictures_)
    bytes += picture.report == nullptr ? kToCodeABlock * picture.job->blocks() : 0;
  return bytes;
}

std::vector<Job*> SubBatch::retries() const {
  std::vector<Job*> jobs;
  for (const Picture& picture : pictures_) {
    if (picture.needs_retry) jobs.push_back(picture.job);
  }
  return jobs;
}

}  // namespace gs::jpeg::encode
