#include "batch/batch.hpp"

extern "C" {
#include <libavutil/cpu.h>
}

#include <sys/resource.h>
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
#include "batch/crowd.hpp"
#include "batch/picture_budget.hpp"
#include "batch/work_list.hpp"
#include "job/film_job.hpp"
#include "job/picture_job.hpp"
#include "report/json_report.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

// The CPU is done with a picture of this size before CUDA has started.
constexpr int64_t kMostPixelsForCpu = 32'000'000;

// More would take memory and gain nothing.
constexpr size_t kMostWorkersForGpu = 16;

// A batch of progressive JPEGs takes the GPU about as long whatever its size. So for those, more
// workers join in, which mostly sleep.
constexpr size_t kMostWorkersForProgressive = 512;

bool is_progressive_jpeg(const AVCodecParameters& picture) {
  return picture.codec_id == AV_CODEC_ID_MJPEG &&
         picture.profile == AV_PROFILE_MJPEG_HUFFMAN_PROGRESSIVE_DCT;
}

// Returns the new limit.
size_t raise_limit_on_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return 0;
  const rlimit raised{files.rlim_max, files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? files.rlim_max : files.rlim_cur;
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
    bool has_had_progressive = false;  // an extra worker rests after any other input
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
    const Owned<Crowd, dismiss> at_the_end(&crowd_);
    do {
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
    } while (worker < workers_ || stays_in_crowd(resources));
  }

  static void dismiss(Crowd* crowd) { crowd->dismiss(); }

  bool stays_in_crowd(Resources& own) {
    if (std::exchange(own.has_had_progressive, false)) return true;
    own.on_cpu.reset();
    return crowd_.rest();
  }

  // Those of a worker that runs out of inputs stay, since freeing them would stall the others.
  Resources& new_resources() {
    const std::scoped_lock lock(resources_mutex_);
    return resources_.emplace_back();
  }

  // `room` is for that many pictures like the caller's.
  void call_company(const SharedDevice& device, size_t room) {
    constexpr size_t kBatchesAtOnce = 3;
    const size_t crowd = std::min(room, most_workers_);
    if (settings_.jobs != 0 || crowd <= workers_ || next_ >= work_.inputs.size()) return;
    device.expect_progressive_batches_of(crowd / kBatchesAtOnce / devices_.count());
    crowd_.call(crowd - workers_, [this](size_t number) {
      group_.start([this, number] { run_worker(workers_ + number); });
    });
  }

  void convert(Job& job, size_t worker, Resources& own) {
    const bool takes_cpu = is_quicker_on_cpu(job);
    std::unique_ptr<ThreadResources>& resources = takes_cpu ? own.on_cpu : own.on_device;
    const SharedDevice& device = (takes_cpu ? cpu_ : devices_).of_worker(worker);
    if (!resources)
      resources = std::make_unique<ThreadResources>(
          device, settings_.options,
          worker < workers_ ? std::make_shared<Stream>(device) : device.shared_stream());
    own.has_had_progressive =
        device.is_gpu() && is_progressive_jpeg(*job.input().video().parameters);
    if (job.makes_pictures_in_turn())
      return convert_picture(job, resources, own.has_had_progressive);
    if (work_.inputs.size() == 1) return run_film_job(job, *resources, 1);

    std::call_once(films_counted_, [this] { count_films(); });
    const auto permit = film_permits_[worker % film_permits_.size()].acquire();
    run_film_job(job, *resources, films_at_once_);
  }

  // A worker keeps its buffers on the host for the next picture, but no more than its share.
  void convert_picture(Job& job, std::unique_ptr<ThreadResources>& resources, bool wants_company) {
    const SharedDevice& device = resources->device();
    const Footprint picture(*job.input().video().parameters, settings_.rungs, device.is_gpu(),
                            job.container().still() == &jpeg_type());
    const auto permit = budget_.acquire(picture);
    const size_t room = budget_.room_for(picture);
    if (wants_company) call_company(device, room);
    const bool is_large = room < workers_;
    const auto for_once = is_large ? std::exchange(resources, nullptr) : nullptr;
    ThreadResources& own = is_large ? *for_once : *resources;
    try {
      run_picture_job(job, own);
    } catch (const std::exception&) {
      own.wait();
      own.give_back_device_frames();
      throw;
    }
    own.give_back_device_frames();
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
  PictureBudget budget_{[this] {
    return static_cast<int64_t>(devices_.of_worker(0).bytes_for_frames() * devices_.count());
  }};
  // Each has its input open and each output twice, and the driver has many files too.
  size_t most_workers_ = std::min(kMostWorkersForProgressive, raise_limit_on_open_files() / 2 /
                                                                  (1 + 2 * settings_.rungs.size()));
  Crowd crowd_;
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
