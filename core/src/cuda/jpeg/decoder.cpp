#include "cuda/jpeg/decoder.hpp"

#include <bit>
#include <deque>

#include "cpu/each_in_parallel.hpp"
#include "cuda/jpeg/slot_ring.hpp"
#include "cuda/jpeg/step_kernels.hpp"
#include "cuda/jpeg/sub_batch_memory.hpp"
#include "cuda/runtime/fatbins.hpp"
#include "jpeg/steps/steps.hpp"
#include "jpeg/sub_batch.hpp"

namespace gs::cuda {
namespace {

using jpeg::Route;

// Enough to fill the GPU, and to give each of the host's threads a picture. A sub-batch of one
// picture may have more.
constexpr int64_t kSubBatchPixels = 1 << 26;
constexpr size_t kSubBatchBytes = 1 << 25;
constexpr int kWalksForAPicture = 16;

// The GPU is idle while the first sub-batch is filled, and the host while the last is decoded. So a
// sub-batch has no more pixels for the GPU path than all before it, or than this.
constexpr int64_t kSmallSubBatchPixels = kSubBatchPixels / 8;

// Making a Huffman lookup table takes as long as copying this much.
constexpr size_t kBytesForALookup = 64 << 10;

constexpr const char* kKernelNames[] = {GS_FOR_EACH_JPEG_STEP(GS_STEP_KERNEL_NAME)};

// A thread decodes one symbol after another, so small pieces are quick while there are threads to
// spare. Large ones take less work in all.
uint32_t piece_shift_for(std::span<const Route> routes) {
  constexpr size_t kEnoughPieces = 65536;
  size_t bytes = 0;
  for (const Route& route : routes) {
    for (const jpeg::Scan& scan : route.scans) bytes += scan.band ? 0 : scan.data.size();
  }
  return std::clamp<uint32_t>(std::bit_width(bytes / kEnoughPieces), 5, 8);
}

size_t threads_to_fill(std::span<const Route> routes) {
  size_t bytes = 0;
  for (const Route& route : routes) {
    bytes += route.job->path == GPUSCALE_JPEG_PATH_GPU
                 ? route.job->file.size() + route.scans.size() * kBytesForALookup
                 : cpu::kBytesForAThread;
  }
  return bytes / cpu::kBytesForAThread;
}

// A walk of progressive scans takes as long as its longest, however many pictures there are. So it
// loses to the host's threads for a few. Both figures are nanoseconds a byte, with an H200.
bool are_quicker_on_host(std::span<const Route> routes, size_t threads) {
  constexpr size_t kToWalk = 220;
  constexpr size_t kForLibjpeg = 60;
  size_t longest_scan = 0;
  size_t largest_file = 0;
  size_t bytes = 0;
  for (const Route& route : routes) {
    for (const jpeg::Scan& scan : route.scans)
      longest_scan = std::max(longest_scan, scan.data.size());
    largest_file = std::max(largest_file, route.job->file.size());
    bytes += route.job->file.size();
  }
  return kForLibjpeg * std::max(largest_file, bytes / threads) < kToWalk * longest_scan;
}

// One sub-batch in flight.
struct Slot {
  explicit Slot(CUcontext context)
      : memory(context, kSubBatchBytes * 3 / 2),
        uploaded(make_event(context)),
        done(make_event(context)) {}

  SubBatchMemory memory;
  Event uploaded;
  Event done;
  std::vector<Route> routes;
  std::optional<jpeg::SubBatch> sub_batch;
};

class JpegDecoder final : public jpeg::Decoder, SlotRing<jpeg::Job, Slot> {
 public:
  JpegDecoder(std::shared_ptr<const Gpu> gpu, const Options& options)
      : SlotRing(std::move(gpu)),
        lenient_(options.lenient),
        each_(options.threads),
        kernels_(this->gpu(), gs_jpeg_kernels, kKernelNames),
        upload_stream_(make_stream(this->gpu().context())) {}

  void start(std::span<jpeg::Job> jobs, CUstream stream) override {
    next_job_ = 0;
    queued_pixels_ = 0;
    stream_ = stream;
    waiting_.clear();
    start_batch(jobs, [&] { route_progressive_files(); });
  }

  void finish() override { finish_batch(); }

 private:
  void queue_next(Slot& slot) override {
    take_routes(slot.routes);
    const bool follows_another = is_busy();
    std::vector<jpeg::Job*> jobs;
    jobs.reserve(slot.routes.size());
    for (const Route& route : slot.routes) jobs.push_back(route.job);
    const auto make = [&, piece_shift = piece_shift_for(slot.routes)](jpeg::Allocate allocate) {
      return jpeg::SubBatch(slot.routes, piece_shift, lenient_, std::move(allocate));
    };
    if (!lay_out(slot, jobs, make))
      waiting_.insert(waiting_.begin(), slot.routes.begin(), slot.routes.end());
    if (slot.sub_batch) queue(slot, follows_another);
  }

  // Finding their scans means reading all of their bytes, which the threads share.
  void route_progressive_files() {
    std::vector<Route> routes;
    size_t bytes = 0;
    for (jpeg::Job& job : jobs()) {
      if (job.has_failed() || !job.header.progressive) continue;
      routes.push_back({&job, {}});
      bytes += job.file.size();
    }
    each_(routes.size(), 2 * bytes / cpu::kBytesForAThread, [&](size_t index) {
      routes[index].job->attempt([&] { routes[index] = jpeg::choose_route(*routes[index].job); });
    });
    const bool stay_on_host = are_quicker_on_host(routes, each_.threads());
    for (Route& route : routes) {
      if (stay_on_host) {
        route.scans.clear();
        route.job->path = GPUSCALE_JPEG_PATH_HYBRID;
      }
      if (!route.job->has_failed()) waiting_.push_back(std::move(route));
    }
  }

  // Other routes are chosen as late as this so that the GPU has work meanwhile.
  bool has_waiting() override {
    for (; waiting_.empty() && next_job_ < jobs().size(); ++next_job_) {
      jpeg::Job& job = jobs()[next_job_];
      if (!job.has_failed() && !job.header.progressive) waiting_.push_back(jpeg::choose_route(job));
    }
    return !waiting_.empty();
  }

  void take_routes(std::vector<Route>& routes) {
    routes.clear();
    const int64_t most_for_gpu = std::clamp(queued_pixels_, kSmallSubBatchPixels, kSubBatchPixels);
    int64_t pixels = 0;
    size_t bytes = 0;
    for (; has_waiting() && routes.size() < most_pictures(); waiting_.pop_front()) {
      const jpeg::Job& job = *waiting_.front().job;
      // Walks need little memory, and are quick only where there are many at once.
      const bool is_walked = waiting_.front().is_walked();
      pixels += job.header.pixels() / (is_walked ? kWalksForAPicture : 1);
      bytes += job.file.size() / (is_walked ? kWalksForAPicture : 1);
      const int64_t most =
          job.path == GPUSCALE_JPEG_PATH_GPU && !is_walked ? most_for_gpu : kSubBatchPixels;
      if (!routes.empty() && (pixels > most || bytes > kSubBatchBytes)) break;
      queued_pixels_ += job.header.pixels();
      routes.push_back(std::move(waiting_.front()));
    }
  }

  void queue(Slot& slot, bool follows_another) {
    jpeg::SubBatch& sub_batch = *slot.sub_batch;
    slot.memory.clear(stream_);
    each_(sub_batch.shares(), threads_to_fill(slot.routes),
          [&](size_t share) { sub_batch.fill(share); });
    sub_batch.fill_tasks();

    if (follows_another || slot.memory.has_ordinary_upload()) {
      slot.memory.upload(upload_stream_.get());
      record(slot.uploaded, upload_stream_.get());
      queue_behind(slot.uploaded, stream_);
    } else {
      slot.memory.upload(stream_);
    }
    kernels_.launch(sub_batch, stream_);
    slot.memory.download(stream_);
    record(slot.done, stream_);
    take_retries(sub_batch);
  }

  void collect(Slot& slot) override {
    check(driver().cuEventSynchronize(slot.done.get()), "decode a JPEG");
    const auto downloads = std::ranges::count_if(
        slot.routes, [](const Route& route) { return !route.job->output.on_device; });
    each_(slot.routes.size(), downloads, [&](size_t picture) { slot.sub_batch->collect(picture); });
    take_retries(*slot.sub_batch);
  }

  void take_retries(jpeg::SubBatch& sub_batch) {
    for (Route& route : sub_batch.take_retries()) waiting_.push_back(std::move(route));
  }

  bool lenient_;
  cpu::EachInParallel each_;
  StepKernels kernels_;
  Stream upload_stream_;

  CUstream stream_ = nullptr;
  std::deque<Route> waiting_;
  size_t next_job_ = 0;
  int64_t queued_pixels_ = 0;
};

}  // namespace

std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(std::shared_ptr<const Gpu> gpu,
                                                 const Options& options) {
  return std::make_unique<JpegDecoder>(std::move(gpu), options);
}

}  // namespace gs::cuda
