// What the filters read from HDR metadata, and what they leave of it.
#include "hosts/harness/clips.hpp"
#include "hosts/harness/host_test.hpp"

namespace gpuscale::test {
namespace {

using testing::Contains;

class FilterHdr : public HostTest {
 protected:
  // Returns the log, which lists each frame's side data.
  std::string filter(const std::string& input, const std::string& filter) const {
    return ffmpeg("-noauto_conversion_filters -i " + input + " -vf " + filter +
                  ":backend=cpu,showinfo=checksum=0 -c:v ffv1 out.mkv")
        .err;
  }

  // Tone-maps to out.mkv at 40x36, and returns how many plans were run.
  size_t count_plans(const std::string& input, const std::string& filters_before = "") const {
    return count_lines_with(filter(input + " -v verbose", filters_before + "cuda_tonemap=40:36"),
                            "scaler: ");
  }
};

TEST_F(FilterHdr, TheExampleWorksAsTyped) {
  ffmpeg(hdr_clip(1000, 1) + "hdr.mkv");
  ffmpeg("-i hdr.mkv -vf cuda_tonemap=w=320:h=-2:format=yuv420p sdr.mp4");
  EXPECT_THAT(
      probe("sdr.mp4", "stream=width,height,pix_fmt,color_transfer"),
      testing::ElementsAre("width=320", "height=288", "pix_fmt=yuv420p", "color_transfer=bt709"));
}

TEST_F(FilterHdr, WithoutMaxCllThePeakIsTheMasteringDisplays) {
  ffmpeg(hdr_clip(0, 1) + "in.mp4");
  filter("in.mp4", "cuda_tonemap=tonemap=reinhard");
  expect_converted(decode("out.mkv", sdr_description("yuv420p10le", 160, 144)),
                   decode("in.mp4", hdr_clip_description().with("peak=2000")), "tonemap=reinhard");
}

// ffmpeg builds no new graph for this.
TEST_F(FilterHdr, FollowsAChangeOfPeak) {
  const std::vector<Picture> sources =
      join({{hdr_clip(400, 1), hdr_clip_description().with("peak=400")},
            {hdr_clip(4000, 1), hdr_clip_description().with("peak=4000")}},
           "in.hevc");
  filter("in.hevc", "cuda_tonemap=40:36");
  expect_converted(decode("out.mkv", sdr_description("yuv420p10le", 40, 36)), sources);
}

// The first peak needs no tone mapping, and the last is the plan's own again.
TEST_F(FilterHdr, AChangeOfPeakNeedsNoNewPlan) {
  std::vector<std::pair<std::string, Description>> clips;
  for (const int peak : {80, 4000, 400, 80}) {
    clips.emplace_back(hdr_clip(peak, 1),
                       hdr_clip_description().with("peak=" + std::to_string(peak)));
  }
  const std::vector<Picture> sources = join(clips, "in.hevc");
  EXPECT_EQ(count_plans("in.hevc"), 1);
  expect_converted(decode("out.mkv", sdr_description("yuv420p10le", 40, 36)), sources);
}

TEST_F(FilterHdr, APeakThatIsNoLongerGivenIsTheDefaultAgain) {
  ffmpeg(hdr_clip(4000, 2) + "in.hevc");
  EXPECT_EQ(count_plans("in.hevc", "sidedata=delete:enable=n,"), 2);
  expect_converted(decode("out.mkv", sdr_description("yuv420p10le", 40, 36)),
                   {decode("in.hevc", hdr_clip_description().with("peak=4000")).front(),
                    decode("in.hevc", hdr_clip_description()).back()});
}

TEST_F(FilterHdr, MetadataStaysUnlessTheLightChanges) {
  ffmpeg(hdr_clip(1000, 1) + "in.mp4");
  for (const auto& [options, stays] : {std::pair{"format=yuv444p12:matrix=bt709", true},
                                       {"transfer=pq:primaries=bt2020", true},
                                       {"transfer=hlg", false},
                                       {"transfer=bt709", false},
                                       {"primaries=p3", false}}) {
    const std::string log = filter("in.mp4", std::string("cuda_colorspace=") + options);
    EXPECT_EQ(count_lines_with(log, "side data - Mastering") != 0, stays) << options;
    EXPECT_EQ(testing::Value(probe("out.mkv", "stream_side_data"), Contains("max_content=1000")),
              stays)
        << options;
  }
}

}  // namespace
}  // namespace gpuscale::test
