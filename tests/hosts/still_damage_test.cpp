// Cut and corrupt stills of each type.
#include "hosts/harness/still_test.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

class StillDamage : public StillTest, public testing::WithParamInterface<std::string> {
 protected:
  std::string make_sound_file() const {
    const std::string file = "sound." + GetParam();
    sh(concat("mkdir in && ", GetParam() == "ico" ? "convert" : "vips copy", " rgba.png ", file));
    return read_file(folder() / file);
  }

  void put(const std::string& name, const std::string& bytes) const {
    write_file(folder() / "in" / (name + '.' + GetParam()), bytes);
  }

  Outcome convert_all() const { return try_gpuscale("in --backend cpu -o out/{name}.ppm"); }
};

TEST_P(StillDamage, ACutFileIsNamedAndTheRestAreWritten) {
  const std::string sound = make_sound_file();
  put("sound", sound);
  const std::array percents = {1, 10, 50, 90};
  for (const int percent : percents)
    put("cut" + std::to_string(percent), sound.substr(0, sound.size() * percent / 100));
  const Outcome outcome = convert_all();
  EXPECT_EQ(outcome.exit_code, kFailed) << outcome;
  EXPECT_THAT(files_under("out"), testing::ElementsAre("sound.ppm")) << outcome;
  for (const int percent : percents)
    EXPECT_EQ(count_lines_with(outcome.err, "in/cut" + std::to_string(percent) + '.'), 1)
        << outcome;
}

TEST_P(StillDamage, EveryAlteredFileIsWrittenOrNamed) {
  constexpr int kFiles = 60;
  const std::string sound = make_sound_file();
  const auto last = static_cast<int>(sound.size() - 1);
  Random random(19);
  for (int index = 0; index < kFiles; ++index) {
    std::string bytes = sound;
    // Headers are at either end.
    const int at = random.between(0, random.one_in(3) ? last : std::min(last, 200));
    bytes[random.one_in(4) ? last - at : at] = static_cast<char>(random.between(0, 255));
    put(std::to_string(index), bytes);
  }
  const Outcome outcome = convert_all();
  ASSERT_THAT(outcome.exit_code, testing::AnyOf(0, kFailed)) << outcome;
  for (int index = 0; index < kFiles; ++index) {
    const std::string name = std::to_string(index);
    EXPECT_TRUE(exists(folder() / "out" / (name + ".ppm")) ||
                count_lines_with(outcome.err, "in/" + name + '.') == 1)
        << name << outcome;
  }
  for (const std::string& line : split(outcome.err, '\n'))
    EXPECT_THAT(line, testing::StartsWith("gpuscale: "));
}

using StillHole = StillTest;

TEST_F(StillHole, NeverBecomesABlankPart) {
  for (const std::string type : {"heic", "avif", "jxl", "webp", "png", "gif"}) {
    sh("vips copy rgb.png in." + type);
    std::string bytes = read_file(folder() / ("in." + type));
    std::fill(bytes.end() - std::ssize(bytes) / 4, bytes.end() - (type == "gif" ? 2 : 0), '\0');
    write_file(folder() / ("in." + type), bytes);
    expect_failure(concat("in.", type, " --backend cpu -o out.gif"), kFailed, "in." + type);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, StillDamage,
                         testing::Values("png", "tif", "webp", "heic", "avif", "jxl", "ico"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace gpuscale::test
