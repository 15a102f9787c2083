// Batches, and the life of a decoder.
#include <future>
#include <optional>

#include "jpeg/harness/ways.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryWay, AMixedBatch) { expect_exact(mixed_samples()); }

TEST_P(EveryBackEnd, OneDecoderServesBatchAfterBatch) {
  JpegDecoder decoder(device());
  const Samples samples = mixed_samples();
  // Its buffers grow, and then hold what larger pictures have left there.
  expect_exact_from(decoder, {samples[3]});
  expect_exact_from(decoder, samples);
  for (const Sample& sample : samples) expect_exact_from(decoder, {sample});
}

TEST_P(EveryBackEnd, AFailureIsForgottenByTheNextBatch) {
  JpegDecoder decoder(device());
  const Sample whole(Recipe{});
  Sample broken = whole;
  broken.file.resize(broken.file.size() - 50);
  const Batch batch({broken}, memory());
  decoder.start(batch.jobs());
  EXPECT_EQ(gpuscale_jpeg_finish(decoder.get()), GPUSCALE_ERROR_DAMAGED);
  expect_exact_from(decoder, {whole});
}

TEST_P(EveryBackEnd, ABatchMayBeEmpty) {
  JpegDecoder decoder(device());
  EXPECT_EQ(gpuscale_jpeg_start(decoder.get(), nullptr, 0, nullptr), GPUSCALE_OK);
  EXPECT_TRUE(decoder.finish());
}

TEST_P(EveryBackEnd, ADecoderOutlivesItsDevice) {
  std::optional<Device> own(
      Options{{"backend", GetParam().kind == Way::Kind::kGpu ? "cuda" : "cpu"}});
  JpegDecoder decoder(*own);
  own.reset();
  expect_exact_from(decoder, mixed_samples());
}

TEST_P(EveryBackEnd, DecodersShareADeviceBetweenThreads) {
  const auto work = [&shared = device()] {
    JpegDecoder decoder(shared);
    expect_exact_from(decoder, mixed_samples());
  };
  std::future<void> other = std::async(std::launch::async, work);
  work();
  other.get();
}

// A GPU takes 1024 pictures in a sub-batch. Those that go back to libjpeg join a later one.
TEST_P(EveryBackEnd, ALargeBatchOfSmallPictures) {
  Samples kinds = mixed_samples();
  std::erase_if(kinds, [](const Sample& sample) { return sample.file.size() > 2500; });
  Samples samples;
  while (samples.size() < 3200) samples.push_back(kinds[samples.size() % kinds.size()]);
  JpegDecoder decoder(device());
  expect_exact_from(decoder, samples);
}

}  // namespace
}  // namespace gpuscale::test
