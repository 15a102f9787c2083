// Subtitles that are drawn on the frames.
#include "hosts/harness/film_test.hpp"
#include "hosts/harness/subtitles.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;

class CliBurn : public FilmTest {
 protected:
  // Three grey seconds at two frames a second, with the box as a picture and as a drawing.
  void make_film(const std::string& source = "color=gray:s=320x180:r=2:d=3") const {
    write_file(folder() / "box.sup", picture_subtitles());
    write_file(folder() / "box.ass", drawn_subtitles());
    ffmpeg("-copyts -f lavfi -i " + source +
           " -i box.sup -i box.ass -map 0 -map 1 -map 2 -c:s copy -metadata:s:s:0 language=eng "
           "-metadata:s:s:1 language=fin -preset ultrafast in.mkv");
  }

  // Left, top, width and height of what is nearer to white than to grey; empty for nothing.
  static std::vector<int> bright_box(const Grid<float>& luma, float threshold = 180) {
    int left = luma.width;
    int top = luma.height;
    int right = -1;
    int bottom = -1;
    for (int y = 0; y < luma.height; ++y) {
      for (int x = 0; x < luma.width; ++x) {
        if (luma.at(x, y) < threshold) continue;
        left = std::min(left, x);
        top = std::min(top, y);
        right = std::max(right, x);
        bottom = y;
      }
    }
    return right < 0 ? std::vector<int>()
                     : std::vector{left, top, right + 1 - left, bottom + 1 - top};
  }

  // A letter for each frame.
  std::string when_shown(const std::string& file) const {
    std::string shown;
    for (const Grid<float>& luma : lumas(file)) shown += bright_box(luma).empty() ? '.' : '#';
    return shown;
  }
};

TEST_P(CliBurn, TextAndPicturesAreAtTheirTimeAndPlaceOnEveryRung) {
  make_film();
  for (const std::string which : {"1", "fi", "box.sup", "box.ass"}) {
    SCOPED_TRACE(which);
    convert("in.mkv --size 320x180,640x360 -o {width}.y4m -q --burn-subtitles " + which);
    EXPECT_EQ(when_shown("320.y4m"), "..##..");
    EXPECT_THAT(bright_box(lumas("320.y4m")[2]), ElementsAre(80, 150, 160, 20));
    EXPECT_THAT(bright_box(lumas("640.y4m")[3]), ElementsAre(160, 300, 320, 40));
    EXPECT_EQ(lumas("640.y4m")[3].at(320, 320), 235);

    convert("in.mkv --start 0.5 --fps 4 -o late.y4m -q --burn-subtitles " + which);
    EXPECT_EQ(when_shown("late.y4m"), "..####....");
  }
}

TEST_P(CliBurn, APictureThatIsShownAtTheExcerptsStartStaysForItsOwnTime) {
  make_film();
  ffmpeg("-copyts -fix_sub_duration -i in.mkv -map 0:v -map 0:s:0 -c:v copy -c:s dvdsub dvd.mkv");
  for (const std::string file : {"in.mkv", "dvd.mkv"}) {
    convert(file + " --start 1.5 --burn-subtitles 1 -q -o out.y4m");
    EXPECT_EQ(when_shown("out.y4m"), "#..") << file;
  }
}

TEST_P(CliBurn, VobSubIsNamedByEitherOfItsFiles) {
  make_film();
  ffmpeg("-copyts -fix_sub_duration -i in.mkv -map 0:s:0 -c:s dvdsub -f vob box.sub");
  write_file(
      folder() / "box.idx",
      "# VobSub index file, v7\nsize: 1920x1080\npalette: 000000, ffffff, ffffff, ffffff, "
      "ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, ffffff, "
      "ffffff\nid: en, index: 0\ntimestamp: 00:00:01:000, filepos: 000000000\n");
  for (const std::string file : {"box.idx", "box.sub"}) {
    convert("in.mkv -q -o out.y4m --burn-subtitles " + file);
    EXPECT_EQ(when_shown("out.y4m"), "..##..") << file;
  }
}

TEST_P(CliBurn, TheBurntTrackIsNotCarriedTooUnlessItIsNamed) {
  make_film();
  convert("in.mkv --burn-subtitles en -o out.mkv");
  EXPECT_THAT(values("out.mkv", "stream=codec_name", "s"), ElementsAre("ass"));
  convert("in.mkv --burn-subtitles en --subtitles 1 -o out.mkv");
  EXPECT_THAT(values("out.mkv", "stream=codec_name", "s"), ElementsAre("hdmv_pgs_subtitle"));
}

TEST_P(CliBurn, APictureStaysInViewWhereTheFilmHasLostItsBars) {
  make_film("color=gray:s=384x160:r=2:d=3");
  convert("in.mkv --burn-subtitles 1 -q -o out.y4m");
  EXPECT_THAT(bright_box(lumas("out.y4m")[2]), ElementsAre(96, 130, 192, 24));
}

// 203 nits are code 573 of PQ. The codes beside the box show that no bit was lost.
TEST_P(CliBurn, InHdrWhiteIsThatOfSdr) {
  make_film(
      "color=s=320x180:r=2:d=3,format=yuv420p10le,geq=301:512:512,setparams=range=tv:"
      "colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084");
  for (const std::string which : {"1", "2"}) {
    convert("in.mkv --codec ffv1 --subtitles none -o out.mkv --burn-subtitles " + which);
    const Grid<float> luma = lumas("out.mkv").at(2);
    EXPECT_NEAR(luma.at(160, 160), 573, 1);
    EXPECT_EQ(luma.at(160, 100), lumas("in.mkv").at(2).at(160, 100));
  }
}

TEST_P(CliBurn, AColourIsMixedByItsAlpha) {
  make_film();
  write_file(folder() / "red.ass", drawn_subtitles("800000FF"));
  for (const std::string type : {"png", "jpg"}) {
    convert("in.mkv --burn-subtitles red.ass -o {frame}." + type);
    const Picture frame = decode("000003." + type, {"rgb24", 320, 180}).at(0);
    EXPECT_NEAR(frame.channels[0].at(160, 160), 191, 3);
    EXPECT_NEAR(frame.channels[1].at(160, 160), 64, 3);
    EXPECT_NEAR(frame.channels[2].at(160, 160), 64, 3);
  }
}

TEST_P(CliBurn, TextIsTheSameHoweverItsFileIsSaved) {
  make_film();
  const std::string text = "1\r\n00:00:01,000 --> 00:00:02,000\r\nÉté\r\n";
  write_file(folder() / "plain.srt", text);
  write_file(folder() / "marked.srt", "\xef\xbb\xbf" + text);
  sh("iconv -f utf-8 -t utf-16 plain.srt >wide.srt; iconv -f utf-8 -t latin1 plain.srt >old.srt");
  convert("in.mkv --burn-subtitles plain.srt -q -o plain.y4m");
  if (sh("fc-list 2>/dev/null || true").empty()) GTEST_SKIP() << "This machine has no font";
  EXPECT_EQ(when_shown("plain.y4m"), "..##..");
  sh(R"(tr -d '\n' <plain.srt >mac.srt)");
  write_file(folder() / "mac.vtt", "WEBVTT\r\r00:00:01.000 --> 00:00:02.000\rÉté\r");
  ffmpeg("-i plain.srt plain.ass");
  sh(R"(tr -d '\r' <plain.ass | tr '\n' '\r' >mac.ass)");
  sh(R"((printf '\377\376' && iconv -f UTF-8 -t UTF-16LE mac.ass) >little.ass)");
  sh(R"((printf '\376\377' && iconv -f UTF-8 -t UTF-16BE mac.ass) >big.ass)");
  for (const std::string file :
       {"marked.srt", "wide.srt", "mac.srt", "mac.vtt", "mac.ass", "little.ass", "big.ass"}) {
    convert("in.mkv -q -o out.y4m --burn-subtitles " + file);
    EXPECT_EQ(frame_sums("out.y4m"), frame_sums("plain.y4m")) << file;
  }
  expect_failure("in.mkv -q --burn-subtitles old.srt -o old.mkv", kFailed,
                 "neither UTF-8 nor UTF-16");
  ffmpeg("-i in.mkv -i old.srt -map 0:v -map 1 -c copy both.mkv");
  expect_failure("both.mkv -q --burn-subtitles 1 -o old.mkv", kFailed, "neither UTF-8 nor UTF-16");
}

TEST_P(CliBurn, WhatIsNotThereIsNamed) {
  make_film();
  write_file(folder() / "empty.srt", "");
  expect_failure("in.mkv -q --burn-subtitles sv -o out.mkv", kFailed, "only 1 (en), 2 (fi)");
  expect_failure("in.mkv -q --burn-subtitles none.srt -o out.mkv", kFailed,
                 "cannot read the subtitles none.srt");
  expect_failure("in.mkv -q --burn-subtitles empty.srt -o out.mkv", kFailed,
                 "empty.srt: the file is empty");
  expect_failure("in.mkv -q --burn-subtitles 1 -o out.png", kWrongUsage, "{frame}");
}

TEST_P(CliBurn, WhatWouldBeDrawnWronglyIsNamed) {
  make_film();
  ffmpeg("-display_rotation 90 -i in.mkv -map v -c copy turned.mp4");
  expect_failure("turned.mp4 -q --no-autorotate --burn-subtitles box.ass -o out.mp4", kFailed,
                 "leave out --no-autorotate");
  convert("turned.mp4 --burn-subtitles box.ass -o out.mp4");
  // Unicode has not assigned this letter.
  write_file(folder() / "odd.srt", "1\n00:00:00,000 --> 00:00:02,000\n\U00050000\n");
  EXPECT_THAT(
      split(convert("in.mkv --burn-subtitles odd.srt --size 320x180,160x144 -o {width}.mkv").err,
            '\n'),
      ElementsAre(testing::HasSubstr("no installed font")));
}

INSTANTIATE_TEST_SUITE_P(, CliBurn, kBackends, name_of_backend);

}  // namespace
}  // namespace gpuscale::test
