#include "hosts/harness/dolby_vision.hpp"

#include <bit>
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

  // Padded with zeros.
  std::string bytes() const {
    std::string result((bits_.size() + 7) / 8, '\0');
    for (size_t i = 0; i < bits_.size(); ++i) result[i / 8] |= bits_[i] ? 0x80 >> i % 8 : 0;
    return result;
  }

 private:
  std::vector<bool> bits_;
};

constexpr int kFractionBits = 13;

void put_header(BitWriter& rpu, int profile) {
  const bool is_ipt = profile == 5;
  rpu.put(8, 25);              // prefix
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
  rpu.put(2, 0);  // no display metadata, and a new mapping
}

// One straight line for each channel. No constant is zero, so no start code can appear.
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
      rpu.put(kFractionBits, 1);
    }
  }
}

}  // namespace

std::string with_dolby_vision_rpu(const std::string& hevc, int profile) {
  BitWriter rpu;
  rpu.put(32, 1);            // start code
  rpu.put(16, 62 << 9 | 1);  // NAL header
  put_header(rpu, profile);
  put_mapping(rpu);
  return hevc + rpu.bytes() + "CRC!\x80";  // FFmpeg checks the sum only on request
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
