// A source's EXIF orientation is undone before any option applies.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

// From EXIF's table of where the first stored row and column are seen.
Picture stored_as(int orientation, const Picture& upright) {
  const bool is_turned = orientation >= 5;
  const bool starts_right =
      orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
  const bool starts_below = orientation == 3 || orientation == 4 || orientation >= 7;
  const Description& seen = upright.description;
  return draw(is_turned ? seen.resized(seen.height, seen.width) : seen, [&](size_t channel, int x,
                                                                            int y) {
    if (is_turned) std::swap(x, y);
    const Grid<float>& grid = upright.channels[channel];
    return grid.at(starts_right ? grid.width - 1 - x : x, starts_below ? grid.height - 1 - y : y);
  });
}

TEST_P(EveryBackend, AnOrientedSourceGivesWhatItsUprightPictureWould) {
  for (const char* source_format : {"rgb24", "yuvj420p"}) {
    const Picture upright = noise({source_format, 48, 30});
    for (const char* options :
         {"format=rgb24", "size=20x-1 crop=30x20+2+7", "size=33x21 rotate=90 flip=horizontal",
          "size=40x40 fit=pad rotate=270 crop=40x12+8+1", "size=16x16 fit=cover flip=vertical"}) {
      const Job job = Job::derived(upright.description, options);
      for (int orientation = 1; orientation <= 8; ++orientation) {
        SCOPED_TRACE(testing::Message() << job << ", orientation " << orientation);
        const Picture stored = stored_as(orientation, upright);
        gpuscale_image image = stored.description.image();
        image.orientation = orientation;
        const gpuscale_image derived = derive_output(image, job.options());
        ASSERT_EQ(derived.width, job.output.width);
        ASSERT_EQ(derived.height, job.output.height);
        EXPECT_LE(derived.orientation, 1);

        const Plan plan(device(), image, derived, job.options());
        ASSERT_TRUE(is_right(scale(plan, stored, job.output), job, upright));

        const FrameBuffer source(stored, memory());
        const FrameBuffer output(job.output, memory());
        device().convert_batch(
            std::array{make_convert_job(image, source.frame(), derived, output.frame())},
            job.options());
        ASSERT_TRUE(is_right(output.read(), job, upright));
      }
    }
  }
}

TEST(Orientation, MustBeExifsAndAnOutputsUpright) {
  const auto plan = [](int of_source, int of_output) {
    return [=] {
      gpuscale_image source = make_image("gray", 8, 8);
      gpuscale_image output = source;
      source.orientation = of_source;
      output.orientation = of_output;
      const Plan made(shared_cpu(), source, output);
    };
  };
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, plan(9, 0), "orientation"));
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, plan(-1, 0), "orientation"));
  EXPECT_TRUE(throws(GPUSCALE_ERROR_INVALID_ARGUMENT, plan(0, 6), "upright"));
}

}  // namespace
}  // namespace gpuscale::test
