// The other tests are only as good as the reference and the guards, so these are checked too.
#include "support/reference.hpp"

#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/raw.hpp"

namespace gpuscale::test {
namespace {

void expect_row(const Kernel& kernel, const std::vector<uint8_t>& row,
                const std::vector<double>& expected) {
  const Picture source = from_raw({"gray", static_cast<int>(row.size()), 1}, row);
  const Description output("gray", static_cast<int>(expected.size()), 1);
  const ExactPicture actual = reference_scale(source, output, kernel);
  for (int x = 0; x < output.width; ++x) {
    EXPECT_NEAR(actual.channels[0].at(x, 0), expected[x], 1e-9) << "at " << x;
  }
}

TEST(Reference, MatchesWorkedExamplesOfWhatZimgCannotCheck) {
  expect_row(Kernel::named("nearest"), {10, 20, 30, 40}, {20, 40});
  expect_row(Kernel::named("area"), {0, 30, 90}, {10, 70});
  expect_row(Kernel::named("area"), {0, 90}, {0, 45, 90});
  // sinc(1/4) is three times sinc(3/4).
  expect_row(Kernel::sinc(1), {0, 100}, {0, 25, 75, 100});
}

TEST(Reference, PacksSamplesAsFfmpegDoes) {
  const auto bytes_of = [](const char* format) {
    return to_raw(draw({format, 1, 1}, [](size_t channel, int, int) { return channel + 1; }));
  };
  using Bytes = std::vector<uint8_t>;
  EXPECT_EQ(bytes_of("nv21"), (Bytes{1, 3, 2}));
  EXPECT_EQ(bytes_of("gbrp"), (Bytes{2, 3, 1}));
  EXPECT_EQ(bytes_of("0bgr"), (Bytes{4, 3, 2, 1}));
  EXPECT_EQ(bytes_of("p010"), (Bytes{0x40, 0, 0x80, 0, 0xc0, 0}));
  EXPECT_EQ(bytes_of("yuv420p10"), (Bytes{1, 0, 2, 0, 3, 0}));
  EXPECT_EQ(bytes_of("argb"), (Bytes{4, 1, 2, 3}));
  EXPECT_EQ(bytes_of("gbrap"), (Bytes{2, 3, 1, 4}));
  EXPECT_EQ(bytes_of("uyvy422"), (Bytes{2, 1, 3, 0}));
  EXPECT_EQ(bytes_of("grayf32"), (Bytes{0, 0, 0x80, 0x3f}));
}

TEST(Guards, OneWrongSampleIsFound) {
  const Picture expected = noise({"nv12", 9, 7});
  Picture actual = expected;
  actual.channels[2].at(4, 3) = 255 - actual.channels[2].at(4, 3);
  EXPECT_NE(find_mismatch(actual, expected, 0.75).value_or("").find("(4, 3)"), std::string::npos);
}

TEST(Guards, TheLeewayHidesNoRealError) {
  const Resize same{1, 1, 1, 1};
  const std::pair<Job, double> jobs_and_errors[] = {
      {same.convert("p010", "rgb24"), 2},
      {same.convert("p010 transfer=pq", "p010 transfer=bt1886"), 2},
      {Resize{3, 3, 1, 1}.job("rgba64"), 2},
      {same.convert("rgb24", "gbrpf32"), 0x1p-15}};
  for (const auto& [job, error] : jobs_and_errors) {
    const Picture source = mild_noise(job.source);
    const ExactPicture exact = exact_result(job, source);
    const auto off_by = [&, &output = job.output](double offset) {
      return draw(output, [&](size_t channel, int, int) {
        return exact.channels[channel].at(0, 0) + (channel == 0 ? offset : 0);
      });
    };
    EXPECT_TRUE(is_right(off_by(0), job, source)) << job;
    EXPECT_FALSE(is_right(off_by(error), job, source)) << job;
    EXPECT_FALSE(is_right(off_by(-error), job, source)) << job;
  }
}

TEST(Guards, AWriteOutsideThePictureIsFound) {
  for (const bool bottom_up : {false, true}) {
    const FrameBuffer buffer({"gray", 10, 4}, GPUSCALE_MEMORY_HOST, {.bottom_up = bottom_up});
    auto* const top_row = static_cast<uint8_t*>(buffer.frame().data[0]);
    const ptrdiff_t pitch = buffer.frame().pitch[0];
    for (const ptrdiff_t offset : {ptrdiff_t{-1}, ptrdiff_t{10}, -pitch, 4 * pitch}) {
      top_row[offset] ^= 1;
      EXPECT_THROW(buffer.read(), std::runtime_error) << offset;
      top_row[offset] ^= 1;
    }
    EXPECT_NO_THROW(buffer.read());
  }
}

TEST(Guards, AnUnusedBitIsFound) {
  for (const char* format : {"p010", "gray12"}) {
    const Picture picture = noise({format, 2, 2});
    EXPECT_THROW(from_raw(picture.description, to_raw(picture, UnusedBits::kSet)),
                 std::runtime_error);
  }
}

}  // namespace
}  // namespace gpuscale::test
