#include "jpeg_rig.hpp"

#include <chrono>

#include "report.hpp"

namespace gpuscale::bench {

JpegRig::JpegRig(const std::vector<uint8_t>& file, int batch) : files(batch, file) {
  constexpr size_t kPitchMultiple = 256;
  const gpuscale_jpeg_info info = read_jpeg_header(file);
  const size_t pitch = (3 * info.width + kPitchMultiple - 1) / kPitchMultiple * kPitchMultiple;
  memory = test::cuda::allocate(pitch * info.height * batch);
  for (int index = 0; index < batch; ++index) {
    gpuscale_frame& frame = frames.emplace_back(sized<gpuscale_frame>());
    frame.data[0] = memory.get() + pitch * info.height * index;
    frame.pitch[0] = static_cast<ptrdiff_t>(pitch);
    frame.memory = GPUSCALE_MEMORY_DEVICE;
  }
}

std::optional<double> JpegRig::microseconds_per_image(const BatchDecode& decode) const {
  constexpr double kEnough = 1e5;
  constexpr double kTooSlowToRepeat = 3e6;
  constexpr size_t kLeastRounds = 3;
  if (!decode) return std::nullopt;
  const auto time_round = [&] {
    const auto start = std::chrono::steady_clock::now();
    decode();
    test::cuda::wait_for(stream.get());
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  const auto images = static_cast<double>(files.size());
  if (const double first = time_round(); first > kTooSlowToRepeat) return first / images;
  std::vector<double> rounds;
  for (double spent = 0; spent < kEnough || rounds.size() < kLeastRounds;)
    spent += rounds.emplace_back(time_round());
  return median(rounds) / images;
}

}  // namespace gpuscale::bench
