#include "hosts/harness/clips.hpp"

namespace gpuscale::test {
namespace {

std::string test_card(const std::string& size, int frames, const std::string& filters) {
  return "-f lavfi -i testsrc2=s=" + size + ":r=25," + filters + " -frames:v " +
         std::to_string(frames) + " -fps_mode passthrough ";
}

constexpr const char* kX265 = "-c:v libx265 -preset ultrafast -x265-params log-level=error";

}  // namespace

std::string h264_clip(const std::string& size, int frames, const std::string& filters) {
  return test_card(size, frames, filters) + "-c:v libx264 -preset veryfast ";
}

std::string hevc_clip(const std::string& size, const std::string& format) {
  return test_card(size, 3, "format=" + format) + kX265 + ' ';
}

std::string variable_rate_clip() { return h264_clip("96x64", 6, "setpts=N*(N+1)/2"); }

std::string hdr_clip(int max_cll, int frames) {
  return test_card("160x144", frames,
                   "format=yuv420p10le,setparams=range=tv:colorspace=bt2020nc:"
                   "color_primaries=bt2020:color_trc=smpte2084:chroma_location=topleft") +
         kX265 + ":max-cll=" + std::to_string(max_cll) +
         ",400:master-display=G(13250,34500)B(7500,3000)R(34000,16000)"
         "WP(15635,16450)L(20000000,1) ";
}

Description hdr_clip_description() {
  return Description("yuv420p10le", 160, 144, GPUSCALE_CHROMA_LOC_TOP_LEFT)
      .with("matrix=bt2020 range=limited primaries=bt2020 transfer=pq");
}

Description sdr_description(const std::string& format, int width, int height) {
  return Description(format, width, height, GPUSCALE_CHROMA_LOC_TOP_LEFT)
      .with("matrix=bt709 range=limited primaries=bt709 transfer=bt709");
}

std::string interlaced_clip() {
  return h264_clip("96x64", 2, "interlace=lowpass=off") + "-flags +ildct ";
}

std::string clip_with_hidden_rows() {
  return h264_clip("128x1088", 1, "drawbox=c=navy:t=fill,drawbox=y=1080:c=white:t=fill") +
         "-bsf:v h264_metadata=crop_bottom=8 ";
}

}  // namespace gpuscale::test
