#include "rig.hpp"

#include <bit>
#include <cstring>
#include <random>

#include "memory_watch.hpp"
#include "report.hpp"

namespace gpuscale::bench {
namespace {

constexpr size_t kMostRingBytes = size_t{3} << 30;
constexpr size_t kNoiseBytes = 1 << 20;  // after which it repeats
constexpr size_t kPitchMultiple = 256;   // as a decoder's surfaces

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event record_event(cudaStream_t stream) {
  cudaEvent_t created = nullptr;
  check_cuda(cudaEventCreate(&created));
  Event event(created, cudaEventDestroy);
  check_cuda(cudaEventRecord(created, stream));
  return event;
}

// Random bytes, or floats from 0 to 1.
std::vector<uint8_t> noise(size_t size, bool floats) {
  std::mt19937 random(1);
  std::vector<uint8_t> bytes(size);
  for (size_t at = 0; at + sizeof(float) <= size; at += sizeof(float)) {
    auto word = static_cast<uint32_t>(random());
    if (floats) word = std::bit_cast<uint32_t>(static_cast<float>(word) * 0x1p-32F);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  return bytes;
}

}  // namespace

void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

double device_mebibytes() {
  size_t unused = 0;
  size_t total = 0;
  check_cuda(cudaMemGetInfo(&unused, &total));
  return static_cast<double>(total - unused) / kMebibyte;
}

FrameRing::FrameRing(const test::Description& description, int most)
    : first_(sized<gpuscale_frame>()) {
  std::vector<size_t> offsets;
  for (const gpuscale_plane_size& plane : description.planes()) {
    const size_t pitch = (plane.row_bytes + kPitchMultiple - 1) / kPitchMultiple * kPitchMultiple;
    first_.pitch[offsets.size()] = static_cast<ptrdiff_t>(pitch);
    offsets.push_back(stride_);
    stride_ += pitch * plane.rows;
    visible_bytes_ += plane.row_bytes * plane.rows;
  }
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every format has a plane
  count_ = std::clamp<size_t>(kMostRingBytes / stride_, 1, most);
  memory_ = test::cuda::allocate(stride_ * count_);
  first_.memory = GPUSCALE_MEMORY_DEVICE;
  for (size_t plane = 0; plane < offsets.size(); ++plane) {
    first_.data[plane] = memory_.get() + offsets[plane];
  }

  const size_t bytes = stride_ * count_;
  test::cuda::upload(memory_.get(),
                     noise(std::min(bytes, kNoiseBytes), description.format->depth > 16));
  for (size_t done = kNoiseBytes; done < bytes; done *= 2)
    test::cuda::enqueue_copy(nullptr, memory_.get() + done, memory_.get(),
                             std::min(done, bytes - done));
  test::cuda::wait_for(nullptr);
}

gpuscale_frame FrameRing::operator[](int buffer) const {
  gpuscale_frame frame = first_;
  for (void*& data : frame.data) {
    if (data != nullptr) data = static_cast<uint8_t*>(data) + buffer % count_ * stride_;
  }
  return frame;
}

double microseconds_per_call(const Contender& contender, cudaStream_t stream, Rounds rounds) {
  for (int frame = 0; frame < kBuffers; ++frame) contender(frame % kBuffers);
  test::cuda::wait_for(stream);

  std::vector<double> times;
  for (int round = 0; round < rounds.count; ++round) {
    const Event start = record_event(stream);
    for (int frame = 0; frame < rounds.frames; ++frame) contender(frame % kBuffers);
    const Event end = record_event(stream);
    check_cuda(cudaEventSynchronize(end.get()));
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    times.push_back(1000.0 * milliseconds / rounds.frames);
  }
  return median(times);
}

size_t Rig::moved_bytes() const {
  return static_cast<size_t>(job.source_share * static_cast<double>(sources.visible_bytes())) +
         outputs.visible_bytes();
}

}  // namespace gpuscale::bench
