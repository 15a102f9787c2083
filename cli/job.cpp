#include "job.hpp"

#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "container.hpp"
#include "converter.hpp"
#include "decoder.hpp"
#include "encoder.hpp"
#include "input.hpp"
#include "interrupt.hpp"
#include "layouts.hpp"
#include "messages.hpp"
#include "nvdec.hpp"
#include "output.hpp"
#include "output_options.hpp"
#include "scaler.hpp"
#include "stored_turns.hpp"

namespace gpuscale::cli {
namespace {

class Job {
 public:
  Job(const Arguments& arguments, const Container& container)
      : arguments_(arguments),
        container_(container),
        input_(arguments.input),
        output_(arguments.output, container_),
        device_(parse(arguments.options)),
        cuda_device_(make_cuda_device(device_)),
        decoder_(input_, cuda_device_.get()) {}

  void run() {
    if (const char* reason = device_.fallback_reason()) {
      print_warning(std::string("scaling on the CPU: ") + reason);
    }
    if (!container_.is_picture()) add_audio();

    while (wants_frames()) {
      throw_if_interrupted();
      Packet packet = input_.read();
      if (!packet) break;
      if (packet->stream_index == input_.video().index) {
        decode(std::move(packet));
      } else {
        output_.write_copy(std::move(packet));
      }
    }
    if (wants_frames()) decode(nullptr);

    if (!encoder_) throw AvError(input_.name() + " holds no frame that can be decoded");
    encode(*encoder_, nullptr);
    throw_if_interrupted();
    output_.finish();
  }

 private:
  [[nodiscard]] bool wants_frames() const { return !(container_.is_picture() && encoder_); }

  void add_audio() {
    for (const AVStream* stream : input_.audio()) {
      const AVCodecID codec = stream->codecpar->codec_id;
      if (container_.holds(codec)) {
        output_.add_copy_of(*stream);
      } else {
        print_warning(std::string("leaving out the ") + avcodec_get_name(codec) + " audio, which " +
                      arguments_.output.extension().string() + " cannot hold");
      }
    }
  }

  void decode(Packet packet) {
    decoder_.decode(std::move(packet), [this](Frame frame) {
      if (wants_frames()) scale_and_encode(std::move(frame));
    });
  }

  Scaler make_scaler(const AVFrame& first) const {
    const AVPixelFormat stream_layout =
        first.format == AV_PIX_FMT_CUDA ? decoder_.software_format() : layout_of(first);
    const TypedOptions options = complete_options(
        container_, with_stored_turns(arguments_.options, first), first, stream_layout);
    return {device_, options, first, container_.video_encoder()};
  }

  void scale_and_encode(Frame source) {
    const bool from_nvdec = source->format == AV_PIX_FMT_CUDA;
    input_.complete_tags(*source);
    source = converter_.make_readable(std::move(source));
    if (!scaler_) scaler_ = make_scaler(*source);
    Frame scaled = scaler_->scale(*source);
    source.reset();  // NVDEC has few surfaces

    if (!encoder_) {
      encoder_.emplace(container_, *scaled, input_.frame_rate());
      output_.start(encoder_->context());
    }
    if (arguments_.explain) explain(from_nvdec, *scaler_, encoder_->context());
    encode(*encoder_, std::move(scaled));
  }

  void encode(Encoder& encoder, Frame frame) {
    encoder.encode(std::move(frame),
                   [this](Packet packet) { output_.write_video(std::move(packet)); });
  }

  // Prints the chain at the first frame, and again whenever it changes.
  void explain(bool from_nvdec, const Scaler& scaler, const AVCodecContext& encoder) {
    std::string text =
        "decoder: " + decoder_.name() + (from_nvdec ? " on NVDEC\n" : " in software\n");
    text += scaler.text();
    text += std::string("encoder: ") + encoder.codec->name + ", " +
            describe(encoder.width, encoder.height, encoder.pix_fmt) + '\n';
    if (text != explained_) std::cout << text << std::flush;
    explained_ = std::move(text);
  }

  // Mistakes in the files come to light before the GPU is started, and the device outlives all
  // that works in its context.
  const Arguments& arguments_;
  Container container_;
  Input input_;
  Output output_;
  Device device_;
  Buffer cuda_device_;
  Decoder decoder_;
  Converter converter_;
  std::optional<Scaler> scaler_;    // the first frame says what to make
  std::optional<Encoder> encoder_;  // the first scaled frame says what to open
  std::string explained_;
};

}  // namespace

void run_job(const Arguments& arguments) {
  std::error_code missing;
  if (std::filesystem::equivalent(arguments.input, arguments.output, missing)) {
    throw UsageError("the output would overwrite the input, " + arguments.input.string());
  }
  const Container container(arguments.output);
  check_options_suit(container, arguments.options);
  Job(arguments, container).run();
}

}  // namespace gpuscale::cli
