// What Jellyfin asks of an ffmpeg: its checks at start-up, and its command lines for NVIDIA.
#include <regex>

#include "hosts/harness/cli_test.hpp"
#include "hosts/harness/clips.hpp"
#include "hosts/harness/dolby_vision.hpp"
#include "hosts/harness/stand_ins.hpp"
#include "hosts/harness/subtitles.hpp"
#include "support/gpu.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kAsSdr = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709";
constexpr const char* kAsHdr10 =
    "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc";
constexpr const char* kToneMap =
    "tonemap_cuda=format=yuv420p:p=bt709:t=bt709:m=bt709:tonemap=bt2390:peak=100:desat=0";
constexpr const char* kText =
    "alphasrc=s=320x180:r=10:start='00\\:00\\:00\\.500',format=yuva420p,"
    "subtitles=f='box.ass':alpha=1:sub2video=1";

constexpr const char* kPictures =
    "[0:1]scale,scale=-1:180:fast_bilinear,crop,pad=max(320\\,iw):max(180\\,ih):"
    "(ow-iw)/2:(oh-ih)/2:black@0,crop=320:180,format=yuva420p";
constexpr const char* kSeekForSubtitles = "-ss 00:00:00.500 -canvas_size 1920x1080";

class Jellyfin : public CliTest {
 protected:
  // FFmpeg holds a picture subtitle back until the latest time that it has read. At two frames a
  // second, B-frames would put that after the subtitle's end. It starts and ends between frames,
  // since at a frame's own time it may or may not be shown.
  void make_subtitled_film() const {
    write_file(folder() / "box.ass", drawn_subtitles());
    write_file(folder() / "box.sup", picture_subtitles());
    ffmpeg(concat("-copyts -f lavfi -i color=0x404040:s=640x360:r=2:d=3,format=yuv420p10le,",
                  kAsHdr10,
                  " -itsoffset -0.25 -i box.sup -c:s copy -c:v libx265 -x265-params "
                  "log-level=error:bframes=0 in.mkv"));
  }

  static std::string where_shown(const std::vector<Picture>& frames) {
    std::string shown;
    for (const Picture& frame : frames) shown += frame.channels[0].at(160, 160) > 225 ? '#' : '.';
    return shown;
  }
};

TEST_F(Jellyfin, ItsChecksPass) {
  const std::string version = ffmpeg("-version").out;
  EXPECT_THAT(version, testing::ContainsRegex("^ffmpeg version n?9\\."));
  EXPECT_THAT(ffmpeg("-hwaccels").out, HasSubstr("\ncuda\n"));
  const auto expect_listed = [&](const std::string& list, const char* flags,
                                 const std::string& names) {
    const std::string text = ffmpeg(list).out;
    for (const std::string& name : split(names, ' '))
      EXPECT_TRUE(std::regex_search(text, std::regex(concat("\n ", flags, " ", name, " "))))
          << name;
  };
  expect_listed("-filters", "\\S{3}",
                "alphasrc zscale scale_cuda yadif_cuda bwdif_cuda tonemap_cuda overlay_cuda "
                "transpose_cuda hwupload_cuda subtitles drawtext");
  expect_listed(
      "-encoders", "\\S{6}",
      "libx264 libx265 libsvtav1 aac libmp3lame libopus libvorbis h264_nvenc hevc_nvenc av1_nvenc");
  expect_listed("-decoders", "\\S{6}", "libdav1d h264_cuvid hevc_cuvid vp9_cuvid av1_cuvid");
  EXPECT_THAT(ffmpeg("-h filter=scale_cuda").out, HasSubstr("Output format (default \"same\")"));
  EXPECT_THAT(ffmpeg("-h filter=tonemap_cuda").out,
              HasSubstr("GPU accelerated HDR to SDR tonemapping"));
  EXPECT_THAT(split(ffmpeg("-protocols").out, '\n'), testing::IsSupersetOf({"  https", "  srt"}));
  ffmpeg("-f lavfi -i sine=d=0.1 -af aresample=48000:resampler=soxr -f null -");
}

TEST_F(Jellyfin, TonemapCudasOptionsAreTheEngines) {
  hide_gpus();
  ffmpeg(hdr_clip(4000, 1) + "in.mp4");
  const auto result = [&](const std::string& filter) {
    return ffmpeg("-i in.mp4 -vf " + filter + " -f framemd5 -").out;
  };
  for (const auto& [theirs, ours] :
       {std::pair{kToneMap, "format=yuv420p:tonemap=bt2390:peak=1000"},
        {"tonemap_cuda=peak=40:desat=0:range=pc", "tonemap=bt2390:peak=400:range=full"},
        {"tonemap_cuda", "tonemap=bt2390:tonemap_mode=itp:desat=0.5"},
        {"tonemap_cuda=tonemap=hable:desat=0:peak=0", "tonemap=hable:tonemap_mode=itp"},
        {"tonemap_cuda=tonemap=mobius:tonemap_mode=rgb:param=0.5:desat=2:format=nv12",
         "tonemap=mobius:tonemap_mode=rgb:tonemap_param=0.5:desat=2:format=nv12"},
        {"tonemap_cuda=p=bt2020:t=bt2020:m=bt2020:desat=0",
         "tonemap=bt2390:primaries=bt2020:transfer=bt2020-10:matrix=bt2020"}}) {
    EXPECT_EQ(result(theirs), result(concat("cuda_tonemap=", ours))) << theirs;
  }
  EXPECT_EQ(result("setparams=range=pc,tonemap_cuda=desat=0"),
            result("setparams=range=pc,cuda_tonemap=tonemap=bt2390:range=full"));
}

// Jellyfin tags such a stream as HDR10, whose matrix would make it purple and green.
TEST_F(Jellyfin, DolbyVision5IsStillReshaped) {
  hide_gpus();
  ffmpeg(
      "-f lavfi -i testsrc2=s=160x144,format=yuv420p10le,setparams=range=pc -frames:v 1 "
      "-x265-params log-level=error plain.hevc");
  write_file(folder() / "in.hevc", with_dolby_vision_rpu(read_file(folder() / "plain.hevc"), 5));
  EXPECT_THAT(
      ffmpeg(concat("-v verbose -i in.hevc -vf ", kAsHdr10, ",", kToneMap, " -f null -")).err,
      HasSubstr("colour: Dolby Vision"));
}

TEST_F(Jellyfin, TextIsDrawnWithStraightAlphaFromTheStartTime) {
  write_file(folder() / "box.ass", drawn_subtitles("80FFFFFF"));
  ffmpeg(concat("-copyts -filter_complex ", kText, " -frames:v 6 -c:v ffv1 out.mkv"));
  EXPECT_EQ(probe("out.mkv", "packet=pts_time").at(0), "pts_time=0.500000");
  const std::vector<Picture> frames = decode("out.mkv", {"yuva420p", 320, 180});
  EXPECT_EQ(frames.at(4).channels[3].at(160, 160), 0);
  EXPECT_NEAR(frames.at(5).channels[3].at(160, 160), 127, 1);
  EXPECT_NEAR(frames.at(5).channels[0].at(160, 160), 235, 2);
  EXPECT_EQ(frames.at(5).channels[3].at(160, 100), 0);
}

TEST_F(Jellyfin, ItsSubtitlesShowAtTheirTimesInSoftware) {
  hide_gpus();
  make_subtitled_film();
  for (const char* subtitles : {kText, kPictures}) {
    ffmpeg(concat(kSeekForSubtitles, " -i in.mkv -filter_complex ", subtitles, "[sub];[0:0]",
                  kAsHdr10, ",scale=320:180,", kToneMap,
                  "[main];[main][sub]overlay=eof_action=pass:repeatlast=0 -start_at_zero -copyts "
                  "-sn -c:v ffv1 out.mkv"));
    EXPECT_EQ(where_shown(decode("out.mkv", {"yuv420p", 320, 180})), ".##..") << subtitles;
  }
}

class OverlayCuda : public CliTest, public testing::WithParamInterface<bool> {};

TEST_P(OverlayCuda, TakesTwoOfOurFiltersInEitherOrder) {
  const bool has_real_driver = GetParam();
  if (has_real_driver) GPUSCALE_SKIP_WITHOUT_GPU();
  if (!has_real_driver && !has_stand_in_driver()) GTEST_SKIP() << "The stand-in driver is not here";
  ffmpeg(hdr_clip() + "in.mp4");
  make_picture("color=red:s=64x36,format=rgba", "red.png");
  set_variable(stand_ins_variable(!has_real_driver));
  const std::string main = concat(has_real_driver ? "[0]" : "[0]format=p010,hwupload,",
                                  "cuda_tonemap=w=854:h=480:format=yuv420p[v];");
  const std::string text = "[1]cuda_scale=854:480:format=yuva420p,format=yuva420p,hwupload[s];";
  for (const std::string& chains : {main + text, text + main}) {
    ffmpeg(concat("-init_hw_device cuda=cu -filter_hw_device cu ",
                  has_real_driver ? "-hwaccel cuda -hwaccel_output_format cuda " : "",
                  "-i in.mp4 -i red.png -filter_complex ", chains,
                  "[v][s]overlay_cuda,hwdownload,format=yuv420p -c:v ffv1 out.mkv"));
    EXPECT_THAT(probe("out.mkv", "stream=color_space"), ElementsAre("color_space=bt709"));
    if (!has_real_driver) continue;
    EXPECT_NEAR(decode("out.mkv", {"yuv420p", 854, 480}).at(1).channels[0].at(400, 200), 63, 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, OverlayCuda, testing::Bool(),
                         [](const auto& each) { return each.param ? "cuda" : "stand_in"; });

// Each line is as Jellyfin makes it, with NVDEC and the stand-in for NVENC.
class JellyfinLine : public Jellyfin {
 protected:
  void SetUp() override {
    GPUSCALE_SKIP_WITHOUT_GPU();
    set_variable(stand_ins_variable(false));
  }

  static std::string decoding(const std::string& file, const std::string& before = "") {
    return concat(
        "-analyzeduration 200M -probesize 1G ", before,
        " -init_hw_device cuda=cu:0 -filter_hw_device cu -hwaccel cuda -hwaccel_output_format cuda "
        "-noautorotate -hwaccel_flags +unsafe_output -threads 1 -i file:",
        file, " -noautoscale ");
  }

  std::vector<Picture> transcode(const std::string& input, const std::string& filters, int width,
                                 int height) const {
    ffmpeg(concat(
        input,
        "-map_metadata -1 -map_chapters -1 -threads 0 -map 0:0 -map -0:s -codec:v:0 h264_nvenc "
        "-preset p1 -b:v 3000000 -maxrate 3000000 -bufsize 6000000 -profile:v:0 high -g:v:0 75 "
        "-keyint_min:v:0 75 ",
        filters,
        " -copyts -avoid_negative_ts disabled -max_muxing_queue_size 2048 -f hls -max_delay "
        "5000000 "
        "-hls_time 3 -hls_segment_type fmp4 -hls_fmp4_init_filename out-1.mp4 -start_number 0 "
        "-hls_segment_filename out%d.mp4 -hls_playlist_type vod -hls_list_size 0 -y out.m3u8"));
    return frames_of(ffmpeg("-i out.m3u8 -fps_mode passthrough -pix_fmt yuv420p -f rawvideo -").out,
                     {"yuv420p", width, height});
  }

  // `filters` do the same in software.
  void expect_like(const std::vector<Picture>& frames, const std::string& file,
                   const std::string& filters) const {
    ASSERT_FALSE(frames.empty());
    const std::vector<Picture> wanted =
        frames_of(ffmpeg(concat("-noautorotate -i ", file, " -vf ", filters,
                                " -fps_mode passthrough -pix_fmt yuv420p -f rawvideo -"))
                      .out,
                  frames[0].description);
    ASSERT_EQ(frames.size(), wanted.size());
    EXPECT_LT(mean_difference(frames[1], wanted[1]), 3);
  }
};

TEST_F(JellyfinLine, ScalesTurnsAndDeinterlaces) {
  ffmpeg(h264_clip("320x180") + "in.mp4");
  expect_like(transcode(decoding("in.mp4"),
                        concat("-vf ", kAsSdr, ",scale_cuda=w=256:h=144:format=yuv420p"), 256, 144),
              "in.mp4", "scale=256:144");
  for (const auto& [direction, software, width, height] :
       {std::tuple{"clock", "transpose=clock", 180, 320}, {"reversal", "hflip,vflip", 320, 180}}) {
    expect_like(transcode(decoding("in.mp4"),
                          concat("-vf ", kAsSdr, ",transpose_cuda=dir=", direction,
                                 ",scale_cuda=format=yuv420p"),
                          width, height),
                "in.mp4", software);
  }
  ffmpeg(h264_clip("320x192", 4, "interlace") + "-flags +ildct fields.mp4");
  for (const std::string filter : {"yadif", "bwdif"}) {
    expect_like(
        transcode(decoding("fields.mp4"),
                  concat("-vf ", kAsSdr, ",", filter, "_cuda=0:-1:0,scale_cuda=format=yuv420p"),
                  320, 192),
        "fields.mp4", filter + "=0:-1:0");
  }
}

TEST_F(JellyfinLine, MapsTonesFromNvdecAndFromSoftware) {
  ffmpeg(hdr_clip() + "in.mp4");
  const std::string software =
      "cuda_tonemap=320:288:format=yuv420p:tonemap=bt2390:peak=1000:backend=cpu";
  expect_like(transcode(decoding("in.mp4"),
                        concat("-vf ", kAsHdr10, ",scale_cuda=w=320:h=288,", kToneMap), 320, 288),
              "in.mp4", software);
  expect_like(transcode("-init_hw_device cuda=cu:0 -filter_hw_device cu -i file:in.mp4 ",
                        concat("-vf ", kAsHdr10,
                               ",scale=320:288,format=yuv420p10le,hwupload=derive_device=cuda,",
                               kToneMap, ":tonemap_mode=max"),
                        320, 288),
              "in.mp4", software + ":tonemap_mode=max");
}

TEST_F(JellyfinLine, LaysTextAndPicturesOverTheVideo) {
  make_subtitled_film();
  for (const char* subtitles : {kText, kPictures}) {
    const std::vector<Picture> frames = transcode(
        decoding("in.mkv", kSeekForSubtitles),
        concat(
            "-filter_complex ", subtitles, ",hwupload=derive_device=cuda[sub];[0:0]", kAsHdr10,
            ",scale_cuda=w=320:h=180,", kToneMap,
            "[main];[main][sub]overlay_cuda=eof_action=pass:repeatlast=0 -start_at_zero -map -0:0"),
        320, 180);
    EXPECT_EQ(where_shown(frames), ".##..") << subtitles;
  }
}

TEST_F(JellyfinLine, MakesTrickplayPictures) {
  ffmpeg(hdr_clip(1000, 25) + "in.mp4");
  ffmpeg(concat(decoding("in.mp4"), "-map 0:0 -an -sn -vf setpts=N/25.000/TB,fps=2,", kAsHdr10,
                ",scale_cuda=w=160:h=144,", kToneMap,
                ":range=pc,hwdownload,format=yuv420p -threads 1 -c:v mjpeg -qscale:v 4 -fps_mode "
                "passthrough -f image2 %08d.jpg"));
  EXPECT_THAT(probe("00000002.jpg", "stream=width,color_range"),
              ElementsAre("width=160", "color_range=pc"));
}

using FrigateLine = JellyfinLine;

TEST_F(FrigateLine, ItsPresetForNvidiaGivesFramesToDetectIn) {
  ffmpeg(h264_clip("320x180") + "in.mp4");
  const std::string frames =
      ffmpeg(
          "-threads 2 -hwaccel cuda -hwaccel_output_format cuda -i in.mp4 -r 25 -vf "
          "fps=25,scale_cuda=w=256:h=144,hwdownload,format=nv12 -threads 2 -f rawvideo -pix_fmt "
          "yuv420p pipe:")
          .out;
  expect_like(frames_of(frames, {"yuv420p", 256, 144}), "in.mp4", "scale=256:144");
}

}  // namespace
}  // namespace gpuscale::test
