// What libjpeg-turbo does for the encoder.
#pragma once

#include "jpeg/encode/encoder.hpp"

namespace gs::jpeg::encode {

// In the order of coding. Slot 0 is luma's, and 1 chroma's.
using QuantiserSteps = std::array<uint8_t, kBlockSamples>;
const QuantiserSteps& quantiser_steps(int quality, int slot);

// From a source in host memory.
void encode_with_libjpeg(Job& job);

// From what TransformSamples has made.
void write_coefficients(Job& job, const int16_t* coefficients);

}  // namespace gs::jpeg::encode
