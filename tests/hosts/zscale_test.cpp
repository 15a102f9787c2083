// The filters against FFmpeg's zscale: an outside reading of the same tags and options.
#include "hosts/harness/host_test.hpp"

namespace gpuscale::test {
namespace {

class AgainstZscale : public HostTest {
 protected:
  // The picture is mild, because zimg clips between its steps and does not map the gamut. Each side
  // rounds for itself, so the two can be a code apart.
  void expect_agreement(const std::string& source, const std::string& ours,
                        const std::string& theirs, const Description& output) const {
    ffmpeg("-f lavfi -i testsrc2=s=96x64,eq=contrast=0.5:saturation=0.3," + source +
           " -frames:v 1 -c:v ffv1 in.mkv");
    const std::string format = "format=" + output.format->name;
    ffmpeg("-noauto_conversion_filters -i in.mkv -vf " + ours +
           ":dither=none:backend=cpu:" + format + " -c:v rawvideo ours.nut");
    ffmpeg("-noauto_conversion_filters -i in.mkv -vf zscale=filter=lanczos:agamma=0:npl=203:" +
           theirs + ',' + format + " -c:v rawvideo theirs.nut");
    expect_near(decode("ours.nut", output).at(0), decode("theirs.nut", output).at(0), 1);
  }
};

TEST_F(AgainstZscale, MatrixAndRange) {
  expect_agreement("format=yuv444p,setparams=colorspace=smpte170m:range=tv",
                   "cuda_colorspace=matrix=bt709:range=full", "matrix=bt709:range=full",
                   {"yuv444p", 96, 64});
}

TEST_F(AgainstZscale, SubsampledYuvToRgb) {
  expect_agreement("format=yuv420p10le,setparams=colorspace=bt709:range=tv:chroma_location=topleft",
                   "cuda_scale=96:64", "matrix=gbr:range=full", {"gbrp", 96, 64});
}

TEST_F(AgainstZscale, SizeDepthAndSiting) {
  expect_agreement("format=yuv420p10le,setparams=colorspace=bt709:range=tv:chroma_location=left",
                   "cuda_scale=144:96:chroma_loc=center", "w=144:h=96:chromal=center",
                   {"yuv420p", 144, 96});
}

TEST_F(AgainstZscale, SdrIntoHdr10) {
  expect_agreement(
      "format=yuv444p10le,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range="
      "tv",
      "cuda_colorspace=primaries=bt2020:transfer=pq",
      "matrix=bt2020nc:primaries=bt2020:transfer=smpte2084", {"yuv444p10le", 96, 64});
}

}  // namespace
}  // namespace gpuscale::test
