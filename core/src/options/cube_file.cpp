#include "options/cube_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "options/option_text.hpp"

namespace gs {
namespace {

constexpr int kLargestCube = 129;
constexpr int kLongestCurve = 65536;
constexpr uintmax_t kMostFileBytes = 160 << 20;

using Triple = std::array<double, 3>;

struct Domain {
  Triple low{0, 0, 0};
  Triple high{1, 1, 1};
};

// Video's range, as a share of the full one.
constexpr double kVideoBlack = 64.0 / 1023;
constexpr double kVideoSpan = 876.0 / 1023;

// All that matters is ASCII. So the marks and the zeros of Unicode's encodings can simply go, and
// so can spaces that do not break.
std::string plain_text(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    if (code != 0)
      text += code == 0xa0 || code == 0xc2 || code == '\t' || code == 0x1a ? ' ' : byte;
  }
  return text.erase(0, text.find_first_not_of("\xef\xbb\xbf\xfe\xff"));
}

class CubeParser {
 public:
  explicit CubeParser(std::string_view name) : name_(name) {}

  void read_line(std::string_view line) {
    ++line_;
    rest_ = line.substr(0, line.find('#'));
    const std::string_view whole = rest_;
    std::string word(next_word());
    if (word.empty()) return;
    if (word.find_first_of("+-.0123456789") == 0) {
      rest_ = whole;
      read_entry();
    } else {
      for (char& letter : word)
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
      if (word == "TITLE") return;
      read_keyword(word);
    }
    if (!next_word().empty()) throw fault("there is more than expected");
  }

  Lut finish() && {
    if (expected_entries() == 0) throw fault("there is no LUT_1D_SIZE or LUT_3D_SIZE");
    if (lut_.entries.size() != expected_entries())
      throw fault("it ends after ", lut_.entries.size(), " entries of ", expected_entries());
    auto& [curves, cube] = lut_.grids;
    cube.first_entry = curves.size;
    place(curves, curves_domain_, takes_video_range_);
    place(cube, cube_domain_, takes_video_range_ && curves.size == 0);
    const int last_table = cube.size != 0 ? cube.first_entry : 0;
    for (LutEntry& entry :
         std::span(lut_.entries).subspan(gives_video_range_ ? last_table : lut_.entries.size())) {
      for (float& value : entry.rgb) value = static_cast<float>((value - kVideoBlack) / kVideoSpan);
    }
    return std::move(lut_);
  }

 private:
  template <class... Parts>
  Error fault(const Parts&... parts) const {
    return invalid_argument("invalid lut ", name_, ", line ", line_, ": ", parts...);
  }

  std::string_view next_word() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    const std::string_view word = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(word.size());
    return word;
  }

  // Some programs write the decimal comma of their locale, and some put one after each number.
  double next_number() {
    constexpr double kLargest = 1e9;
    std::string word(next_word());
    if (word.ends_with(',')) word.pop_back();
    std::ranges::replace(word, ',', '.');
    const auto number =
        parse_number<double>(std::string_view(word).substr(word.starts_with('+') ? 1 : 0));
    if (!number || !(std::abs(*number) <= kLargest))
      throw fault(word.empty() ? "a number is missing" : "expected a number");
    return *number;
  }

  Triple next_triple() { return {next_number(), next_number(), next_number()}; }

  size_t expected_entries() const {
    const size_t side = lut_.grids.cube.size;
    return lut_.grids.curves.size + side * side * side;
  }

  void read_entry() {
    if (lut_.entries.size() == expected_entries())
      throw fault(expected_entries() == 0 ? "an entry comes before LUT_1D_SIZE or LUT_3D_SIZE"
                                          : "there are more entries than the size allows");
    std::ranges::copy(next_triple(), lut_.entries.emplace_back().rgb);
  }

  void read_size(LutGrid& grid, int largest) {
    const double size = next_number();
    if (grid.size != 0 || !lut_.entries.empty())
      throw fault("the size comes twice, or after an entry");
    if (size < 2 || size > largest || size != std::floor(size))
      throw fault("expected a size from 2 to ", largest);
    grid.size = static_cast<int>(size);
  }

  void read_range(Domain& domain) {
    domain.low.fill(next_number());
    domain.high.fill(next_number());
  }

  void read_keyword(const std::string& word) {
    if (word == "LUT_1D_SIZE") {
      read_size(lut_.grids.curves, kLongestCurve);
    } else if (word == "LUT_3D_SIZE") {
      read_size(lut_.grids.cube, kLargestCube);
    } else if (word == "DOMAIN_MIN") {
      curves_domain_.low = cube_domain_.low = next_triple();
    } else if (word == "DOMAIN_MAX") {
      curves_domain_.high = cube_domain_.high = next_triple();
    } else if (word == "LUT_1D_INPUT_RANGE") {
      read_range(curves_domain_);
    } else if (word == "LUT_3D_INPUT_RANGE") {
      read_range(cube_domain_);
    } else if (word == "LUT_IN_VIDEO_RANGE") {
      takes_video_range_ = true;
    } else if (word == "LUT_OUT_VIDEO_RANGE") {
      gives_video_range_ = true;
    } else {
      throw fault("expected a keyword of the .cube format, or three numbers");
    }
  }

  void place(LutGrid& grid, const Domain& domain, bool takes_video_range) const {
    constexpr double kNarrowest = 1e-9;
    for (int channel = 0; channel < 3; ++channel) {
      const double width = domain.high[channel] - domain.low[channel];
      if (width < kNarrowest) throw fault("the domain's maximum is not above its minimum");
      const double scale = (grid.size - 1) / width;
      grid.scale[channel] = static_cast<float>(scale * (takes_video_range ? kVideoSpan : 1));
      grid.offset[channel] =
          static_cast<float>(scale * ((takes_video_range ? kVideoBlack : 0) - domain.low[channel]));
    }
  }

  std::string_view name_;
  int line_ = 0;
  std::string_view rest_;  // of the line
  Lut lut_;
  Domain curves_domain_;
  Domain cube_domain_;
  bool takes_video_range_ = false;
  bool gives_video_range_ = false;
};

}  // namespace

Lut parse_cube(std::string_view text, std::string_view name) {
  const std::string plain = plain_text(text);
  CubeParser parser(name);
  for (std::string_view rest = plain; !rest.empty();) {
    const auto length = static_cast<size_t>(
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin());
    parser.read_line(rest.substr(0, length));
    rest.remove_prefix(length);
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
  }
  return std::move(parser).finish();
}

Lut read_cube_file(std::string_view path) {
  const std::filesystem::path file(std::u8string(path.begin(), path.end()));
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw invalid_argument("cannot read the lut ", path, ": ", error.message());
  if (size > kMostFileBytes)
    throw invalid_argument("invalid lut ", path, ": it is larger than any .cube file");
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw invalid_argument("cannot read the lut ", path);
  return parse_cube(bytes, path);
}

}  // namespace gs
