// gpuscale_convert_batch: pictures that have no plans.
#include <algorithm>
#include <deque>
#include <future>

#include "core/harness/paths.hpp"
#include "core/harness/random_jobs.hpp"
#include "core/harness/refusal.hpp"
#include "core/harness/stream_gate.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

// `job` is for the reference. The library gets the crop and the flip from `call`.
struct Member {
  Member(Job its_job, uint64_t seed, const Placement& from, const Placement& to)
      : job(std::move(its_job)),
        picture(noise(job.source, seed)),
        source(picture, from.memory, from.layout),
        output(job.output, to.memory, to.layout) {}

  void crop(double width, double height, double left, double top) {
    job = job.with(
        (testing::Message() << "crop=" << width << 'x' << height << '+' << left << '+' << top)
            .GetString());
    call.crop_width = width;
    call.crop_height = height;
    call.crop_left = left;
    call.crop_top = top;
  }

  void flip(int flags) {
    constexpr const char* kNames[] = {"none", "horizontal", "vertical", "both"};
    job = job.with(std::string("flip=") + kNames[flags]);
    call.flip = flags;
  }

  testing::AssertionResult has_right_output() const {
    return is_right(output.read(), job, picture) << job;
  }

  Job job;
  Picture picture;
  FrameBuffer source;
  FrameBuffer output;
  gpuscale_image source_image = job.source.image();
  gpuscale_image output_image = job.output.image();
  gpuscale_convert_job call =
      make_convert_job(source_image, source.frame(), output_image, output.frame());
};

std::vector<gpuscale_convert_job> calls_of(const std::deque<Member>& members) {
  std::vector<gpuscale_convert_job> calls(members.size());
  std::ranges::transform(members, calls.begin(), &Member::call);
  return calls;
}

// Each has its own size, formats, crop and flip. They share `common`'s kernel and options.
std::deque<Member> mixed_members(size_t count, const Job& common, gpuscale_memory memory,
                                 uint64_t seed) {
  constexpr const char* kSources[] = {"rgb24", "rgb24", "yuvj420p", "gray", "p010", "rgba"};
  constexpr const char* kOutputs[] = {"gbrpf32", "gbrpf32", "rgbf32", "rgb24", "nv12"};
  Random random(seed);
  std::deque<Member> members;
  while (members.size() < count) {
    Job job = common;
    job.source = {random.pick(kSources), random.between(8, 150), random.between(8, 150)};
    job.output = {random.pick(kOutputs), random.between(4, 70), random.between(4, 70)};
    Member& member =
        members.emplace_back(job, members.size(), Placement{memory, random_layout(random)},
                             Placement{memory, random_layout(random)});
    const int width = random.between(4, job.source.width);
    const int height = random.between(4, job.source.height);
    if (!random.one_in(4)) {
      member.crop(width, height - 0.5, random.between(0, job.source.width - width),
                  random.between(0, job.source.height - height) + 0.25);
    }
    member.flip(random.between(0, 3));
  }
  return members;
}

const Job kPlain = Resize{1, 1, 1, 1}.job("gray");

TEST_P(EveryBackend, EachPictureOfABatchHasItsOwnSizeCropAndFlip) {
  const Job bilinear{kPlain.source, kPlain.output, Kernel::named("bilinear")};
  for (const Job& common : {bilinear, kPlain.with("fit=pad"), kPlain.with("rotate=90 fit=cover")}) {
    const std::deque<Member> members = mixed_members(150, common, memory(), 1);
    device().convert_batch(calls_of(members), common.options());
    for (const Member& member : members) ASSERT_TRUE(member.has_right_output());
  }
}

TEST_P(EveryBackend, ABatchTakesAnyJobThatAPlanWould) {
  for (int seed = 1; seed <= (on_gpu() ? 1200 : 200); ++seed) {
    Random random(seed);
    const Job job = seed % 4 == 0 ? random_resize(random, 200) : random_mixture(random);
    const Placement from{random.one_in(20) ? GPUSCALE_MEMORY_HOST : memory(),
                         random_layout(random)};
    const Member member(job, seed, from, {memory(), random_layout(random)});
    device().convert_batch({&member.call, 1}, job.options());
    ASSERT_TRUE(member.has_right_output()) << ", seed " << seed;
  }
}

TEST_P(EveryBackend, ABatchTakesLargePicturesAmongSmallOnes) {
  std::deque<Member> members;
  for (const Job& job :
       {Resize{4032, 3024, 224, 224}.convert("rgb24", "gbrpf32"),
        Resize{3, 2, 224, 224}.convert("rgb24", "gbrpf32"),
        Resize{1920, 1080, 2560, 1440}.job("nv12"), Resize{65535, 3, 7, 5}.job("gray"),
        Resize{3, 65535, 5, 7}.job("rgb24"), Resize{5, 3, 65535, 2}.job("gray")}) {
    members.emplace_back(job, 1, Placement{memory()}, Placement{memory()});
  }
  members[0].crop(3000, 2900.5, 1000, 17);
  device().convert_batch(calls_of(members), kPlain.options());
  for (const Member& member : members) EXPECT_TRUE(member.has_right_output());
}

TEST_P(EveryBackend, AJobsFlipAddsToThatOfTheOptions) {
  Member member(Resize{40, 30, 25, 21}.job("rgb24").with("flip=vertical"), 1, {memory()},
                {memory()});
  member.call.flip = GPUSCALE_FLIP_HORIZONTAL;
  device().convert_batch({&member.call, 1}, kPlain.with("flip=both").options());
  EXPECT_TRUE(member.has_right_output());
}

TEST_P(EveryBackend, ABatchWithABadJobNamesItAndRunsNone) {
  const Member member(Resize{40, 30, 20, 20}.job("nv12"), 1, {memory()}, {memory()});
  const Picture before = member.output.read();
  const auto status_with = [&](const std::function<void(gpuscale_convert_job&)>& spoil) {
    std::vector calls(200, member.call);
    spoil(calls.back());
    return gpuscale_convert_batch(device().get(), calls.data(), calls.size(), nullptr, nullptr);
  };
  const auto cropping = [](double width, double left) {
    return [=](gpuscale_convert_job& call) {
      call.crop_width = width;
      call.crop_height = 10;
      call.crop_left = left;
    };
  };
  EXPECT_TRUE(
      is_invalid(status_with([](auto& call) { call.source = nullptr; }), "job 199: source"));
  EXPECT_TRUE(is_invalid(status_with([](auto& call) { call.flip = 4; }), "job 199: unknown flip"));
  for (const auto& crop : {cropping(41, 0), cropping(20, 21), cropping(0, 0), cropping(9, -1),
                           cropping(NAN, 0), cropping(INFINITY, 0), cropping(9, INFINITY)}) {
    EXPECT_TRUE(is_invalid(status_with(crop), "crop"));
  }
  EXPECT_TRUE(same_pixels(member.output.read(), before));

  EXPECT_TRUE(is_invalid(gpuscale_convert_batch(device().get(), nullptr, 1, nullptr, nullptr)));
  EXPECT_EQ(gpuscale_convert_batch(device().get(), nullptr, 0, nullptr, nullptr), GPUSCALE_OK);
  const auto on_tensor_cores = [&] {
    device().convert_batch({&member.call, 1}, {{"path", "tensor"}});
  };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_UNSUPPORTED, on_tensor_cores, "tensor path"));
}

TEST_P(EveryBackend, ThreadsMayRunBatchesAtOnce) {
  const auto run = [](uint64_t seed) {
    const std::deque<Member> members = mixed_members(20, kPlain, memory(), seed);
    const Stream stream(device());
    Event done(device());
    for (int turn = 0; turn < 3; ++turn)
      device().convert_batch(calls_of(members), kPlain.options(), stream.handle());
    done.record(stream.handle());
    done.wait();
    for (const Member& member : members) ASSERT_TRUE(member.has_right_output());
  };
  std::future<void> threads[6];
  for (size_t index = 0; index < std::size(threads); ++index)
    threads[index] = std::async(std::launch::async, run, index);
  for (auto& thread : threads) thread.get();
}

// Both streams are let go at once, so batches that shared a workspace would overlap.
TEST(ConvertBatch, OnTwoStreamsTheyNeitherWaitNorMix) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const Device device(Options{{"backend", "cuda"}});
  const cuda::Stream streams[] = {cuda::make_stream(), cuda::make_stream()};
  std::deque<std::deque<Member>> batches;
  while (batches.size() < 6) {
    batches.push_back(
        mixed_members(10 + 10 * batches.size(), kPlain, GPUSCALE_MEMORY_DEVICE, batches.size()));
  }
  {
    const StreamGate gates[] = {StreamGate(streams[0].get()), StreamGate(streams[1].get())};
    for (size_t index = 0; index < batches.size(); ++index)
      device.convert_batch(calls_of(batches[index]), kPlain.options(), streams[index % 2].get());
    EXPECT_TRUE(gates[0].is_holding() && gates[1].is_holding()) << "a batch waited for a stream";
  }
  for (const cuda::Stream& stream : streams) cuda::wait_for(stream.get());
  for (const auto& members : batches) {
    for (const Member& member : members) ASSERT_TRUE(member.has_right_output());
  }
}

}  // namespace
}  // namespace gpuscale::test
