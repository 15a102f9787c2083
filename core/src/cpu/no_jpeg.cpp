// For the Windows plugin, which only scales.
#include "cpu/jpeg_decoder.hpp"
#include "cpu/jpeg_encoder.hpp"

namespace gs::cpu {

std::unique_ptr<jpeg::Decoder> make_jpeg_decoder(const Options& /*options*/) {
  throw unsupported("this gpuscale was built without its JPEG decoder");
}

std::unique_ptr<jpeg::encode::Encoder> make_jpeg_encoder(const Options& /*options*/) {
  throw unsupported("this gpuscale was built without its JPEG encoder");
}

}  // namespace gs::cpu
