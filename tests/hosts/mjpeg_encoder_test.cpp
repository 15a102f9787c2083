// FFmpeg's encoder mjpeg_cuda.
#include "hosts/harness/clips.hpp"
#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

class MjpegEncoder : public FilmTest {
 protected:
  // From CUDA frames, on the GPU.
  void encode(const std::string& input, const std::string& output) const {
    const bool is_gpu = GetParam() == "cuda";
    ffmpeg(concat("-y ", is_gpu ? "-hwaccel cuda -hwaccel_output_format cuda " : "", "-i ", input,
                  " -c:v mjpeg_cuda -backend ", GetParam(), " ", output));
  }
};

TEST_P(MjpegEncoder, GivesAFilmJpegsColoursAndKeepsItsFrames) {
  ffmpeg(h264_clip("176x144", 5, "setparams=colorspace=bt709") + "in.mp4");
  encode("in.mp4", "-quality 100 out.mkv");
  ffmpeg(
      "-i in.mp4 -vf cuda_colorspace=matrix=bt601:range=full:chroma_loc=center:backend=cpu "
      "-c:v rawvideo expected.nut");
  const std::vector<Picture> actual = decode("out.mkv", {"yuvj420p", 176, 144});
  const std::vector<Picture> expected =
      frames_of(ffmpeg("-i expected.nut -c copy -f rawvideo -").out, {"yuvj420p", 176, 144});
  ASSERT_EQ(actual.size(), 5);
  for (size_t frame = 0; frame < actual.size(); ++frame)
    EXPECT_LT(mean_difference(actual[frame], expected.at(frame)), 0.3);
  EXPECT_EQ(times("out.mkv"), times("in.mp4"));
}

TEST_P(MjpegEncoder, WritesWhatTheCommandDoesFromJpegsOwnPlanes) {
  ffmpeg("-f lavfi -i testsrc2=s=175x143,format=yuvj422p -frames:v 1 -update 1 in.jpg");
  scale("in.jpg --format yuv422p --metadata none -o command.jpg");
  ffmpeg("-c:v mjpeg_cuda -i in.jpg -c:v mjpeg_cuda -update 1 -backend " + GetParam() + " out.jpg");
  EXPECT_TRUE(read_file(folder() / "out.jpg") == read_file(folder() / "command.jpg"));
}

TEST_P(MjpegEncoder, TakesFfmpegsQuantiserAndTables) {
  ffmpeg(h264_clip("176x144", 1) + "in.mp4");
  const auto file_with = [&](const std::string& options) {
    encode("in.mp4", options + " -update 1 out.jpg");
    return read_file(folder() / "out.jpg");
  };
  EXPECT_TRUE(file_with("-q:v 8") == file_with("-quality 75"));
  EXPECT_GT(file_with("-huffman default").size(), file_with("-huffman optimal").size());
}

TEST_P(MjpegEncoder, ToneMapsHdr) {
  ffmpeg(hdr_clip(1000, 1) + "in.mp4");
  encode("in.mp4", "-update 1 out.jpg");
  scale("in.mp4 -o command.jpg");
  const Description planes("yuvj420p", 160, 144);
  EXPECT_LT(mean_difference(decode("out.jpg", planes).at(0), decode("command.jpg", planes).at(0)),
            1);
}

INSTANTIATE_TEST_SUITE_P(On, MjpegEncoder, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
