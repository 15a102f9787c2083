#include "hosts/harness/dolby_vision.hpp"

#include <bit>
#include <cstdint>
#include <regex>
#include <vector>

namespace gpuscale::test {
namespace {

class BitWriter {
 public:
  void put(int count, unsigned value) {
    while (count-- > 0) bits_.push_back(((value >> count) & 1) != 0);
  }

  void put_golomb(unsigned value) {
    put(2 * static_cast<int>(std::bit_width(value + 1)) - 1, value + 1);
  }

  void align() { bits_.resize((bits_.size() + 7) / 8 * 8); }

  // Padded with zeros.
  std::string bytes() const {
    std::string result((bits_.size() + 7) / 8, '\0');
    for (size_t i = 0; i < bits_.size(); ++i) result[i / 8] |= bits_[i] ? 0x80 >> i % 8 : 0;
    return result;
  }

 private:
  std::vector<bool> bits_;
};

std::string nal_unit(int type, const std::string& payload) {
  std::string unit = {0, 0, 0, 1, static_cast<char>(type << 1), 1};
  for (const char byte : payload) {
    if (unit.ends_with(std::string(2, 0)) && static_cast<uint8_t>(byte) <= 3) unit += '\3';
    unit += byte;
  }
  return unit;
}

// As in MPEG-2's sections.
std::string checksum_of(const std::string& bytes) {
  uint32_t sum = UINT32_MAX;
  for (const char byte : bytes) {
    sum ^= uint32_t{static_cast<uint8_t>(byte)} << 24;
    for (int bit = 0; bit < 8; ++bit) sum = sum << 1 ^ (sum >> 31 != 0 ? 0x04C11DB7 : 0);
  }
  BitWriter writer;
  writer.put(32, sum);
  return writer.bytes();
}

constexpr int kFractionBits = 23;

void put_header(BitWriter& rpu, int profile, bool has_matrices) {
  const bool is_ipt = profile == 5;
  rpu.put(6, 2);               // type
  rpu.put(11, 18);             // format
  rpu.put(4, is_ipt ? 0 : 1);  // profile
  rpu.put(4, 0);               // level
  rpu.put(4, 0b1000);          // sequence information follows, with fixed-point coefficients
  rpu.put_golomb(kFractionBits);
  rpu.put(2, 1);               // normalised
  rpu.put(1, is_ipt ? 1 : 0);  // the base layer is full range
  for (const unsigned depth : {10, 10, 12}) rpu.put_golomb(depth - 8);
  rpu.put(6, 1);  // no resampling, compression or residual
  rpu.put(1, has_matrices ? 1 : 0);
  rpu.put(1, 0);  // a new mapping
}

// One straight line for each channel, which changes nothing.
void put_mapping(BitWriter& rpu) {
  for (int id = 0; id < 3; ++id) rpu.put_golomb(0);
  for (int channel = 0; channel < 3; ++channel) {
    rpu.put_golomb(0);  // two pivots
    rpu.put(10, 0);
    rpu.put(10, 1023);
  }
  for (int partitions = 0; partitions < 2; ++partitions) rpu.put_golomb(0);
  for (int channel = 0; channel < 3; ++channel) {
    rpu.put(3, 0b110);  // a polynomial of the first order
    for (const unsigned whole : {0, 1}) {
      rpu.put_golomb(whole);
      rpu.put(kFractionBits, 0);
    }
  }
}

void put_display_metadata(BitWriter& rpu) {
  for (int id = 0; id < 3; ++id) rpu.put_golomb(0);
  for (const int weight : {8192, 0, 12080, 8192, -1348, -4681, 8192, 15412, 0}) rpu.put(16, weight);
  for (const unsigned offset : {0, 1 << 27, 1 << 27}) rpu.put(32, offset);
  // From BT.2020 to LMS, as profile 8 has it.
  for (const int weight : {7222, 8771, 390, 2654, 12430, 1300, 0, 422, 15962}) rpu.put(16, weight);
  for (const unsigned word : {0xFFFF, 0, 0, 0, 0}) rpu.put(16, word);  // PQ
  rpu.put(5, 12);                                                      // bits
  rpu.put(6, 1);                                                       // full range
  rpu.put(24, 3079);                                                   // from 0 to 1000 nits
  rpu.put(10, 42);                                                     // inches

  rpu.put_golomb(1);  // one block follows
  rpu.align();
  rpu.put_golomb(7);  // its bytes
  rpu.put(8, 5);      // the active area
  for (const unsigned bar : {4, 8, 12, 16}) rpu.put(13, bar);
  rpu.put(4, 0);
}

}  // namespace

std::string with_dolby_vision_rpu(const std::string& hevc, int profile, bool has_matrices) {
  BitWriter rpu;
  put_header(rpu, profile, has_matrices);
  put_mapping(rpu);
  if (has_matrices) put_display_metadata(rpu);
  return hevc + nal_unit(62, '\x19' + rpu.bytes() + checksum_of(rpu.bytes()) + '\x80');
}

std::array<int, 4> bars_in_last_rpu(const std::string& hevc) {
  const std::string plain = std::regex_replace(hevc, std::regex(R"((\x00\x00)\x03)"), "$1");
  // The bars, the block's padding and the RPU's, the checksum and the end mark.
  constexpr int kBitsFromEnd = 4 * 13 + 4 + 1 + 32 + 8;
  size_t bit = 8 * (plain.rfind('\x80') + 1) - kBitsFromEnd;
  std::array<int, 4> bars{};
  for (int& bar : bars) {
    for (int count = 0; count < 13; ++count, ++bit)
      bar = bar << 1 | (plain.at(bit / 8) >> (7 - bit % 8) & 1);
  }
  return bars;
}

std::string with_hdr10_plus(std::string hevc) {
  BitWriter message;
  for (const unsigned byte : {0xB5, 0, 0x3C, 0, 1, 4, 1}) message.put(8, byte);  // who, and what
  message.put(2, 2);                                                             // windows
  for (const unsigned place : {16, 32, 80, 96, 48, 64}) message.put(16, place);
  message.put(8, 0);  // the ellipses' angle
  for (const unsigned axis : {8, 16, 12}) message.put(16, axis);
  message.put(1, 0);
  message.put(28, 400 << 1);  // the display's nits, and no table
  for (int window = 0; window < 2; ++window) {
    for (const unsigned level : {9000, 8000, 7000, 1234}) message.put(17, level);
    message.put(14, 0);  // no percentiles, and no bright pixels
  }
  message.put(5, 0);  // no table, curves or weights of saturation
  const std::string bytes = message.bytes();
  const std::string first_slice = {0, 0, 1, 20 << 1, 1};
  return hevc.insert(
      hevc.find(first_slice),
      nal_unit(39, std::string{4, static_cast<char>(bytes.size())} + bytes + '\x80'));
}

std::string with_dolby_vision_record(std::string mp4, int profile) {
  BitWriter record;
  record.put(16, 0x100);  // version 1.0
  record.put(7, profile);
  record.put(6, 1);                        // level
  record.put(3, 0b101);                    // an RPU and a base layer
  record.put(8, profile == 5 ? 0 : 0x10);  // compatible with nothing, or with HDR10
  const std::string box = "dvcC" + record.bytes();
  return mp4.replace(mp4.rfind("btrt"), box.size(), box);
}

}  // namespace gpuscale::test
