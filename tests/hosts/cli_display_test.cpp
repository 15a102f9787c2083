// A picture is shown as its source was: its shape, its colours and what else tells a player.
#include "hosts/harness/film_test.hpp"

namespace gpuscale::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CliDisplay : public FilmTest {
 protected:
  // The width and the height of what is bright.
  static std::pair<int, int> lit_size(const Grid<float>& luma) {
    std::pair size(0, 0);
    for (int x = 0; x < luma.width; ++x) size.first += luma.at(x, luma.height / 2) > 128 ? 1 : 0;
    for (int y = 0; y < luma.height; ++y) size.second += luma.at(luma.width / 2, y) > 128 ? 1 : 0;
    return size;
  }

  // With an equirectangular projection in the place of a tag of the same length.
  void make_spherical(const std::string& file) const {
    using namespace std::string_literals;
    ffmpeg(
        "-f lavfi -i testsrc2=s=320x160:d=0.2 -write_crc32 0 -metadata:s:v "
        "stereo_mode=top_bottom " +
        file);
    std::string film = read_file(folder() / file);
    const size_t place =
        film.find("\x55\xb0", film.find("\x53\xb8\x81"));  // the colour, after the stereo mode
    const size_t size = 3 + (film[place + 2] & 0x7f);
    ASSERT_GE(size, 7);
    std::string projection = {0x76, 0x70, film[place + 2],
                              0x76, 0x71, static_cast<char>(0x80 | (size - 6))};
    projection.resize(size - 1);
    write_file(folder() / file, film.replace(place, size, projection + '\1'));
  }
};

TEST_P(CliDisplay, EachPartKeepsItsShapeWhenTheAspectRatioChanges) {
  sh("for shape in 4/3 16/9; do ffmpeg -v error -f lavfi -i "
     "color=white:s=360x288:d=0.2,setdar=$shape "
     "-c:v mpeg2video ${shape%/*}.ts; done; cat 4.ts 16.ts >widens.ts; cat 16.ts 4.ts >narrows.ts");
  convert("widens.ts -o out.mp4");
  EXPECT_THAT(values("out.mp4", "frame=sample_aspect_ratio"), Each("16:15"));
  EXPECT_EQ(lit_size(lumas("out.mp4").front()), std::pair(360, 288));
  EXPECT_EQ(lit_size(lumas("out.mp4").back()), std::pair(360, 216));
  convert("narrows.ts --size 320x180 -o out.y4m");
  EXPECT_EQ(lit_size(lumas("out.y4m").front()), std::pair(320, 180));
  EXPECT_EQ(lit_size(lumas("out.y4m").back()), std::pair(240, 180));
}

TEST_P(CliDisplay, AStillHasSquarePixels) {
  ffmpeg("-f lavfi -i testsrc2=s=360x288:d=0.04,setdar=16/9 in.mkv");
  for (const auto& [options, width, height] :
       {std::tuple{"--size 320x-2", "320", "180"},
        {"", "512", "288"},
        {"--factor 0.5", "256", "144"},
        {"--size 160x160 --fit inside", "160", "90"},
        {"--size 900x-1 --no-enlarge", "512", "288"},
        {"--crop 180x288 --rotate 90 --size -1x256", "288", "256"}}) {
    for (const std::string output : {"out.webp", "out.png", "out.jpg", "out.gif"}) {
      convert("in.mkv -o " + output + ' ' + options);
      EXPECT_THAT(values(output, "stream=width,height,sample_aspect_ratio"),
                  ElementsAre(width, height, testing::AnyOf("1:1", "N/A")))
          << options << " to " << output;
    }
  }
}

TEST_P(CliDisplay, AChangeOfRangeOrMatrixIsConvertedAfterAnUntaggedStart) {
  // One orange, as BT.601 in limited range with no tag, and then in other codes.
  for (const std::string later :
       {"out_range=pc:out_color_matrix=bt601", "out_range=tv:out_color_matrix=bt709"}) {
    sh("part() { ffmpeg -v error -f lavfi -i "
       "color=#d08030:s=160x144:d=0.2,format=rgb24,scale=$1,format=yuv420p,$2 -qp 4 -bf 0 -f h264 "
       "-; };"
       "{ part out_color_matrix=bt601 setparams=range=unknown:colorspace=unknown; part " +
       later + " null; } >in.h264");
    convert("in.h264 -o out.mkv --codec ffv1");
    EXPECT_THAT(values("out.mkv", "stream=color_space"), ElementsAre("unknown"));
    const std::vector<Picture> frames = decode("out.mkv", {"yuv420p", 160, 144});
    expect_near(frames.back(), frames.front(), 1);

    sh("cat in.h264 in.h264 >twice.h264");
    convert("twice.h264 -o out.mkv --codec ffv1");
    for (const Picture& frame : decode("out.mkv", {"yuv420p", 160, 144}))
      expect_near(frame, frames.front(), 1);
  }
}

TEST_P(CliDisplay, AProjectionAndAStereoLayoutAreCarriedWhereTheyHold) {
  set_variable("ASAN_OPTIONS=exitcode=66:fast_unwind_on_malloc=0");  // to tell a known leak
  make_spherical("in.mkv");
  const auto hints_in = [&](const std::string& file) {
    return values(file, "stream_side_data=projection,type");
  };
  const auto both = testing::UnorderedElementsAre("equirectangular", "top and bottom");
  ASSERT_THAT(hints_in("in.mkv"), both);
  for (const std::string output : {"out.mp4", "out.mkv", "out.webm"}) {
    EXPECT_EQ(convert("in.mkv --factor 0.5 -o " + output).err, "");
    EXPECT_THAT(hints_in(output), both) << output;
  }
  EXPECT_THAT(
      split(convert("in.mkv -o out.y4m").err, '\n'),
      ElementsAre(HasSubstr("projection, which .y4m cannot hold"), HasSubstr("stereo layout")));
  EXPECT_THAT(convert("in.mkv --crop 320x80+0+0 -o out.mkv").err, HasSubstr("no longer holds"));
  EXPECT_THAT(hints_in("out.mkv"), IsEmpty());
}

TEST_P(CliDisplay, ALoopCountIsCarried) {
  using namespace std::string_literals;
  const std::string clip = "-f lavfi -i testsrc2=s=32x32:d=0.2 ";
  const auto loop_of = [&](const std::string& input) {
    convert(input + " -o out.gif");
    const std::string gif = read_file(folder() / "out.gif");
    const size_t place = gif.find("NETSCAPE2.0");
    return place == std::string::npos ? -1 : gif[place + 13];
  };
  for (const int loop : {-1, 0, 3}) {
    ffmpeg(clip + "-loop " + std::to_string(loop) + " in.gif");
    EXPECT_EQ(loop_of("in.gif"), loop);
  }
  ffmpeg(clip + "-plays 2 in.apng");
  EXPECT_EQ(loop_of("in.apng"), 1);
  convert("in.gif -o out.apng");
  EXPECT_THAT(read_file(folder() / "out.apng"), HasSubstr("acTL\0\0\0\5\0\0\0\4"s));
  EXPECT_THAT(convert("in.gif -o out.mkv").err, HasSubstr("leaving out the loop count"));
}

TEST_P(CliDisplay, ExchangedViewsAreCarriedOrSaidToBeLost) {
  ffmpeg("-f lavfi -i testsrc2=s=160x144:d=0.2 -metadata:s:v stereo_mode=bottom_top in.mkv");
  EXPECT_EQ(convert("in.mkv -o out.mkv").err, "");
  EXPECT_THAT(values("out.mkv", "stream_side_data=inverted"), ElementsAre("1"));
  EXPECT_THAT(convert("in.mkv -o out.mp4").err, HasSubstr("leaving out the stereo layout"));
}

TEST_P(CliDisplay, APictureFromAPipeIsAsItsFile) {
  for (const std::string file : {"in.png", "in.jpg", "in.webp", "in.tiff", "in.bmp", "in.exr"}) {
    make_picture("testsrc2=s=160x144", file);
    convert(file + " -o file.png");
    convert_piped(file, "-o pipe.png");
    EXPECT_EQ(frame_sums("pipe.png"), frame_sums("file.png")) << file;
  }
  for (const std::string codec : {"png", "mjpeg"}) {
    ffmpeg("-f lavfi -i testsrc2=s=160x144:d=0.2 -f image2pipe -c:v " + codec + " many");
    convert_piped("many", "-o out.mkv");
    EXPECT_EQ(times("out.mkv").size(), 5) << codec;
  }
}

TEST_P(CliDisplay, AlphaGoesToOpenExrAndBack) {
  make_picture("color=#c08040@0.5:s=16x16,format=rgba", "in.png");
  convert("in.png -o out.exr");
  convert("out.exr --format rgba --dither none -o out.png");
  EXPECT_EQ(frame_sums("out.png"), frame_sums("in.png"));
}

INSTANTIATE_TEST_SUITE_P(On, CliDisplay, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
