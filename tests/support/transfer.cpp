#include "support/transfer.hpp"

#include <gpuscale/gpuscale.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuscale::test {
namespace {

constexpr double kPqM1 = 2610.0 / 16384;
constexpr double kPqM2 = 2523.0 / 4096 * 128;
constexpr double kPqC1 = 3424.0 / 4096;
constexpr double kPqC2 = 2413.0 / 4096 * 32;
constexpr double kPqC3 = 2392.0 / 4096 * 32;

// ITU-R BT.2100.
constexpr double kHlgA = 0.17883277;
constexpr double kHlgB = 0.28466892;
constexpr double kHlgC = 0.55991073;
constexpr double kHlgGamma = 1.2;
constexpr double kHlgPeak = 1000 / kWhiteNits;

double exponent_of(int curve) {
  static const std::map<int, double> exponents = {
      {GPUSCALE_TRANSFER_BT709, 2.4}, {4, 2.2}, {5, 2.8}, {GPUSCALE_TRANSFER_LINEAR, 1}};
  return exponents.at(curve);
}

}  // namespace

double pq_signal(double nits) {
  const double power = std::pow(nits / 10000, kPqM1);
  return std::pow((kPqC1 + kPqC2 * power) / (1 + kPqC3 * power), kPqM2);
}

double pq_nits(double signal) {
  const double root = std::pow(signal, 1 / kPqM2);
  return 10000 * std::pow(std::max(root - kPqC1, 0.0) / (kPqC2 - kPqC3 * root), 1 / kPqM1);
}

Transfer::Transfer(int transfer, int primaries)
    : curve_(curve_of(transfer)), luminance_weights_(luminance_weights(primaries)) {}

int Transfer::curve_of(int transfer) {
  for (const int shown_by_bt1886 : {6, 7, 11, 12, 14, 15}) {
    if (transfer == shown_by_bt1886) return GPUSCALE_TRANSFER_BT709;
  }
  return transfer;
}

double Transfer::decode_one(double signal) const {
  switch (curve_) {
    case GPUSCALE_TRANSFER_SRGB:
      return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
    case GPUSCALE_TRANSFER_PQ:
      return pq_nits(std::min(signal, 1.0)) / kWhiteNits;
    case GPUSCALE_TRANSFER_HLG:
      if (signal <= 0.5) return signal * signal / 3;
      return (std::exp((std::min(signal, 1.0) - kHlgC) / kHlgA) + kHlgB) / 12;
    default:
      return std::pow(signal, exponent_of(curve_));
  }
}

double Transfer::encode_one(double light) const {
  switch (curve_) {
    case GPUSCALE_TRANSFER_SRGB:
      return light <= 0.0031308 ? light * 12.92 : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    case GPUSCALE_TRANSFER_PQ:
      return pq_signal(light * kWhiteNits);
    case GPUSCALE_TRANSFER_HLG:
      return light <= 1.0 / 12 ? std::sqrt(3 * light)
                               : kHlgA * std::log(12 * light - kHlgB) + kHlgC;
    default:
      return std::pow(light, 1 / exponent_of(curve_));
  }
}

Triple Transfer::decode(Triple signal) const {
  for (double& value : signal) value = decode_one(std::max(value, 0.0));
  if (curve_ != GPUSCALE_TRANSFER_HLG) return signal;
  return scaled(signal, kHlgPeak * std::pow(dot(luminance_weights_, signal), kHlgGamma - 1));
}

Triple Transfer::encode(Triple light) const {
  for (double& value : light) value = std::max(value, 0.0);
  const double luminance = dot(luminance_weights_, light) / kHlgPeak;
  if (curve_ == GPUSCALE_TRANSFER_HLG && luminance > 0) {
    light = scaled(light, std::pow(luminance, (1 - kHlgGamma) / kHlgGamma) / kHlgPeak);
  }
  for (double& value : light) value = encode_one(value);
  return light;
}

}  // namespace gpuscale::test
