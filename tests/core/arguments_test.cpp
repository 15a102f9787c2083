// A caller's mistake gets a status and a message, not a crash.
#include <thread>

#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

TEST(Arguments, NullIsRefused) {
  const Options options;
  const gpuscale_device* const cpu = shared_cpu().get();
  gpuscale_image image = make_image("gray", 8, 8);
  const gpuscale_image no_format = make_image(nullptr, 8, 8);
  gpuscale_plane_size planes[GPUSCALE_MAX_PLANES];
  int32_t keeps = 0;
  gpuscale_device* device = nullptr;
  gpuscale_plan* plan = nullptr;

  EXPECT_TRUE(is_invalid(gpuscale_options_create(nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_options_set(nullptr, "taps", "2")));
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), nullptr, "2")));
  EXPECT_TRUE(is_invalid(gpuscale_options_set(options.get(), "taps", nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_image_planes(nullptr, planes)));
  EXPECT_TRUE(is_invalid(gpuscale_image_planes(&image, nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_image_planes(&no_format, planes), "format"));
  EXPECT_TRUE(is_invalid(gpuscale_derive_output(nullptr, nullptr, &image)));
  EXPECT_TRUE(is_invalid(gpuscale_derive_output(&image, nullptr, nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_keeps_light(nullptr, nullptr, &keeps)));
  EXPECT_TRUE(is_invalid(gpuscale_keeps_light(&image, nullptr, nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_gpu_count(nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_gpu_describe(0, nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_device_open(nullptr, nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_device_wrap(nullptr, nullptr, &device)));
  EXPECT_TRUE(is_invalid(gpuscale_plan_create(nullptr, &image, &image, nullptr, &plan)));
  EXPECT_TRUE(is_invalid(gpuscale_plan_create(cpu, nullptr, &image, nullptr, &plan)));
  EXPECT_TRUE(is_invalid(gpuscale_plan_create(cpu, &image, nullptr, nullptr, &plan)));
  EXPECT_TRUE(is_invalid(gpuscale_plan_create(cpu, &image, &image, nullptr, nullptr)));
  EXPECT_EQ(device, nullptr);
  EXPECT_EQ(plan, nullptr);

  // Clean-up code need not know how far set-up got.
  gpuscale_options_destroy(nullptr);
  gpuscale_device_destroy(device);
  gpuscale_plan_destroy(plan);
}

TEST(Arguments, NullOptionsAreTheDefaults) {
  EXPECT_EQ(gpuscale_options_check(nullptr), GPUSCALE_OK);
}

TEST(Arguments, APlanChecksBothPictures) {
  const gpuscale_image good = make_image("nv12", 8, 8);
  gpuscale_image no_struct_size = good;
  no_struct_size.struct_size = 0;
  const std::pair<gpuscale_image, const char*> mistakes[] = {
      {make_image("nv12", 0, 8), "0"},
      {make_image("nv12", 8, 65536), "65536"},
      {no_struct_size, "struct_size"}};
  for (const auto& [bad, cause] : mistakes) {
    const gpuscale_device* const cpu = shared_cpu().get();
    gpuscale_plan* plan = nullptr;
    EXPECT_TRUE(is_invalid(gpuscale_plan_create(cpu, &bad, &good, nullptr, &plan), cause));
    EXPECT_TRUE(is_invalid(gpuscale_plan_create(cpu, &good, &bad, nullptr, &plan), cause));
  }
}

TEST_P(EveryPath, ABadFrameIsRefusedAndNothingIsWritten) {
  const Job job = Resize{32, 16, 48, 24}.job("nv12");
  const Plan plan = make_plan(job);
  const FrameBuffer source(noise(job.source), memory());
  const FrameBuffer output(job.output, memory());
  const Picture untouched = output.read();

  const auto expect_refused = [&](const char* cause, void (*spoil)(gpuscale_frame&)) {
    gpuscale_frame bad_source = source.frame();
    gpuscale_frame bad_output = output.frame();
    spoil(bad_source);
    spoil(bad_output);
    EXPECT_TRUE(is_invalid(gpuscale_run(plan.get(), &bad_source, &output.frame(), nullptr), cause));
    EXPECT_TRUE(is_invalid(gpuscale_run(plan.get(), &source.frame(), &bad_output, nullptr), cause));
  };
  expect_refused("struct_size", [](gpuscale_frame& frame) { frame.struct_size = 0; });
  expect_refused("plane", [](gpuscale_frame& frame) { frame.data[1] = nullptr; });
  expect_refused("pitch", [](gpuscale_frame& frame) { frame.pitch[1] = 31; });
  expect_refused("pitch", [](gpuscale_frame& frame) { frame.pitch[0] = -31; });
  expect_refused("memory", [](gpuscale_frame& frame) { frame.memory = 2; });
  if (!on_gpu()) {
    expect_refused("CPU", [](gpuscale_frame& frame) { frame.memory = GPUSCALE_MEMORY_DEVICE; });
  }
  EXPECT_TRUE(is_invalid(gpuscale_run(nullptr, &source.frame(), &output.frame(), nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_run(plan.get(), nullptr, &output.frame(), nullptr)));
  EXPECT_TRUE(is_invalid(gpuscale_run(plan.get(), &source.frame(), nullptr, nullptr)));
  EXPECT_TRUE(same_pixels(output.read(), untouched));
}

TEST(Arguments, EachThreadKeepsItsOwnLastError) {
  const gpuscale_status status = gpuscale_options_set(Options().get(), "kernel", "mine");
  std::thread([] {
    EXPECT_STREQ(gpuscale_last_error(), "");
    EXPECT_TRUE(is_invalid(gpuscale_options_set(Options().get(), "kernel", "other"), "other"));
  }).join();
  EXPECT_TRUE(is_invalid(status, "mine"));
}

}  // namespace
}  // namespace gpuscale::test
