#include "batch/batch.hpp"

extern "C" {
#include <libavutil/cpu.h>
}

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <system_error>

#include "base/errors.hpp"
#include "base/interrupt.hpp"
#include "base/semaphore.hpp"
#include "base/thread_group.hpp"
#include "batch/work_list.hpp"
#include "job/film_job.hpp"
#include "job/picture_job.hpp"
#include "report/json_report.hpp"

namespace gpuscale::cli {
namespace {

// The CPU is done with a picture of this size before CUDA has started.
constexpr int64_t kMostPixelsForCpu = 32'000'000;

// More would take memory and gain nothing.
constexpr size_t kMostWorkersForGpu = 16;

// A batch of progressive JPEGs takes the GPU about as long whatever its size. So for those, more
// workers join in, which mostly sleep.
constexpr size_t kMostExtraWorkers = 176;

bool is_progressive_jpeg(const AVCodecParameters& picture) {
  return picture.codec_id == AV_CODEC_ID_MJPEG &&
         picture.profile == AV_PROFILE_MJPEG_HUFFMAN_PROGRESSIVE_DCT;
}

// For all the pictures that are being worked on. A larger one is done alone.
constexpr int64_t kMostBytesInFlight = int64_t{1} << 30;

// Roughly: the picture as it is decoded and as it is prepared, and each output likewise.
int64_t bytes_for(const AVCodecParameters& picture, const std::vector<Options>& rungs) {
  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  const int64_t pixel_bytes =
      layout != nullptr ? std::max(av_get_padded_bits_per_pixel(layout) / 4, 8) : 4;
  const gpuscale_image source = make_image("gray", picture.width, picture.height);
  int64_t pixels = int64_t{picture.width} * picture.height;
  for (const Options& rung : rungs) {
    auto output = sized<gpuscale_image>();  // stays empty if the job is going to be refused
    gpuscale_derive_output(&source, rung.get(), &output);
    pixels += int64_t{output.width} * output.height;
  }
  return pixels * pixel_bytes;
}

class Batch {
 public:
  Batch(const Settings& settings, const WorkList& work, DeviceList& devices, Console& console)
      : settings_(settings),
        work_(work),
        devices_(devices),
        cpu_(Options(settings.options).set("backend", "cpu").unset("path"), {},
             [](const std::string&) {}),
        report_(settings.json ? std::make_unique<JsonReport>(console) : nullptr),
        progress_(console, work.inputs.size(), !settings.quiet && isatty(STDERR_FILENO) != 0),
        batch_{settings, work.rules, console, progress_, work.has_many_inputs} {}

  // Returns how many inputs failed.
  size_t run() {
    const size_t workers = workers_ = count_workers();
    group_.run([&] {
      for (size_t worker = 1; worker < workers; ++worker)
        group_.start([this, worker] { run_worker(worker); });
      run_worker(0);
    });
    return failures_;
  }

 private:
  struct Resources {
    std::unique_ptr<ThreadResources> on_device;
    std::unique_ptr<ThreadResources> on_cpu;
    bool has_had_progressive = true;  // an extra worker stays only for those
  };

  // One input opens no device yet, so that mistakes in the files come to light first.
  size_t count_workers() {
    const size_t inputs = work_.inputs.size();
    if (inputs <= 1) return 1;
    if (settings_.jobs != 0) return std::min<size_t>(inputs, settings_.jobs);
    const size_t cores = av_cpu_count();
    const bool has_only_stills = std::ranges::none_of(work_.inputs, may_need_gpu, &InputPath::path);
    if ((has_only_stills && devices_.may_choose()) || !devices_.of_worker(0).is_gpu())
      return std::min(inputs, cores);
    const size_t gpus = devices_.count();
    return std::min(inputs, std::clamp(cores, gpus, kMostWorkersForGpu * gpus));
  }

  void run_worker(size_t worker) {
    Resources& resources = new_resources();
    while (std::exchange(resources.has_had_progressive, false) || worker < workers_) {
      const size_t index = next_++;
      if (index >= work_.inputs.size() || group_.stop_token().stop_requested()) return;
      throw_if_interrupted();
      const InputPath& input = work_.inputs[index];
      Job job(batch_, input.path, work_.names_for(input));
      Record record;
      std::optional<LiveRecording> recording;
      if (work_.inputs.size() == 1 && settings_.output != "-" && is_pipe(input.path))
        recording.emplace();
      try {
        if (!input.error.empty()) throw std::runtime_error(input.error);
        if (job.open()) convert(job, worker, resources);
        record = job.succeed();
      } catch (const FatalError&) {
        throw;
      } catch (const std::exception& error) {
        throw_if_interrupted();  // Ctrl-C also ends the other programs of a pipe
        record = job.fail(message_of(error));
        ++failures_;
      }
      if (report_) report_->add(record);
      if (!LiveRecording::is_stopped()) continue;
      const bool is_kept = record.status == Record::Status::kDone;
      throw FatalError(is_kept ? "interrupted; what had come so far is kept" : "interrupted");
    }
    resources = {};
    --extra_workers_;
  }

  // Those of a worker that runs out of inputs stay, since freeing them would stall the others.
  Resources& new_resources() {
    const std::scoped_lock lock(resources_mutex_);
    return resources_.emplace_back();
  }

  void add_extra_worker() {
    if (settings_.jobs != 0 || next_ >= work_.inputs.size()) return;
    const size_t number = extra_workers_++;
    if (number >= kMostExtraWorkers) return static_cast<void>(--extra_workers_);
    group_.start([this, number] { run_worker(workers_ + number); });
  }

  void convert(Job& job, size_t worker, Resources& own) {
    const bool takes_cpu = is_quicker_on_cpu(job);
    std::unique_ptr<ThreadResources>& resources = takes_cpu ? own.on_cpu : own.on_device;
    if (!resources)
      resources = std::make_unique<ThreadResources>((takes_cpu ? cpu_ : devices_).of_worker(worker),
                                                    settings_.options);
    own.has_had_progressive =
        resources->device().is_gpu() && is_progressive_jpeg(*job.input().video().parameters);
    if (job.makes_pictures_in_turn())
      return convert_picture(job, resources, own.has_had_progressive);
    if (work_.inputs.size() == 1) return run_film_job(job, *resources, 1);

    std::call_once(films_counted_, [this] { count_films(); });
    const auto permit = film_permits_[worker % film_permits_.size()].acquire();
    run_film_job(job, *resources, films_at_once_);
  }

  // A worker keeps its buffers for the next picture, but no more than its share.
  void convert_picture(Job& job, std::unique_ptr<ThreadResources>& resources, bool wants_company) {
    const int64_t bytes = bytes_for(*job.input().video().parameters, settings_.rungs);
    // On a GPU, such a picture is only its planes.
    const int64_t share = wants_company ? bytes / 2 : bytes;
    const auto permit = memory_.acquire(share);
    if (wants_company &&
        share * static_cast<int64_t>(workers_ + extra_workers_) < kMostBytesInFlight)
      add_extra_worker();
    const bool is_large = bytes * static_cast<int64_t>(workers_) > kMostBytesInFlight;
    const auto for_once = is_large ? std::exchange(resources, nullptr) : nullptr;
    run_picture_job(job, is_large ? *for_once : *resources);
  }

  // Scaling is a small part of the time for a still that the CPU has to decode.
  bool is_quicker_on_cpu(Job& job) const {
    const AVCodecParameters& video = *job.input().video().parameters;
    const bool is_one_small =
        !work_.has_many_inputs && int64_t{video.width} * video.height <= kMostPixelsForCpu;
    return devices_.may_choose() && job.makes_pictures_in_turn() &&
           (is_one_small || job.input().still() != nullptr);
  }

  // A film keeps several cores or a whole NVDEC engine busy, so fewer run at once than pictures do.
  void count_films() {
    const size_t devices = devices_.count();
    const size_t wanted =
        settings_.jobs != 0
            ? settings_.jobs
            : std::min<size_t>(devices_.of_worker(0).video_decoders() * devices, av_cpu_count());
    films_at_once_ =
        static_cast<int>((std::min(wanted, work_.inputs.size()) + devices - 1) / devices);
    while (film_permits_.size() < devices) film_permits_.emplace_back(films_at_once_);
  }

  const Settings& settings_;
  const WorkList& work_;
  DeviceList& devices_;
  DeviceList cpu_;
  std::unique_ptr<JsonReport> report_;
  Progress progress_;
  BatchState batch_;
  std::mutex resources_mutex_;
  std::deque<Resources> resources_;
  ThreadGroup group_;
  size_t workers_ = 1;
  Semaphore memory_{kMostBytesInFlight};
  std::atomic<size_t> extra_workers_ = 0;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> failures_ = 0;

  std::once_flag films_counted_;
  int films_at_once_ = 1;               // on each device
  std::deque<Semaphore> film_permits_;  // by device
};

bool may_have_many_inputs(const Settings& settings) {
  std::error_code missing;
  return settings.inputs.size() != 1 || !settings.list.empty() ||
         std::filesystem::is_directory(settings.inputs.front(), missing);
}

}  // namespace

bool run_batch(const Settings& settings, Console& console) {
  const NamePattern pattern = checked_pattern(settings);
  DeviceList devices(settings.options, settings.gpus,
                     [&](const std::string& message) { console.warning(message); });
  bool should_start = may_have_many_inputs(settings);
  const WorkList work =
      make_work_list(settings, pattern, console, [&](const std::filesystem::path& input) {
        if ((may_need_gpu(input) || !devices.may_choose()) && std::exchange(should_start, false))
          devices.start_early();
      });

  catch_interrupts();
  const size_t failures = Batch(settings, work, devices, console).run();
  if (failures != 0 && work.inputs.size() > 1) {
    console.error(std::to_string(failures) + " of " + std::to_string(work.inputs.size()) +
                  " inputs failed");
  }
  return failures == 0;
}

}  // namespace gpuscale::cli
