#include "job/explanation.hpp"

#include "base/layouts.hpp"

namespace gpuscale::cli {

std::string explain_source(const VideoReader& reader, const SharedDevice& device,
                           const AVFrame& frame) {
  std::string text = "device: " + device.name() + "\ndecoder: " + reader.text() + '\n';
  if (frame.format == AV_PIX_FMT_CUDA) text += "copy:   host to device, the coded data only\n";
  return text;
}

std::string explain_rung(const Scaler& scaler, const SharedDevice& device, const AVFrame& source) {
  const OutputSpec& spec = scaler.spec();
  const bool is_on_gpu = device.is_gpu();
  std::string text;
  if (is_on_gpu && source.format != AV_PIX_FMT_CUDA) {
    text += "copy:   host to device through pinned memory, " +
            describe(source.width, source.height, layout_of(source)) + '\n';
  }
  text += scaler.text();
  if (spec.container.is_nothing()) return text + "encoder: none\n";

  const std::string output = describe(spec.width(), spec.height(), spec.layout) + '\n';
  if (is_on_gpu && spec.is_encoded_in_place()) return text + "encoder: JPEG on the GPU, " + output;
  if (is_on_gpu) {
    text += spec.nvenc_frames ? "copy:   within the device, to NVENC's surface, "
                              : "copy:   device to pinned host memory, ";
    text += output;
  }
  if (!spec.why_not_nvenc.empty()) text += "nvenc:  not used: " + spec.why_not_nvenc + '\n';
  return text + "encoder: " + spec.container.encoder_name() + ", " + output;
}

}  // namespace gpuscale::cli
