// For the Windows plugin, which only scales.
#include "cuda/jpeg/decoder.hpp"
#include "cuda/jpeg/encoder.hpp"

namespace gs::cuda {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it
std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(std::shared_ptr<const Gpu> /*gpu*/,
                                                 const Options& /*options*/) {
  throw unsupported("this gpuscale was built without its JPEG decoder");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it
std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(std::shared_ptr<const Gpu> /*gpu*/,
                                                         const Options& /*options*/) {
  throw unsupported("this gpuscale was built without its JPEG encoder");
}

}  // namespace gs::cuda
