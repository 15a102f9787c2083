#include "nvjpeg_encoder.hpp"

#ifdef GPUSCALE_BENCH_NVJPEG

#include <nvjpeg.h>

#include <atomic>
#include <barrier>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/cuda.hpp"

namespace gpuscale::bench {
namespace {

void check(nvjpegStatus_t status) {
  if (status != NVJPEG_STATUS_SUCCESS)
    throw std::runtime_error("nvJPEG status " + std::to_string(status));
}

template <class Object, auto kDestroy>
using Handle = std::unique_ptr<Object, decltype([](Object* object) { kDestroy(object); })>;

// What one thread needs.
class Lane {
 public:
  Lane(nvjpegHandle_t library, const gpuscale_jpeg_encoding& settings) : library_(library) {
    nvjpegEncoderState_t state = nullptr;
    check(nvjpegEncoderStateCreate(library, &state, stream_.get()));
    state_.reset(state);
    nvjpegEncoderParams_t params = nullptr;
    check(nvjpegEncoderParamsCreate(library, &params, stream_.get()));
    params_.reset(params);
    check(nvjpegEncoderParamsSetQuality(params, settings.quality, stream_.get()));
    check(nvjpegEncoderParamsSetSamplingFactors(params, NVJPEG_CSS_420, stream_.get()));
    check(nvjpegEncoderParamsSetOptimizedHuffman(
        params, settings.coding == GPUSCALE_JPEG_OPTIMIZED ? 1 : 0, stream_.get()));
  }

  void encode(const gpuscale_jpeg_encoding& job) {
    const nvjpegImage_t image{{static_cast<uint8_t*>(job.source->data[0])},
                              {static_cast<size_t>(job.source->pitch[0])}};
    check(nvjpegEncodeImage(library_, state_.get(), params_.get(), &image, NVJPEG_INPUT_RGBI,
                            job.width, job.height, stream_.get()));
    test::cuda::wait_for(stream_.get());
    size_t bytes = job.capacity;
    check(nvjpegEncodeRetrieveBitstream(library_, state_.get(), static_cast<uint8_t*>(job.output),
                                        &bytes, stream_.get()));
    test::cuda::wait_for(stream_.get());
  }

 private:
  nvjpegHandle_t library_;
  test::cuda::Stream stream_ = test::cuda::make_stream();
  Handle<nvjpegEncoderState, nvjpegEncoderStateDestroy> state_;
  Handle<nvjpegEncoderParams, nvjpegEncoderParamsDestroy> params_;
};

// Its threads stay from one batch to the next.
class Team {
 public:
  Team(std::span<const gpuscale_jpeg_encoding> jobs, int threads) : jobs_(jobs), gate_(threads) {
    nvjpegHandle_t library = nullptr;
    check(nvjpegCreateSimple(&library));
    library_.reset(library);
    while (std::ssize(lanes_) < threads) lanes_.emplace_back(library, jobs[0]);
    for (int thread = 1; thread < threads; ++thread) {
      helpers_.emplace_back([this, thread] {
        for (gate_.arrive_and_wait(); !is_over_; gate_.arrive_and_wait())
          take_turns(lanes_[thread]);
      });
    }
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    is_over_ = true;
    gate_.arrive_and_wait();
  }

  void run() {
    next_ = 0;
    gate_.arrive_and_wait();
    take_turns(lanes_[0]);
  }

 private:
  void take_turns(Lane& lane) {
    for (size_t index = next_++; index < jobs_.size(); index = next_++) lane.encode(jobs_[index]);
    gate_.arrive_and_wait();
  }

  std::span<const gpuscale_jpeg_encoding> jobs_;
  Handle<nvjpegHandle, nvjpegDestroy> library_;
  std::deque<Lane> lanes_;
  std::barrier<> gate_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> is_over_ = false;
  std::deque<std::jthread> helpers_;
};

}  // namespace

std::function<void()> nvjpeg_encoding(std::span<const gpuscale_jpeg_encoding> jobs, int threads) {
  return [team = std::make_shared<Team>(jobs, threads)] { team->run(); };
}

}  // namespace gpuscale::bench

#else

namespace gpuscale::bench {

std::function<void()> nvjpeg_encoding(std::span<const gpuscale_jpeg_encoding> /*jobs*/,
                                      int /*threads*/) {
  return {};
}

}  // namespace gpuscale::bench

#endif
