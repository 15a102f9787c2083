// Ladders for HLS and DASH.
#include <csignal>
#include <regex>
#include <thread>

#include "hosts/harness/clips.hpp"
#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

// The first group of each match.
std::vector<std::string> find_all(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  std::vector<std::string> found;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
    found.push_back((*match)[1]);
  return found;
}

class CliPackage : public FilmTest {
 protected:
  // Five seconds. The second is loud in both tracks of sound, and the last two are noisy.
  void make_film() const {
    write_file(folder() / "text.srt", "1\n00:00:02,500 --> 00:00:04,500\nÉté & <i>hiver</i> <3\n");
    sh("ffmpeg -v error -f lavfi -i 'testsrc2=s=320x180:r=30000/1001:d=5,noise=alls=40:allf=t:"
       "enable=gt(t\\,3)' -f lavfi -i 'sine=d=5:r=48000,volume=eq(floor(t)\\,1):eval=frame' "
       "-i text.srt -map 0 -map 1 -map 1 -map 2 -map 2 -preset ultrafast -c:a:0 aac -c:a:1 ac3 "
       "-metadata:s:a:0 language=eng -metadata:s:a:1 language=ger -metadata:s:s:0 language=fre "
       "-metadata:s:s:1 title=$'A \"B\" <C>\\n#EXT' -disposition:s:1 forced in.mkv");
  }

  std::string text_of(const std::string& file) const { return read_file(folder() / file); }

  double start_of_sound(const std::string& playlist) const {
    const std::string log =
        ffmpeg("-copyts -i " + playlist + " -af silencedetect=d=0.1 -f null -").err;
    return std::stod(find_all(log, "silence_end: ([0-9.]+)").at(0));
  }
};

TEST_P(CliPackage, HlsHasAlignedRungsAndSharedTracks) {
  make_film();
  EXPECT_EQ(convert("in.mkv --size 320x180,214x120 -o out/master.m3u8").err, "");
  const std::string master = text_of("out/master.m3u8");
  EXPECT_THAT(find_all(master, "RESOLUTION=([0-9x]+)"), ElementsAre("320x180", "214x120"));
  EXPECT_THAT(find_all(master, "TYPE=AUDIO.*LANGUAGE=\"(..)\""), ElementsAre("en", "de"));
  EXPECT_THAT(find_all(master, "TYPE=SUBTITLES.*NAME=\"([^\"]*)\""),
              ElementsAre("French", "A 'B' <C> #EXT"));
  EXPECT_EQ(count_lines_with(master, "FORCED=YES"), 1);
  for (const std::string rung : {"out/master_hls/video1", "out/master_hls/video2"}) {
    EXPECT_THAT(find_all(text_of(rung + ".m3u8"), "EXTINF:([0-9]\\.[0-9]{2})"),
                ElementsAre("2.00", "2.00", "1.00"));
    EXPECT_EQ(frame_sums(rung + ".m3u8").size(), 150);
    EXPECT_NEAR(times(rung + ".m3u8").front(), times("in.mkv").front(), 0.002);
    sh(concat("cat ", rung, "-init.mp4 ", rung, "-2.m4s >part.mp4"));
    EXPECT_EQ(frame_sums("part.mp4").size(), 60) << "a segment stands alone";
  }
  for (const char* sound : {"out/master_hls/audio1.m3u8", "out/master_hls/audio2.m3u8"}) {
    EXPECT_THAT(values(sound, "stream=codec_name", "a"), testing::Each("aac"));
    EXPECT_NEAR(start_of_sound(sound), start_of_sound("in.mkv"), 0.025);
  }
  EXPECT_THAT(text_of("out/master_hls/subtitles3.vtt"),
              testing::ContainsRegex("00:02.5.. --> 00:04.5..\nÉté &amp; <i>hiver</i> &lt;3"));
}

TEST_P(CliPackage, BandwidthsAndCodecsAreThoseOfTheFiles) {
  make_film();
  convert("in.mkv --audio 1 --subtitles none -o master.m3u8");
  const auto rate_of = [&](const std::string& name, bool is_peak) {
    const std::vector<std::string> lengths =
        find_all(text_of("master_hls/" + name + ".m3u8"), "EXTINF:([0-9.]+)");
    double peak = 0;
    double bits = 0;
    for (size_t index = 0; index < lengths.size(); ++index) {
      const double own = 8.0 * fs::file_size(folder() / concat("master_hls/", name, "-",
                                                               std::to_string(index + 1), ".m4s"));
      bits += own;
      if (std::stod(lengths[index]) >= 1) peak = std::max(peak, own / std::stod(lengths[index]));
    }
    return is_peak ? peak : bits / 5.005;
  };
  const std::string master = text_of("master.m3u8");
  for (const bool is_peak : {true, false}) {
    const double rate = rate_of("video1", is_peak) + rate_of("audio1", is_peak);
    EXPECT_NEAR(
        std::stod(find_all(master, is_peak ? ":BANDWIDTH=([0-9]+)" : "-BANDWIDTH=([0-9]+)").at(0)),
        rate, rate / 100);
  }
  const std::string header = text_of("master_hls/video1-init.mp4");
  const auto* record = reinterpret_cast<const uint8_t*>(&header.at(header.find("avcC") + 5));
  EXPECT_EQ(std::stoi(find_all(master, "CODECS=\"avc1\\.(.{6}),mp4a.40.2\"").at(0), nullptr, 16),
            record[0] << 16 | record[1] << 8 | record[2]);
}

TEST_P(CliPackage, DashIsReadWholeByFfmpeg) {
  make_film();
  sh("gpuscale in.mkv --size 320x180,214x120 -o 'out/a b&$#.mpd' --backend " + GetParam());
  EXPECT_THAT(text_of("out/a b&$#.mpd"),
              HasSubstr("media=\"a%20b%26%24%23_dash/video2-$Number$.m4s\""));
  convert("in.mkv --size 320x180,214x120 -o out.mpd");
  const std::string manifest = text_of("out.mpd");
  EXPECT_THAT(find_all(manifest, "lang=\"(..)\""), ElementsAre("en", "de", "fr"));
  EXPECT_THAT(manifest, HasSubstr("<Label>A \"B\" &lt;C&gt; #EXT</Label>"));
  EXPECT_THAT(ffmpeg("-allowed_extensions mp4,m4s,vtt -i out.mpd -map 0:s:0 -f srt -").out,
              HasSubstr("hiver"));
  convert("in.mkv --size 320x180,214x120 --subtitles none -o out.mpd");
  EXPECT_THAT(values("out.mpd", "stream=width"), testing::IsSupersetOf({"320", "214"}));
  EXPECT_EQ(frame_sums("out.mpd").size(), 150);
  EXPECT_NEAR(start_of_sound("out.mpd"), start_of_sound("in.mkv"), 0.025);
}

TEST_P(CliPackage, RungsTakeTheSourcesShapeWithSquarePixels) {
  for (const auto& [clip, sizes, wanted] :
       {std::tuple{h264_clip("180x320"), "320x180,-2x90", "180x320 90x160"},
        {h264_clip("192x144", 3, "setsar=4/3"), "320x180,160x-2", "320x180 160x90"},
        {h264_clip("320x144"), "320x180,161x91", "320x144 160x72"},
        {h264_clip("320x180") + "-bsf:v h264_metadata=display_orientation=insert:rotate=90 ",
         "320x180", "180x320"}}) {
    ffmpeg(clip + "in.mp4");
    convert(concat("in.mp4 -o out.m3u8 --size ", sizes));
    EXPECT_EQ(find_all(text_of("out.m3u8"), "RESOLUTION=([0-9x]+)"), split(wanted, ' '));
    EXPECT_THAT(values("out_hls/video1-init.mp4", "stream=sample_aspect_ratio"),
                ElementsAre("1:1"));
  }
}

TEST_P(CliPackage, HdrAndOtherCodecsAreNamedTruly) {
  ffmpeg(hdr_clip() + "hdr.mp4");
  for (const auto& [options, words] :
       {std::pair{"", "CODECS=\"hvc1.2.4.L[0-9]+.[0-9A-Fa-f.]+\".*RANGE=PQ"},
        {"--codec av1", "CODECS=\"av01.0.00M.10.*RANGE=PQ"},
        {"--codec vp9 --tonemap auto", "CODECS=\"vp09.00.[0-9]+.08.*RANGE=SDR"}}) {
    convert(concat("hdr.mp4 -o out.m3u8 ", options));
    EXPECT_THAT(text_of("out.m3u8"), testing::ContainsRegex(words));
    EXPECT_EQ(frame_sums("out.m3u8").size(), 3);
    EXPECT_THAT(text_of("out_hls/video1.m3u8"), HasSubstr("EXTINF:0.12"));
  }
}

TEST_P(CliPackage, SoundThatStartsLateIsLedBySilence) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=160x144:d=6 -itsoffset 3.3 -f lavfi -i sine=d=2 -preset ultrafast "
      "-c:a aac in.ts");
  convert("in.ts -o out.m3u8");
  EXPECT_NEAR(times("out_hls/audio1.m3u8", "a").front(), 0, 0.03);
  EXPECT_NEAR(start_of_sound("out_hls/audio1.m3u8"), 3.3, 0.03);
}

TEST_P(CliPackage, ABroadcastsAacGoesIntoEveryHeaderThatCannotWait) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=160x144:d=1 -f lavfi -i sine=d=1 -preset ultrafast -c:a aac in.ts");
  convert("in.ts -o out.m3u8");
  for (const std::string type : {"mp4", "mkv"})
    sh(concat("gpuscale in.ts --backend ", GetParam(), " --container ", type, " -o - >out.", type));
  for (const char* file : {"out_hls/audio1.m3u8", "out.mp4", "out.mkv"})
    EXPECT_NEAR(times(file, "a").size(), 44, 2) << file;
}

TEST_P(CliPackage, EachRungGetsItsBitrate) {
  ffmpeg(h264_clip("320x180", 150, "noise=alls=30:allf=t") + "in.mp4");
  convert("in.mp4 --size 320x180,320x180 --bitrate 900k,0.3M -o out.m3u8");
  std::vector<double> rates;
  for (const std::string& rate : find_all(text_of("out.m3u8"), "AVERAGE-BANDWIDTH=([0-9]+)"))
    rates.push_back(std::stod(rate));
  EXPECT_THAT(rates, ElementsAre(DoubleNear(900e3, 200e3), DoubleNear(300e3, 70e3)));
  expect_failure("in.mp4 --size 320x180,160x90 --bitrate 1M -o o.m3u8", kWrongUsage, "has 1 for 2");
  expect_failure("in.mp4 --bitrate 3 -o o.m3u8", kWrongUsage, "such as 800k");
}

TEST_P(CliPackage, ItAppearsWholeOrNotAtAll) {
  ffmpeg(h264_clip("160x144", 150) + "-movflags faststart in.mp4");
  sh("head -c $(($(stat -c %s in.mp4) * 9 / 10)) in.mp4 >cut.mp4");
  const std::string backend = " --backend " + GetParam();
  expect_failure("cut.mp4 -o out.m3u8" + backend, kFailed, "cut.mp4");

  convert("in.mp4 --size 160x144,80x72 -o out.m3u8");
  const std::string master = text_of("out.m3u8");
  expect_failure("in.mp4 -o out.m3u8" + backend, kFailed, "it exists");
  expect_failure("cut.mp4 --overwrite -o out.m3u8" + backend, kFailed, "cut.mp4");
  gpuscale("in.mp4 --skip-existing -o out.m3u8" + backend);
  EXPECT_EQ(text_of("out.m3u8"), master);

  fs::permissions(folder() / "out_hls", fs::perms::owner_all);
  convert("in.mp4 --duration 1 -o out.m3u8");
  EXPECT_THAT(files_under("out_hls"),
              ElementsAre("video1-1.m4s", "video1-init.mp4", "video1.m3u8"));
  EXPECT_EQ(fs::status(folder() / "out_hls").permissions(), fs::perms::owner_all);
  write_file(folder() / "out_hls/notes.txt", "mine");
  expect_failure("in.mp4 --overwrite -o out.m3u8" + backend, kFailed, "would delete notes.txt");
}

TEST_P(CliPackage, AnInterruptLeavesNothing) {
  ffmpeg(h264_clip("160x144", 25) + "in.mp4");
  Process process(
      split("gpuscale in.mp4 --fps 1000 --factor 8 -o out/out.mpd --backend " + GetParam(), ' '),
      folder());
  while (process.is_running() && (!fs::exists(folder() / "out") || files_under("out").size() < 2))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  process.send(SIGTERM);
  EXPECT_EQ(process.wait().exit_code, kFailed);
  EXPECT_TRUE(fs::is_empty(folder() / "out"));
}

INSTANTIATE_TEST_SUITE_P(, CliPackage, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
