// What comes along with a film's video: sound, subtitles, chapters and tags.
#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

class CliTracks : public CliTest {
 protected:
  // Two seconds, with a beep in the second.
  void make_film(const std::string& audio_options, const std::string& file) const {
    write_file(
        folder() / "text.srt",
        "1\n00:00:00,200 --> 00:00:00,900\nFirst\n\n2\n00:00:01,200 --> 00:00:01,800\nÉté\n");
    write_file(folder() / "tags.txt",
               ";FFMETADATA1\ntitle=A film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n"
               "[CHAPTER]\nTIMEBASE=1/10\nSTART=10\nEND=20\ntitle=Two\n");
    ffmpeg(
        "-f lavfi -i testsrc2=s=96x64:d=2 -f lavfi -i sine=d=2,volume=floor(t):eval=frame "
        "-i text.srt -i tags.txt -map 0 -map 1 -map 2 -map_metadata 3 -metadata:s:a language=fin "
        "-preset ultrafast " +
        audio_options + ' ' + file);
  }

  std::string sound_sum(const std::string& file) const {
    return ffmpeg("-i " + file + " -map a -c copy -f md5 -").out;
  }

  double beep_time(const std::string& file) const {
    const std::string log =
        ffmpeg("-copyts -i " + file + " -af silencedetect=d=0.1 -vn -f null -").err;
    const std::string label = "silence_end: ";
    return std::stod(log.substr(log.find(label) + label.size()));
  }

  // By its samples, whatever its times say.
  double sound_seconds(const std::string& file) const {
    return ffmpeg("-i " + file + " -vn -ac 1 -ar 8000 -f u8 -").out.size() / 8000.0;
  }

  std::string subtitles(const std::string& file) const {
    return ffmpeg("-copyts -i " + file + " -map s -c:s text -f srt -").out;
  }

  std::vector<std::string> chapters(const std::string& file) const {
    return probe(file, "chapter=start_time,end_time:chapter_tags=title");
  }
};

TEST_F(CliTracks, AllIsKeptFromOneContainerToTheNext) {
  make_film("-c:a ac3", "in.mkv");
  std::string input = "in.mkv";
  for (const std::string output : {"copy.mkv", "out.mp4", "back.mkv", "out.webm"}) {
    SCOPED_TRACE(output);
    EXPECT_EQ(scale(std::string(input).append(" -o ").append(output)).err, "");
    if (output != "out.webm") {
      EXPECT_EQ(sound_sum(output), sound_sum("in.mkv"));
    }
    EXPECT_NEAR(beep_time(output), beep_time("in.mkv"), 0.02);
    EXPECT_EQ(subtitles(output), subtitles("in.mkv"));
    EXPECT_EQ(chapters(output), chapters("in.mkv"));
    EXPECT_THAT(probe(output, "stream_tags=language:format_tags=title", "a"),
                ElementsAre("TAG:language=fin", "TAG:title=A film"));
    input = output;
  }
}

TEST_F(CliTracks, CopiedSoundKeepsItsPacketsAndTheirTimes) {
  ffmpeg("-f lavfi -i sine=d=0.4 " + h264_clip("96x64", 10) + "-c:a aac in.mp4");
  scale("in.mp4 --factor 2 -o out.mp4");
  const auto audio_of = [&](const std::string& file) {
    return ffmpeg("-i " + file + " -map a -c copy -f framecrc -").out;
  };
  EXPECT_EQ(audio_of("out.mp4"), audio_of("in.mp4"));
}

TEST_F(CliTracks, SoundThatDoesNotFitIsConverted) {
  struct Case {
    std::string options;
    std::string output;
    std::string codec;
    std::string channels;
  };
  // MOV lists FLAC, and then refuses it.
  for (const Case& each :
       {Case{"-c:a flac", "out.mov", "aac", "1"},
        Case{"-c:a pcm_s16le -ac 2", "out.mp4", "aac", "2"},
        Case{"-c:a mp2", "out.mp4", "aac", "1"}, Case{"-c:a pcm_s16le -ac 2", "out.ts", "aac", "2"},
        Case{"-c:a ac3 -ch_layout 5.1(side)", "out.webm", "opus", "6"}}) {
    make_film(each.options, "in.mkv");
    EXPECT_THAT(scale("in.mkv --explain -o " + each.output).out,
                HasSubstr("audio (stream 1), converted"));
    EXPECT_THAT(probe(each.output, "stream=codec_name,channels", "a"),
                IsSupersetOf({"codec_name=" + each.codec, "channels=" + each.channels}));
    const double video_start =
        std::stod(split(probe(each.output, "stream=start_time").at(0), '=').at(1));
    EXPECT_NEAR(beep_time(each.output) - video_start, beep_time("in.mkv"), 0.02) << each.output;
  }
}

TEST_F(CliTracks, WhatCannotBeKeptGetsAWarning) {
  make_film("-c:a aac", "in.mkv");
  EXPECT_THAT(split(scale("in.mkv -o out.y4m").err, '\n'),
              ElementsAre(HasSubstr("leaving out the aac audio (stream 1): .y4m cannot hold it"),
                          HasSubstr("leaving out the ass subtitle"),
                          HasSubstr("leaving out the chapters")));
}

TEST_F(CliTracks, AnExcerptCutsEveryTrack) {
  make_film("-c:a flac", "in.mkv");
  scale("in.mkv --start 0.6 --duration 1 -o out.mkv");
  EXPECT_NEAR(beep_time("out.mkv"), beep_time("in.mkv") - 0.6, 0.002);
  EXPECT_EQ(subtitles("out.mkv"),
            "1\n00:00:00,000 --> 00:00:00,300\nFirst\n\n2\n00:00:00,600 --> 00:00:01,000\nÉté\n\n");
  EXPECT_THAT(chapters("out.mkv"),
              ElementsAre("start_time=0.000000", "end_time=0.400000", "TAG:title=One",
                          "start_time=0.400000", "end_time=1.000000", "TAG:title=Two"));
}

TEST_F(CliTracks, CoversAndAttachedFilesAreKept) {
  make_picture("testsrc=s=32x32", "cover.png");
  ffmpeg(h264_clip("96x64") + "plain.mp4");
  ffmpeg("-i plain.mp4 -i cover.png -map 0 -map 1 -c copy -disposition:1 attached_pic in.mp4");
  scale("in.mp4 -o out.mkv");
  scale("out.mkv -o out.mp4");
  EXPECT_TRUE(ffmpeg("-i out.mp4 -map v:1 -c copy -f image2pipe -").out ==
              read_file(folder() / "cover.png"));

  write_file(folder() / "font.ttf", "letters");
  ffmpeg("-i plain.mp4 -c copy -attach font.ttf -metadata:s:t mimetype=font/ttf in.mkv");
  scale("in.mkv -o out.mkv");
  EXPECT_THAT(probe("out.mkv", "stream=extradata_size:stream_tags=filename", "t"),
              ElementsAre("extradata_size=7", "TAG:filename=font.ttf"));
  EXPECT_THAT(scale("in.mkv -o out.mp4").err, HasSubstr("attachment (stream 1)"));
}

TEST_F(CliTracks, ASongsCoverIsItsPicture) {
  make_picture("testsrc2=s=48x32", "cover.jpg");
  ffmpeg("-f lavfi -i sine=d=0.2 -i cover.jpg -map 0 -map 1 -c:v copy song.mp3");
  scale("song.mp3 --factor 2 -o from_song.png");
  scale("cover.jpg --factor 2 -o from_cover.png");
  EXPECT_EQ(frame_sums("from_song.png"), frame_sums("from_cover.png"));
}

TEST_F(CliTracks, APhonesTagsAreKept) {
  ffmpeg(h264_clip("96x64") +
         "-metadata com.example.place=Oslo -movflags use_metadata_tags tagged.mp4");
  ffmpeg("-i tagged.mp4 -c copy -metadata creation_time=2020-01-02T03:04:05Z in.mkv");
  scale("in.mkv --metadata all -o out.mp4");
  EXPECT_THAT(probe("out.mp4", "format_tags=creation_time,com.example.place"),
              ElementsAre("TAG:creation_time=2020-01-02T03:04:05.000000Z", HasSubstr("=Oslo")));
}

TEST_F(CliTracks, APhonesTagsDoNotCostTheCover) {
  make_picture("testsrc=s=32x32", "cover.png");
  ffmpeg(
      h264_clip("96x64") +
      "-metadata com.example.place=Oslo -attach cover.png -metadata:s:t mimetype=image/png in.mkv");
  scale("in.mkv -o out.mp4");
  EXPECT_TRUE(ffmpeg("-i out.mp4 -map v:1 -c copy -f image2pipe -").out ==
              read_file(folder() / "cover.png"));
}

TEST_F(CliTracks, ClosedCaptionsKeepTheirTimes) {
  write_file(folder() / "text.scc",
             "Scenarist_SCC V1.0\n\n00:00:00:15\t9420 9470 c1c2 942f\n\n00:00:01:00\t942c\n\n"
             "00:00:01:15\t9420 9470 43c4 942f\n\n00:00:02:15\t942c\n");
  ffmpeg("-f lavfi -i testsrc2=s=96x64:d=3 -copyts -i text.scc -c:s copy -preset ultrafast in.mov");
  scale("in.mov -o out.mkv");
  ASSERT_THAT(subtitles("in.mov"), testing::ContainsRegex("AB.*CD"));
  EXPECT_EQ(subtitles("out.mkv"), subtitles("in.mov"));
}

TEST_F(CliTracks, SoundGoesOnWhenItsChannelsChangeButNotTheirNumber) {
  ffmpeg("-f lavfi -i sine=d=1 " + h264_clip("32x32", 25) + "-c:a ac3 -ch_layout 4.0 a.ts");
  ffmpeg("-f lavfi -i sine=d=1 " + h264_clip("32x32", 25) + "-c:a ac3 -ch_layout 3.1 b.ts");
  write_file(folder() / "in.ts", read_file(folder() / "a.ts") + read_file(folder() / "b.ts"));
  EXPECT_THAT(scale("in.ts -o out.webm").err, testing::Not(HasSubstr("leaving out")));
  EXPECT_NEAR(std::stod(split(probe("out.webm", "packet=pts_time", "a").back(), '=').at(1)), 2,
              0.1);
}

TEST_F(CliTracks, ABroadcastsSoundReachesEveryContainer) {
  ffmpeg("-f lavfi -i sine=d=0.4 " + h264_clip("96x64", 10) + "-c:a aac in.ts");
  for (const std::string file : {"out.mp4", "out.mkv", "out.avi", "out.ts"}) {
    EXPECT_EQ(scale("in.ts -o " + file).err, "");
    EXPECT_THAT(probe(file, "stream=codec_name", "a"), testing::Contains("codec_name=aac")) << file;
  }
}

TEST_F(CliTracks, SoundThatPausesInABroadcastResumesInStep) {
  ffmpeg("-f lavfi -i sine=d=14,aselect=not(between(t\\,1\\,13)) " + h264_clip("32x32", 350) +
         "-c:a mp2 in.ts");
  scale("in.ts -o out.mkv");
  EXPECT_NEAR(std::stod(split(probe("out.mkv", "packet=pts_time", "a").back(), '=').at(1)), 14,
              0.1);
}

TEST_F(CliTracks, JoinedRecordingsRunOnInStep) {
  for (const std::string sound : {"aac", "ac3", "mp2"}) {
    SCOPED_TRACE(sound);
    ffmpeg("-f lavfi -i sine=d=1 " + h264_clip("96x64", 25) + "-c:a " + sound + " part.ts");
    const std::string part = read_file(folder() / "part.ts");
    write_file(folder() / "in.ts", std::string(part).append(part).append(part));
    scale("in.ts -o out.mp4");
    EXPECT_EQ(frame_sums("out.mp4").size(), 75);
    for (const std::string stream : {"v", "a"}) {
      const std::vector<std::string> times = probe("out.mp4", "stream=start_time,duration", stream);
      EXPECT_NEAR(std::stod(split(times.at(0), '=').at(1)), 0, 0.05) << stream;
      EXPECT_NEAR(std::stod(split(times.at(1), '=').at(1)), 3, 0.1) << stream;
    }
  }
}

TEST_F(CliTracks, OverlappingSubtitlesKeepTheirTimesInMp4) {
  write_file(folder() / "text.srt",
             "1\n00:00:00,000 --> 00:00:04,000\nSign\n\n2\n00:00:01,000 --> 00:00:02,000\nOne\n\n"
             "3\n00:00:03,000 --> 00:00:25,000\nTwo\n\n4\n00:00:26,000 --> 00:00:27,000\nLast\n");
  for (const std::string sound : {"", "-f lavfi -i sine=d=40:r=8000 "}) {
    ffmpeg("-f lavfi -i color=s=32x32:r=1:d=40 " + sound + "-i text.srt -c:s copy -c:a aac in.mkv");
    EXPECT_EQ(scale("in.mkv -o out.mp4").err, "");
    std::string text = subtitles("out.mp4");
    std::erase(text, '\r');
    EXPECT_EQ(
        text,
        "1\n00:00:00,000 --> 00:00:01,000\nSign\n\n2\n00:00:01,000 --> 00:00:02,000\nSign\nOne\n\n"
        "3\n00:00:02,000 --> 00:00:03,000\nSign\n\n4\n00:00:03,000 --> 00:00:04,000\nSign\nTwo\n\n"
        "5\n00:00:04,000 --> 00:00:25,000\nTwo\n\n6\n00:00:26,000 --> 00:00:27,000\nLast\n\n");
  }
}

TEST_F(CliTracks, LateSoundStaysLateInTypesThatCountSamples) {
  for (const std::string codec : {"ac3", "pcm_s16le"}) {
    ffmpeg("-f lavfi -i color=s=64x64:d=2 -itsoffset 1 -f lavfi -i sine=d=1:r=48000 -c:a " + codec +
           " in.mkv");
    for (const std::string output : {"out.avi", "out.mxf"}) {
      EXPECT_EQ(scale("in.mkv -o " + output).err, "");
      EXPECT_NEAR(beep_time(output), 1, 0.05) << codec << " to " << output;
    }
  }
}

TEST_F(CliTracks, AGapInTheSoundIsFilledInTypesThatCountSamples) {
  // Silence with a gap of 11 seconds, then a tone. A converter would leave so long a gap in the
  // times.
  const auto make_input = [&](const std::string& codec) {
    ffmpeg(
        "-f lavfi -i color=s=64x64:d=13 -f lavfi -i sine=d=2:r=48000 -af "
        "volume=gte(t\\,1.5):eval=frame,asetpts=PTS+gte(T\\,1)*11/TB -c:a " +
        codec + " in.mkv");
  };
  for (const std::string codec : {"pcm_s16le", "ac3", "libmp3lame", "aac"}) {
    make_input(codec);
    for (const std::string output : {"out.avi", "out.mxf"}) {
      EXPECT_EQ(scale("in.mkv -o " + output).err, "");
      EXPECT_NEAR(sound_seconds(output), 13, 0.06) << codec << " to " << output;
      EXPECT_NEAR(beep_time(output), 12.5, 0.08) << codec << " to " << output;
    }
  }
  for (const std::string codec : {"wmav2", "flac"}) {
    make_input(codec);
    EXPECT_THAT(scale("in.mkv -o out.avi").err, HasSubstr("a gap cannot be filled in " + codec));
  }
}

TEST_F(CliTracks, ShortGapsInTheSoundAddUpAndEndlessOnesAreNotFilled) {
  const auto with_gaps = [&](const std::string& seconds, const std::string& output) {
    ffmpeg(
        "-f lavfi -i color=s=64x64:d=1 -f lavfi -i sine=d=3.9:r=48000 -af "
        "asetnsamples=1536,asetpts=PTS+floor(T*2)*" +
        seconds + "/TB " + output);
  };
  for (const auto& [codec, file] :
       {std::pair{"eac3", "in.mkv"}, {"ac3", "in.mp4"}, {"mp2", "in.mp4"}}) {
    with_gaps("0.08", std::string("-c:a ") + codec + ' ' + file);
    EXPECT_EQ(scale(file + std::string(" -o out.avi")).err, "");
    EXPECT_NEAR(sound_seconds("out.avi"), 3.9 + 7 * 0.08, 0.1) << codec;
  }
  with_gaps("3000", "-c:a ac3 in.mkv");
  EXPECT_THAT(scale("in.mkv -o out.avi").err, HasSubstr("its gaps are too long to fill"));
  EXPECT_NEAR(sound_seconds("out.avi"), 3.9, 0.1);
}

TEST_F(CliTracks, MxfGetsItsOwnSampleRateAndKeepsTheDepthOfPcm) {
  for (const auto& [from, to] : {std::pair{"aac", "pcm_s16le"}, {"pcm_s24le", "pcm_s24le"}}) {
    ffmpeg(std::string("-f lavfi -i color=s=64x64:d=1 -f lavfi -i sine=d=1:r=44100 -c:a ") + from +
           " in.mkv");
    EXPECT_EQ(scale("in.mkv -o out.mxf").err, "");
    EXPECT_THAT(probe("out.mxf", "stream=codec_name,sample_rate", "a"),
                testing::ElementsAre(std::string("codec_name=") + to, "sample_rate=48000"));
  }
}

TEST_F(CliTracks, Layer2SoundInMp4StaysOneTrack) {
  ffmpeg("-f lavfi -i color=s=64x64:d=1 -f lavfi -i sine=d=1 -c:a mp2 in.mp4");
  EXPECT_EQ(scale("in.mp4 -o out.mkv").err, "");
  EXPECT_THAT(probe("out.mkv", "stream=codec_name", "a"), testing::ElementsAre("codec_name=mp2"));
  EXPECT_NEAR(sound_seconds("out.mkv"), 1, 0.05);
}

TEST_F(CliTracks, AnAvisOwnSoundGetsNoSilence) {
  ffmpeg("-f lavfi -i color=s=64x64:d=1 -f lavfi -i sine=d=1:r=44100 -c:a eac3 in.avi");
  EXPECT_EQ(scale("in.avi -o out.avi").err, "");
  EXPECT_NEAR(sound_seconds("out.avi"), 1, 0.1);
}

TEST_F(CliTracks, ALowerSampleRateIsNoGap) {
  const std::string part = "-f lavfi -i color=s=64x64:d=2 -f lavfi -i sine=d=2 -c:a mp2 ";
  ffmpeg(part + "-ar 48000 first.ts");
  ffmpeg(part + "-ar 32000 -output_ts_offset 2 second.ts");
  write_file(folder() / "in.ts",
             read_file(folder() / "first.ts") + read_file(folder() / "second.ts"));
  scale("in.ts -o out.avi");
  EXPECT_NEAR(sound_seconds("out.avi"), 4, 0.1);
}

TEST_F(CliTracks, ALanguageGetsIntoMovByAnyOfItsCodes) {
  for (const std::string code : {"fre", "deu", "nld", "cze", "swe", "hrv", "de"}) {
    ffmpeg("-f lavfi -i color=s=32x32:d=0.1 -f lavfi -i sine=d=0.1 -metadata:s:a language=" + code +
           " in.mkv");
    scale("in.mkv -o out.mov");
    EXPECT_EQ(scale("out.mov --audio " + code + " -o again.mkv").err, "") << code;
  }
}

}  // namespace
}  // namespace gpuscale::test
