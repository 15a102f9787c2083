// Sound that is converted keeps every channel, and what an edit list hides stays hidden.
#include <cmath>
#include <cstring>

#include "hosts/harness/cli_test.hpp"

namespace gpuscale::test {
namespace {

using testing::HasSubstr;

class CliSound : public CliTest {
 protected:
  std::vector<float> samples_of(const std::string& file, const std::string& options = "") const {
    const std::string bytes = ffmpeg("-i " + file + " -map a " + options + " -f f32le -").out;
    std::vector<float> samples(bytes.size() / sizeof(float));
    std::memcpy(samples.data(), bytes.data(), bytes.size());
    return samples;
  }

  static int pitch_of(int channel) { return 2000 + 500 * channel; }

  void make_tones(int channels, const std::string& layout) const {
    std::vector<float> samples(size_t{24000} * channels);
    for (size_t index = 0; index < samples.size(); ++index) {
      const size_t moment = index / channels;
      samples[index] = std::sin(2 * M_PI * pitch_of(index % channels) * moment / 48000) / 4;
    }
    write_file(folder() / "tones",
               {reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)});
    const std::string type = layout.ends_with('C') ? "in.mkv" : "in.mov";
    ffmpeg("-f lavfi -i color=s=32x32:d=0.5 -guess_layout_max 0 -f f32le -ar 48000 -ch_layout " +
           layout + " -i tones -c:a pcm_s16le " + type);
  }

  // Of the tone, in the channel where it is loudest.
  static double level_of(int pitch, const std::vector<float>& samples, size_t channels) {
    constexpr size_t kMoments = 9600;
    double loudest = 0;
    for (size_t channel = 0; channel < channels; ++channel) {
      double in_phase = 0;
      double across = 0;
      for (size_t moment = kMoments / 2; moment < kMoments * 3 / 2; ++moment) {
        const double sample = samples.at(moment * channels + channel);
        in_phase += sample * std::sin(2 * M_PI * pitch * moment / 48000);
        across += sample * std::cos(2 * M_PI * pitch * moment / 48000);
      }
      loudest = std::max(loudest, 2 * std::hypot(in_phase, across) / kMoments);
    }
    return loudest;
  }
};

TEST_F(CliSound, EveryChannelKeepsItsFullBand) {
  const std::pair<int, std::string> layouts[] = {
      {3, "3C"},   {4, "4C"},   {6, "6C"},  {7, "7C"},  {8, "8C"},
      {16, "16C"}, {4, "quad"}, {5, "5.0"}, {6, "6.0"}, {8, "octagonal"}};
  for (const auto& [channels, layout] : layouts) {
    make_tones(channels, layout);
    for (const std::string output : {"out.mp4", "out.webm"}) {
      const Outcome outcome = scale((layout.ends_with('C') ? "in.mkv -o " : "in.mov -o ") + output);
      ASSERT_EQ(outcome.err, "") << layout;
      const int made = std::stoi(split(probe(output, "stream=channels", "a").at(0), '=').at(1));
      EXPECT_GE(made, channels) << layout;
      const std::vector<float> samples = samples_of(output);
      for (int channel = 0; channel < channels; ++channel)
        EXPECT_GT(level_of(pitch_of(channel), samples, made), 0.1)
            << layout << " to " << output << ", channel " << channel;
    }
  }
}

TEST_F(CliSound, SurroundKeepsItsSpeakers) {
  make_tones(6, "5.1");
  scale("in.mov -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "stream=channel_layout", "a"),
              testing::ElementsAre("channel_layout=5.1"));
}

TEST_F(CliSound, WhatAnEditListHidesStaysHidden) {
  // Loud for 2.5 seconds, of which the copy keeps some before its first keyframe.
  ffmpeg(
      "-f lavfi -i testsrc2=s=96x64:d=5 -f lavfi -i sine=d=5,volume=lt(t\\,2.5):eval=frame -g 250 "
      "whole.mp4");
  ffmpeg("-ss 3 -i whole.mp4 -c copy in.mp4");
  for (const std::string output : {"out.mkv", "out.ts", "out.mp4", "out.webm", "out.avi"}) {
    scale("in.mp4 -o " + output);
    const std::vector<float> samples = samples_of(output, "-ar 1000");
    EXPECT_NEAR(samples.size(), 2000, 70) << output;
    EXPECT_LT(std::ranges::max(samples), 0.001) << output;
    EXPECT_EQ(frame_sums(output).size(), 50) << output;
    const double reordering = output == "out.avi" ? 0.08 : 0;  // AVI shows it as a delay
    EXPECT_NEAR(std::stod(split(probe(output, "format=duration").at(0), '=').at(1)), 2 + reordering,
                0.1)
        << output;
  }
}

TEST_F(CliSound, AShortGapIsFilledAndALongOneStaysAGap) {
  ffmpeg(
      "-f lavfi -i color=s=32x32:d=1 -f lavfi -i sine=d=3:r=48000 -af "
      "asetpts=PTS+(gte(T\\,1)*2+gte(T\\,2)*3600)/TB -c:a pcm_s16le in.mkv");
  scale("in.mkv -o out.mp4");
  EXPECT_NEAR(samples_of("out.mp4").size(), 5 * 48000, 2048);
  EXPECT_THAT(probe("out.mp4", "packet=pts_time", "a").back(), HasSubstr("=3604.9"));
}

}  // namespace
}  // namespace gpuscale::test
