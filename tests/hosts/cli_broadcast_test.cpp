// Tracks of recorded broadcasts and DVDs: late ones, moving ones, and other programmes'.
#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CliBroadcast : public FilmTest {
 protected:
  static std::string card(int seconds) {
    return "-f lavfi -i testsrc2=s=160x144:d=" + std::to_string(seconds) + " ";
  }

  // The pitch of a tone in Hz, to the nearest hundred.
  long pitch_of(const std::string& file, int track, double from = 0) const {
    const std::string log = ffmpeg("-i " + file + " -map a:" + std::to_string(track) +
                                   " -af atrim=" + std::to_string(from + 0.2) +
                                   ":duration=0.5,aresample=48000,astats -f null -")
                                .err;
    const std::string label = "Zero crossings rate: ";
    return std::lround(std::stod(log.substr(log.find(label) + label.size())) * 240) * 100;
  }

  void convert_both_ways(const std::string& file, const std::string& arguments,
                         const std::function<void(const Outcome&)>& check) const {
    check(convert(file + ' ' + arguments));
    SCOPED_TRACE("from a pipe");
    check(convert_piped(file, arguments));
  }
};

TEST_P(CliBroadcast, SoundThatStartsLateKeepsItsTimeAndItsPlace) {
  for (const auto& [file, codec] : {std::pair<std::string, std::string>{"ac3.ts", "ac3"},
                                    {"aac.ts", "aac"},
                                    {"in.vob", "ac3"}}) {
    ffmpeg(card(12) +
           "-itsoffset 10 -f lavfi -i sine=3000:r=48000:d=2 -f lavfi -i sine=300:r=48000:d=12 -map "
           "0 -map 1 -map 2 -c:v mpeg2video -c:a " +
           concat(codec, ' ', file));
    for (const std::string output : {"out.mkv", "out.mp4"}) {
      SCOPED_TRACE(concat(file, " to ", output));
      convert_both_ways(file, "--size 32x32 -o " + output, [&](const Outcome& outcome) {
        EXPECT_EQ(outcome.err, "");
        // A program stream has no list of its tracks, so they go by their first packets.
        const std::string late = file.ends_with(".ts") ? "a:0" : "a:1";
        EXPECT_THAT(times(output, late).at(0), DoubleNear(10, 0.05));
        EXPECT_THAT(times(output, late).back(), DoubleNear(12, 0.06));
      });
    }
  }
}

TEST_P(CliBroadcast, ADvdsSubtitlesThatStartLateAreKeptOrTrulyExcused) {
  // A picture of 4x2 in runs, with commands to place it, find its fields and show it.
  using namespace std::string_literals;
  write_file(folder() / "subtitle",
             "\0\x1e\0\6\x11\x11\0\0\0\6\1\3\x32\x10\4\xff\xf0\5\0\0\3\0\0\1\6\0\4\0\5\xff"s);
  const std::string pes = "\0\0\1\xbd\0\x27\x81\x80\5\x21\0\x39\xd6\xd1\x20"s;  // at 10.5 s
  ffmpeg(card(12) + "-c:v mpeg2video in.vob");
  std::string film = read_file(folder() / "in.vob");
  film.insert(film.size() / 2048 * 7 / 8 * 2048,
              film.substr(0, 14) + pes + read_file(folder() / "subtitle"));
  write_file(folder() / "in.vob", film);

  convert_both_ways("in.vob", "--size 32x32 -o out.mkv", [&](const Outcome&) {
    EXPECT_THAT(values("out.mkv", "stream=codec_name", "s"), ElementsAre("dvd_subtitle"));
    EXPECT_THAT(times("out.mkv", "s"), ElementsAre(DoubleNear(10, 0.1)));
  });
  EXPECT_THAT(convert("in.vob --size 32x32 -o out.webm").err,
              HasSubstr("dvd_subtitle subtitle (stream 1): .webm cannot hold its pictures"));
}

TEST_P(CliBroadcast, TracksGoOnWhereTheirPidsChange) {
  const std::string sound =
      "-f lavfi -i sine=300:r=48000:d=3 -f lavfi -i sine=3000:r=48000:d=3 -map 0 -c:a ac3 -preset "
      "ultrafast -g 25 ";
  const std::string usual =
      "-map 1 -map 2 -metadata:s:a:0 language=eng -metadata:s:a:1 language=deu ";
  ffmpeg(card(3) + sound + usual + "-c:v libx264 first.ts");
  const std::string seconds[] = {
      usual + "-c:v libx264 -mpegts_start_pid 512",
      usual + "-c:v libx264 -mpegts_start_pid 512 -mpegts_service_id 7 -mpegts_pmt_start_pid 300",
      "-map 2 -map 1 -metadata:s:a:0 language=deu -metadata:s:a:1 language=eng -c:v mpeg2video "
      "-mpegts_start_pid 512"};
  for (const std::string& second : seconds) {
    SCOPED_TRACE(second);
    ffmpeg(concat(card(3), sound, second, " second.ts"));
    sh("cat first.ts second.ts first.ts >in.ts");
    convert_both_ways("in.ts", "--decoders 2 -o out.mkv", [&](const Outcome&) {
      EXPECT_EQ(frame_sums("out.mkv").size(), 225);
      EXPECT_THAT(times("out.mkv").back(), DoubleNear(8.96, 0.15));
      ASSERT_THAT(values("out.mkv", "stream_tags=language", "a"), ElementsAre("eng", "deu"));
      for (const double from : {0, 4, 7}) {
        EXPECT_EQ(pitch_of("out.mkv", 0, from), 300);
        EXPECT_EQ(pitch_of("out.mkv", 1, from), 3000);
      }
    });
  }
}

TEST_P(CliBroadcast, OneProgrammeGivesOnlyItsOwnTracksOnItsOwnClock) {
  ffmpeg(
      card(2) +
      "-f lavfi -i sine=300:d=2 -itsoffset 3 -f lavfi -i color=blue:s=320x240:r=50:d=2 -itsoffset "
      "3 -f lavfi -i sine=3000:d=2 -map 0 -map 1 -map 2 -map 3 -c:v:0 mpeg2video -c:v:1 libx264 "
      "-c:a mp2 -program program_num=11:st=0:st=1 -program program_num=12:st=2:st=3 in.ts");
  for (const auto& [option, frames, pitch] :
       {std::tuple{"", 50, 300}, {"--program 11", 50, 300}, {"--program 12", 100, 3000}}) {
    const std::string asked = option;
    const size_t count = frames;
    const long own_pitch = pitch;
    convert_both_ways("in.ts", asked + " -o out.mp4", [&](const Outcome& outcome) {
      EXPECT_EQ(count_lines_with(outcome.err, "warning"), asked.empty() ? 1 : 0) << outcome;
      EXPECT_EQ(times("out.mp4").size(), count);
      EXPECT_THAT(times("out.mp4").at(0), DoubleNear(0, 0.05));
      EXPECT_EQ(values("out.mp4", "stream=index", "a").size(), 1);
      EXPECT_EQ(pitch_of("out.mp4", 0), own_pitch);
    });
  }
  expect_failure("in.ts --program 2 -o other.mp4", kFailed, "no programme 2, only 11, 12");
}

TEST_P(CliBroadcast, LateSoundOfAnyCodingIsInAnExcerptToo) {
  for (const std::string coding : {"aac", "aac -mpegts_flags latm", "mp2"}) {
    SCOPED_TRACE(coding);
    ffmpeg(card(14) + "-itsoffset 10 -f lavfi -i sine=r=48000:d=4 -c:v mpeg2video -c:a " + coding +
           " in.ts");
    convert_both_ways("in.ts", "--start 11 --size 32x32 -o out.mp4", [&](const Outcome& outcome) {
      EXPECT_EQ(outcome.err, "");
      EXPECT_THAT(times("out.mp4", "a").at(0), DoubleNear(0, 0.05));
      EXPECT_THAT(times("out.mp4", "a").back(), DoubleNear(3, 0.06));
    });
  }
}

TEST_P(CliBroadcast, VideoAndSoundMayExchangeTheirPids) {
  sh("for order in '0 -map 1' '1 -map 0'; do ffmpeg -v error " + card(6) +
     "-f lavfi -i sine=d=6 -map $order -c:v libx264 -preset ultrafast -f mpegts -; done >in.ts");
  convert_both_ways("in.ts", "--size 32x32 -o out.mkv", [&](const Outcome&) {
    EXPECT_EQ(times("out.mkv").size(), 300);
    EXPECT_THAT(values("out.mkv", "stream=codec_name", "a"), ElementsAre("mp2"));
    EXPECT_THAT(times("out.mkv", "a").back(), DoubleNear(12, 0.1));
  });
}

TEST_P(CliBroadcast, AnExcerptCountsItsTimeThroughJoinedRecordings) {
  sh("for seconds in 4 8; do ffmpeg -v error -f lavfi -i testsrc2=s=160x144:d=$seconds -g 25 -f "
     "mpegts -; done >in.ts");
  for (const int start : {3, 5, 10}) {
    convert("in.ts --size 32x32 -o out.mp4 --start " + std::to_string(start));
    EXPECT_EQ(times("out.mp4").size(), 25 * (12 - start));
  }
}

TEST_P(CliBroadcast, CopiedAacMayChangeItsChannels) {
  sh("for part in 300:2 900:6 300:2; do ffmpeg -v error " + card(2) +
     "-f lavfi -i sine=${part%:*}:r=48000:d=2 -ac ${part#*:} -c:a aac -f mpegts -; done >in.ts");
  for (const std::string output : {"out.mp4", "out.mkv"}) {
    convert("in.ts --size 32x32 -o " + output);
    EXPECT_THAT(ffmpeg("-v error -i " + output + " -f null -").err, Not(HasSubstr("[aac")));
    EXPECT_EQ(pitch_of(output, 0, 2.5), 900);
    EXPECT_EQ(pitch_of(output, 0, 4.5), 300);
  }
}

TEST_P(CliBroadcast, ATrackWithNoDataIsSaidToHaveNone) {
  ffmpeg(card(1) + "-f lavfi -i sine=d=1:r=48000 -c:a ac3 -bsf:a noise=drop=1 in.ts");
  EXPECT_THAT(convert("in.ts -o out.mkv").err, HasSubstr("ac3 audio (stream 1): it has no data"));
}

TEST_P(CliBroadcast, ALongRecordingWaitsForItsTracksOnTheDisk) {
  ffmpeg(
      "-f lavfi -i testsrc2=s=320x240:d=4,noise=alls=100:allf=t -f lavfi -i sine=d=4 -c:v "
      "mpeg2video -q 1 in.ts");
  ffmpeg("-i in.ts -c copy in.mkv");
  for (const std::string type : {"ts", "mkv"})
    convert(concat("in.", type, " --codec ffv1 --format yuv444p16 -o ", type, ".mkv"));
  EXPECT_GT(std::filesystem::file_size(folder() / "ts.mkv"), 16 << 20);
  EXPECT_EQ(frame_sums("ts.mkv"), frame_sums("mkv.mkv"));
  EXPECT_EQ(times("ts.mkv", "a").size(), times("in.mkv", "a").size());
  EXPECT_THAT(files(), Not(testing::Contains(HasSubstr(".gpuscale"))));
}

INSTANTIATE_TEST_SUITE_P(On, CliBroadcast, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
