// The user's choice of tracks, of codecs, and of what goes to standard output.
#include <span>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CliChoice : public CliTest {
 protected:
  // The second track of sound is 5.1, at full scale in every channel.
  void SetUp() override {
    write_file(folder() / "text.srt", "1\n00:00:00,200 --> 00:00:00,900\nText\n");
    ffmpeg(
        "-f lavfi -i testsrc2=s=96x64:d=1 -f lavfi -i sine=d=1 -f lavfi -i "
        "aevalsrc=0.99*sin(2000*t):c=5.1:d=1:s=48000 "
        "-i text.srt -map 0 -map 1 -map 2 -map 1 -map 3 -map 3 -preset ultrafast -c:a aac -c:a:1 "
        "flac "
        "-metadata:s:a:0 language=eng -metadata:s:a:1 language=ger -metadata:s:s:0 language=fra "
        "-metadata:s:s:1 language=pt-BR in.mkv");
  }

  // A line for each track besides the video.
  std::vector<std::string> tracks(const std::string& file) const {
    const Outcome outcome = shell(
        "ffprobe -v error -of csv=p=0 -show_entries "
        "stream=codec_name,channels:stream_tags=language " +
        file + " | tail -n +2");
    return split(succeeded(outcome).out, '\n');
  }

  std::vector<std::string> tracks_with(const std::string& options) const {
    EXPECT_EQ(scale("in.mkv -o out.mkv " + options).err, "");
    return tracks("out.mkv");
  }
};

TEST_F(CliChoice, TracksAreChosenByNumberOrByAnyCodeOfTheirLanguage) {
  EXPECT_THAT(tracks_with("--audio none --subtitles none"), ElementsAre());
  EXPECT_THAT(tracks_with("--audio 3,1 --subtitles pt"),
              ElementsAre("aac,1,eng", "aac,1", "ass,pt-BR"));
  for (const std::string german : {"de", "deu", "GER"})
    EXPECT_THAT(tracks_with("--subtitles fre --audio " + german),
                ElementsAre("flac,6,ger", "ass,fra"));
  EXPECT_THAT(tracks_with("--audio und --subtitles none"), ElementsAre("aac,1"));
}

TEST_F(CliChoice, ATrackThatIsNotThereIsNamedWithThoseThatAre) {
  expect_failure("in.mkv --backend cpu --audio fi -o out.mkv", kFailed,
                 "in.mkv has no sound track fi, only 1 (en), 2 (de), 3 (und)");
  expect_failure("in.mkv --backend cpu --subtitles 3 -o out.mkv", kFailed, "no subtitle track 3");
  expect_failure("in.mkv --audio english -o out.mkv", kWrongUsage, "such as 1,3 or en,deu");
  expect_failure("in.mkv --audio 0 -o out.mkv", kWrongUsage, "from 1");
  EXPECT_THAT(scale("in.mkv --audio fi,en -o out.mkv").err, HasSubstr("no sound track fi"));
}

TEST_F(CliChoice, SoundIsConvertedOnlyWhereItIsNotAsAsked) {
  const auto sum = [&](const std::string& file) {
    return ffmpeg("-i " + file + " -map a:0 -c copy -f md5 -").out;
  };
  const std::string two = "--audio 1,2 --subtitles none ";
  EXPECT_THAT(tracks_with(two + "--audio-codec aac --downmix stereo"),
              ElementsAre("aac,1,eng", "aac,2,ger"));
  EXPECT_EQ(sum("out.mkv"), sum("in.mkv"));
  for (const std::string codec : {"opus", "ac3", "eac3", "flac", "vorbis"})
    EXPECT_THAT(tracks_with(concat(two, "--audio-codec ", codec)),
                ElementsAre(codec + ",1,eng", codec + ",6,ger"));
  EXPECT_THAT(tracks_with(two + "--audio-codec mp3 --audio-bitrate 64k"),
              ElementsAre("mp3,1,eng", "mp3,2,ger"));
  EXPECT_THAT(probe("out.mkv", "stream=bit_rate", "a"), testing::Each("bit_rate=64000"));
  expect_failure("in.mkv --audio-codec aac -o out.webm", kWrongUsage, "cannot hold aac");
  expect_failure("in.mkv --audio-codec h264 -o out.mp4", kWrongUsage, "such as aac");
}

TEST_F(CliChoice, ADownmixDoesNotClip) {
  for (const std::string layout : {"stereo", "mono"}) {
    scale("in.mkv --audio 2 --audio-codec pcm_f32le -o out.mkv --downmix " + layout);
    const std::string raw = ffmpeg("-i out.mkv -f f32le -").out;
    const std::span samples(reinterpret_cast<const float*>(raw.data()), raw.size() / sizeof(float));
    EXPECT_EQ(samples.size(), layout == "mono" ? 48'000 : 96'000);
    EXPECT_NEAR(std::ranges::max(samples), 0.99, 0.01);
  }
}

TEST_F(CliChoice, Av1IsEncodedInSoftware) {
  for (const std::string file : {"out.mp4", "out.webm"}) {
    EXPECT_EQ(scale("in.mkv --codec av1 --keyframe-interval 0.4 --subtitles none -o " + file).err,
              "");
    EXPECT_THAT(probe(file, "stream=codec_name"), ElementsAre("codec_name=av1"));
    const std::vector<std::string> flags = probe(file, "packet=flags");
    EXPECT_EQ(flags.size(), 25);
    EXPECT_EQ(std::ranges::count(flags, "flags=K__"), 3);
  }
  const Description description("yuv420p", 96, 64);
  EXPECT_LT(mean_difference(decode("out.mp4", description)[7], decode("in.mkv", description)[7]),
            3);
  expect_failure("in.mkv --backend cpu --codec av1 --factor 0.5 -o small.mkv", kFailed,
                 "at least 64");
}

TEST_F(CliChoice, Av1EndsWhereItFailsBeforeAFrame) {
  const Outcome outcome =
      shell("timeout -s KILL 20 gpuscale in.mkv --backend cpu --codec av1 -o - >/dev/full");
  EXPECT_EQ(outcome.exit_code, kFailed);
  expect_failure("in.mkv --backend cpu --codec av1 --size 96x64,48x32 -o {width}.mkv", kFailed,
                 "at least 64");
}

TEST_F(CliChoice, AnEncodedStreamGoesToStandardOutput) {
  for (const auto& [options, type] : {std::pair{"--codec hevc", "matroska"},
                                      {"--container mp4", "mp4"},
                                      {"--container ts", "mpegts"},
                                      {"--container webm", "webm"}}) {
    succeeded(shell(concat("cat in.mkv | gpuscale - --backend cpu --audio 1 --subtitles none -o - ",
                           options, " | cat >out")));
    EXPECT_THAT(probe("out", "format=format_name"), ElementsAre(HasSubstr(type)));
    EXPECT_EQ(frame_sums("out").size(), 25) << options;
    EXPECT_GT(probe("out", "packet=pts", "a").size(), 40) << options;
  }
  expect_failure("in.mkv --container mp4 -o out.mkv", kWrongUsage, "goes with -o -");
}

// With the demuxers of DASH and HLS in FFmpeg, a manifest could have other files opened.
TEST_F(CliChoice, AManifestIsNoInput) {
  for (const std::string manifest : {"list.m3u8", "list.mpd"}) {
    scale("in.mkv -o " + manifest);
    expect_failure(manifest + " --backend cpu -o out.mp4", kFailed, "cannot read " + manifest);
  }
}

}  // namespace
}  // namespace gpuscale::test
