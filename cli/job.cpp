#include "job.hpp"

#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "av_decoder.hpp"
#include "container.hpp"
#include "converter.hpp"
#include "encoder.hpp"
#include "input.hpp"
#include "interrupt.hpp"
#include "jpeg_decoder.hpp"
#include "layouts.hpp"
#include "messages.hpp"
#include "nvdec.hpp"
#include "output.hpp"
#include "output_options.hpp"
#include "scaler.hpp"
#include "stored_turns.hpp"
#include "upright.hpp"

namespace gpuscale::cli {
namespace {

class Job {
 public:
  Job(const Arguments& arguments, const Container& container)
      : arguments_(arguments),
        container_(container),
        input_(arguments.input, parse(arguments.options), damage_),
        output_(arguments.output, container_),
        device_(parse(arguments.options)),
        cuda_device_(make_cuda_device(device_)),
        decoder_(make_decoder()) {}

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
    if (const std::string fault = damage_.first(); !fault.empty()) {
      print_warning(input_.name() + " is damaged, so frames may be missing or wrong: " + fault);
    }
  }

 private:
  [[nodiscard]] bool wants_frames() const { return !(container_.is_picture() && encoder_); }

  [[nodiscard]] bool is_jpeg() const {
    return input_.video().codecpar->codec_id == AV_CODEC_ID_MJPEG;
  }

  std::unique_ptr<Decoder> make_decoder() {
    if (!is_jpeg()) return std::make_unique<AvDecoder>(input_, cuda_device_.get(), damage_);
    return std::make_unique<CoreJpegDecoder>(
        input_, device_, cuda_device_.get(), arguments_.options,
        [this](const AVFrame& frame) { return wants_rgb(frame); });
  }

  // The decoder's RGB is libjpeg's to the bit. For any other job the planes serve better.
  bool wants_rgb(const AVFrame& frame) {
    const std::pair size(frame.width, frame.height);
    if (!scaler_) {
      rgb_size_.reset();
      if (only_converts_to_rgb(container_, with_turns(frame), frame)) rgb_size_ = size;
    }
    return rgb_size_ == size;
  }

  // A container's rotation stays metadata, so only a JPEG's own is applied.
  [[nodiscard]] bool autorotates() const {
    const AVCodecParameters& stream = *input_.video().codecpar;
    return arguments_.autorotate && is_jpeg() &&
           av_packet_side_data_get(stream.coded_side_data, stream.nb_coded_side_data,
                                   AV_PKT_DATA_DISPLAYMATRIX) == nullptr;
  }

  [[nodiscard]] TypedOptions with_turns(const AVFrame& frame) const {
    return autorotates() ? with_upright_turns(arguments_.options, frame)
                         : with_stored_turns(arguments_.options, frame);
  }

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
    decoder_->decode(std::move(packet), [this](Frame frame) {
      if (wants_frames()) scale_and_encode(std::move(frame));
    });
  }

  Scaler make_scaler(const AVFrame& first) const {
    const AVPixelFormat stream_layout =
        first.format == AV_PIX_FMT_CUDA ? decoder_->stream_layout() : layout_of(first);
    const TypedOptions options =
        complete_options(container_, with_turns(first), first, stream_layout);
    return {device_, options, first, container_};
  }

  void scale_and_encode(Frame source) {
    input_.complete_tags(*source);
    source = converter_.make_readable(std::move(source));
    if (!scaler_) scaler_ = make_scaler(*source);
    if (autorotates()) av_frame_remove_side_data(source.get(), AV_FRAME_DATA_DISPLAYMATRIX);
    Frame scaled = scaler_->scale(*source);
    source.reset();  // NVDEC has few surfaces

    if (!encoder_) {
      encoder_.emplace(container_, *scaled, input_.frame_rate());
      output_.start(encoder_->context());
    }
    if (arguments_.explain) explain(*scaler_, encoder_->context());
    encode(*encoder_, std::move(scaled));
  }

  void encode(Encoder& encoder, Frame frame) {
    encoder.encode(std::move(frame),
                   [this](Packet packet) { output_.write_video(std::move(packet)); });
  }

  // Prints the chain at the first frame, and again whenever it changes.
  void explain(const Scaler& scaler, const AVCodecContext& encoder) {
    std::string text = "decoder: " + decoder_->text() + '\n';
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
  DamageLog damage_;
  Input input_;
  Output output_;
  Device device_;
  Buffer cuda_device_;
  std::unique_ptr<Decoder> decoder_;
  std::optional<std::pair<int, int>> rgb_size_;  // of the JPEGs that are only converted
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
