// What only a GPU has: streams, contexts and sub-batches.
#include <future>

#include "core/harness/devices.hpp"
#include "core/harness/stream_gate.hpp"
#include "jpeg/harness/batch.hpp"
#include "jpeg/harness/reference.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

constexpr gpuscale_memory kDevice = GPUSCALE_MEMORY_DEVICE;

class OnGpu : public testing::Test {
 protected:
  void SetUp() override { GPUSCALE_SKIP_WITHOUT_GPU(); }
};

void expect_right_pixels(const Batch& batch) {
  for (size_t job = 0; job < batch.samples().size(); ++job) {
    const Sample& sample = batch.samples()[job];
    EXPECT_TRUE(same_planes(batch.read(job), decode_reference(sample.file, sample.pixels).planes))
        << "job " << job << sample.name;
  }
}

TEST_F(OnGpu, ABatchJoinsTheStreamAndDoesNotWait) {
  const Samples samples = mixed_samples();
  const Batch blank(samples, kDevice);
  Batch output(samples, kDevice);
  Batch leaving(samples, kDevice);
  const cuda::Stream stream = cuda::make_stream();
  JpegDecoder decoder(shared_gpu());
  // The driver may wait for every stream while the decoder's buffers grow.
  decoder.start(output.jobs(), stream.get());
  ASSERT_TRUE(decoder.finish());
  {
    const StreamGate gate(stream.get());
    output.enqueue_copy_from(blank, stream.get());
    decoder.start(output.jobs(), stream.get());
    EXPECT_TRUE(gate.is_holding()) << "the start waited for the stream";
    leaving.enqueue_copy_from(output, stream.get());
  }
  cuda::wait_for(stream.get());
  expect_right_pixels(leaving);
  EXPECT_TRUE(decoder.finish());
}

TEST_F(OnGpu, TwoDecodersAreInFlightAtOnce) {
  const Samples forwards = mixed_samples();
  const Batch first(forwards, kDevice);
  const Batch second(Samples(forwards.rbegin(), forwards.rend()), GPUSCALE_MEMORY_HOST);
  const cuda::Stream streams[] = {cuda::make_stream(), cuda::make_stream()};
  JpegDecoder decoders[] = {JpegDecoder(shared_gpu()), JpegDecoder(shared_gpu())};
  for (int round = 0; round < 2; ++round) {
    decoders[0].start(first.jobs(), streams[round].get());
    decoders[1].start(second.jobs(), streams[1 - round].get());
    EXPECT_TRUE(decoders[1].finish());
    EXPECT_TRUE(decoders[0].finish());
    expect_right_pixels(first);
    expect_right_pixels(second);
  }
}

TEST_F(OnGpu, DestroyingADecoderWaitsForItsWork) {
  const Batch batch(mixed_samples(), kDevice);
  const cuda::Stream stream = cuda::make_stream();
  JpegDecoder(shared_gpu()).start(batch.jobs(), stream.get());
  expect_right_pixels(batch);
}

TEST_F(OnGpu, ADecoderWorksInTheCallersContext) {
  CUctx_st* const primary = shared_gpu().context();
  const auto on_a_new_thread = [primary] {
    const cuda::Context own = cuda::make_context();
    for (CUctx_st* const current : {own.get(), primary, static_cast<CUctx_st*>(nullptr)}) {
      cuda::set_current_context(own.get());
      const cuda::Stream stream = cuda::make_stream();
      const Batch batch(mixed_samples(), kDevice);
      cuda::set_current_context(current);
      {
        JpegDecoder decoder{Device(own.get())};
        EXPECT_EQ(cuda::current_context(), current) << "after creation";
        decoder.start(batch.jobs(), stream.get());
        EXPECT_EQ(cuda::current_context(), current) << "after the start";
        EXPECT_TRUE(decoder.finish());
        EXPECT_EQ(cuda::current_context(), current) << "after the finish";
      }
      EXPECT_EQ(cuda::current_context(), current) << "after destruction";
      cuda::set_current_context(own.get());
      expect_right_pixels(batch);
    }
  };
  std::async(std::launch::async, on_a_new_thread).get();
}

// A sub-batch has 2^26 pixels, or 16 of these, so each of the decoder's slots is used again.
TEST_F(OnGpu, ALargeBatchGoesInSubBatches) {
  Samples kinds;
  for (const int seed : {1, 2}) {
    kinds.emplace_back(Recipe{.width = 2048,
                              .height = 2040,
                              .colour = GPUSCALE_JPEG_GRAY,
                              .restart_interval = 100 * (seed - 1),
                              .pattern = scene_pattern(seed)});
    kinds.back().pixels = GPUSCALE_JPEG_PLANES;
  }
  kinds.push_back(kinds[0]);
  kinds[2].file.resize(kinds[2].file.size() / 2);
  kinds[2].path = GPUSCALE_JPEG_PATH_CPU;
  std::vector<Planes> expected;
  for (const Sample& kind : kinds)
    expected.push_back(decode_reference(kind.file, kind.pixels).planes);
  Samples samples;
  while (samples.size() < 50) samples.push_back(kinds[samples.size() % kinds.size()]);

  const cuda::Stream stream = cuda::make_stream();
  JpegDecoder decoder(shared_gpu(), {{"lenient", "1"}});
  for (const gpuscale_memory memory : {kDevice, GPUSCALE_MEMORY_HOST}) {
    const Batch batch(samples, memory);
    decoder.start(batch.jobs(), stream.get());
    EXPECT_TRUE(decoder.finish());
    for (size_t job = 0; job < samples.size(); ++job) {
      EXPECT_EQ(decoder.outcome(job).path, samples[job].path) << "job " << job;
      EXPECT_TRUE(same_planes(batch.read(job), expected[job % kinds.size()])) << "job " << job;
    }
  }
}

}  // namespace
}  // namespace gpuscale::test
