#include "hosts/harness/mpeg2.hpp"

#include <bit>
#include <vector>

namespace gpuscale::test {
namespace {

using namespace std::string_literals;

const std::string kStartCode = "\0\0\1"s;

// Where each picture coding extension's own bytes start.
std::vector<size_t> find_pictures(const std::string& stream) {
  const std::string extension = kStartCode + '\xb5';
  std::vector<size_t> places;
  for (size_t at = stream.find(extension); at != std::string::npos;
       at = stream.find(extension, at + 1)) {
    if ((stream[at + 4] & 0xf0) == 0x80) places.push_back(at + 4);
  }
  return places;
}

char with_odd_parity(char letter) {
  return static_cast<char>(letter |
                           (std::popcount(static_cast<unsigned char>(letter)) % 2 == 0 ? 0x80 : 0));
}

}  // namespace

std::string with_soft_telecine(std::string stream) {
  constexpr int kTopFirst = 0x80;
  constexpr int kRepeats = 0x02;
  constexpr int kProgressive = 0x80;
  constexpr int kCycle[] = {kTopFirst | kRepeats, 0, kRepeats, kTopFirst};
  size_t picture = 0;
  for (const size_t place : find_pictures(stream)) {
    char& flags = stream[place + 3];
    flags = static_cast<char>((flags & ~(kTopFirst | kRepeats)) | kCycle[picture++ % 4]);
    stream[place + 4] = static_cast<char>(stream[place + 4] | kProgressive);
  }
  return stream;
}

std::string with_caption(const std::string& stream, std::string text) {
  if (text.size() % 2 != 0) text += '\0';
  std::string pairs = "\x14\x20\x14\x70" + text + "\x14\x2f";  // load, go to the last row, show
  pairs.resize(2 * size_t{40});
  pairs += "\x14\x2c";  // erase

  std::string edited;
  size_t done = 0;
  size_t pair = 0;
  for (const size_t place : find_pictures(stream)) {
    const size_t first_slice = stream.find(kStartCode, place);
    edited.append(stream, done, first_slice - done)
        .append(kStartCode)
        .append("\xb2GA94\x03\x41\xff\xfc");
    for (const size_t end = pair + 2; pair < end; ++pair)
      edited += with_odd_parity(pair < pairs.size() ? pairs[pair] : '\0');
    edited += '\xff';
    done = first_slice;
  }
  return edited.append(stream, done);
}

}  // namespace gpuscale::test
