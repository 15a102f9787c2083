// What libjpeg-turbo does for the decoder. Each call throws GPUSCALE_ERROR_DAMAGED for a bad file.
#pragma once

#include "jpeg/decoder.hpp"
#include "jpeg/huffman_tables.hpp"

namespace gs::jpeg {

// The example tables of T.81 annex K: 0 for luma, 1 for chroma.
TablePair standard_tables(int slot);

// Writes the job's pixels to `output`, in host memory. If `lenient`, damage goes to the job's
// message instead.
void decode_with_libjpeg(Job& job, const Frame& output, bool lenient);

// Where one component's go: its whole blocks, row by row.
struct ComponentCoefficients {
  int16_t* blocks = nullptr;
  uint16_t* quantiser = nullptr;
};

// False if the file leaves out low frequencies, which libjpeg would estimate.
bool read_coefficients(const Job& job, std::span<const ComponentCoefficients> components);

}  // namespace gs::jpeg
