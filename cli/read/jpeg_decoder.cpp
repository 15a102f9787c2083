#include "read/jpeg_decoder.hpp"

#include <span>
#include <utility>

#include "base/layouts.hpp"
#include "still/description.hpp"
#include "still/jpeg_metadata.hpp"
#include "still/picture_metadata.hpp"

namespace gpuscale::cli {
namespace {

GpuscaleAvJpegStream stream_of(const AVCodecParameters& parameters) {
  return gpuscale_av_jpeg_stream(parameters.height, parameters.field_order, parameters.codec_tag);
}

bool is_machines_fault(const AvError& error) {
  return error.code() == 0 || error.code() == AVERROR(ENOMEM) || error.code() == AVERROR_EXTERNAL;
}

void take_container_tags(AVFrame& frame, const AVCodecParameters& stream) {
  frame.sample_aspect_ratio = stream.sample_aspect_ratio;
  frame.color_primaries = stream.color_primaries;
  frame.color_trc = stream.color_trc;
  for (const AVPacketSideData& data :
       std::span(stream.coded_side_data, stream.nb_coded_side_data)) {
    const int result =
        av_packet_side_data_to_frame(&frame.side_data, &frame.nb_side_data, &data, 0);
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc();  // otherwise frames have no such kind
  }
}

}  // namespace

CoreJpegDecoder::CoreJpegDecoder(const Input& input, ThreadResources& resources, WantsRgb wants_rgb,
                                 Warn warn)
    : input_(input),
      resources_(resources),
      failure_("cannot decode " + input.name()),
      wants_rgb_(std::move(wants_rgb)),
      warn_(std::move(warn)),
      stream_(stream_of(*input.video().parameters)) {}

void CoreJpegDecoder::decode(Packet packet, const Sink& sink) {
  if (!packet || packet->size == 0) return;  // AVI marks a dropped frame with an empty packet
  Frame frame = decode_or_skip(*packet);
  if (!frame) return;
  if (input_.is_jpeg_file()) attach_jpeg_texts(*frame, text_of(packet->data, packet->size));
  frame->pts = frame->best_effort_timestamp =
      packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
  frame->duration = packet->duration;
  frame->time_base = packet->time_base;
  // An edit list hides some frames.
  if ((packet->flags & AV_PKT_FLAG_DISCARD) == 0) sink(std::move(frame));
}

Frame CoreJpegDecoder::decode_or_skip(const AVPacket& packet) {
  const std::string picture = input_.is_jpeg_file()
                                  ? input_.name()
                                  : "frame " + std::to_string(++packets_) + " of " + input_.name();
  try {
    std::string damage;
    Frame frame = decode_any(packet, damage);
    if (!damage.empty()) warn_("keeping what there is of " + picture + ": " + damage);
    return frame;
  } catch (const AvError& error) {
    // After a good frame, a size over the limit is more likely damage.
    const bool is_over_limit = error.code() == AVERROR(EFBIG) && text_.empty();
    if (input_.is_jpeg_file() || is_over_limit || is_machines_fault(error)) throw;
    refusal_ = error.cause();
    warn_("leaving out " + picture + ": " + refusal_);
    return nullptr;
  }
}

Frame CoreJpegDecoder::decode_any(const AVPacket& packet, std::string& damage) {
  GpuscaleAvJpeg jpeg;
  try {
    check(gpuscale_av_jpeg_read(nullptr, &stream_, packet.data, packet.size, input_.options().get(),
                                &jpeg),
          failure_);
  } catch (const AvError& error) {
    // libavcodec lacks DNL too, and would blame the picture's size.
    if (error.code() != AVERROR(ENOSYS) || error.cause().find("DNL") != std::string::npos) throw;
    return decode_in_libavcodec(packet, damage);
  }
  return decode_in_core(jpeg, damage);
}

Frame CoreJpegDecoder::decode_in_core(const GpuscaleAvJpeg& jpeg, std::string& damage) {
  const AVPixelFormat layout = gpuscale_av_jpeg_layout(&jpeg);
  Frame frame = describe_frame(jpeg, layout);
  // The core's RGB is right only for full range.
  if (!is_rgb(layout) && jpeg.is_limited_range == 0 && wants_rgb_(*frame)) {
    frame = describe_frame(jpeg, AV_PIX_FMT_RGB24);
  }
  resources_.decoded_frames().fill(*frame);

  const JpegOutcome outcome = input_.is_jpeg_file() && jpeg.part_count == 1
                                  ? decode_with_others(jpeg, *frame)
                                  : decode_on_own_stream(jpeg, *frame);
  damage = outcome.message;
  text_ = std::string("JPEG on the ") + gpuscale_av_jpeg_path_name(outcome.path) + " path";
  stream_layout_ = layout;
  return frame;
}

JpegOutcome CoreJpegDecoder::decode_with_others(const GpuscaleAvJpeg& jpeg,
                                                const AVFrame& frame) const {
  const gpuscale_frame output = gpuscale_av_locate(&frame);
  JpegOutcome outcome = resources_.device().decode_jpeg(
      make_jpeg_job({jpeg.parts[0].data, jpeg.parts[0].size},
                    is_rgb(layout_of(frame)) ? GPUSCALE_JPEG_RGB24 : GPUSCALE_JPEG_PLANES, output),
      jpeg.info.progressive != 0);
  if (outcome.status != GPUSCALE_OK) throw AvError(failure_ + ": " + outcome.message);
  return outcome;
}

JpegOutcome CoreJpegDecoder::decode_on_own_stream(const GpuscaleAvJpeg& jpeg,
                                                  const AVFrame& frame) {
  gpuscale_jpeg_decoder* core = resources_.jpeg_decoder().get();
  gpuscale_jpeg_outcome outcome;
  check(gpuscale_av_jpeg_start(nullptr, core, &jpeg, &frame), failure_);
  check(gpuscale_av_jpeg_finish(nullptr, core, &frame, &outcome), failure_);
  return {GPUSCALE_OK, outcome.path, outcome.message != nullptr ? outcome.message : ""};
}

Frame CoreJpegDecoder::decode_in_libavcodec(const AVPacket& packet, std::string& damage) {
  if (!fallback_) fallback_.emplace(input_.video(), input_.options(), failure_);
  Frame frame = fallback_->decode(packet, damage);
  text_ = "mjpeg in software";
  stream_layout_ = layout_of(*frame);
  return frame;
}

Frame CoreJpegDecoder::describe_frame(const GpuscaleAvJpeg& jpeg, AVPixelFormat layout) const {
  Frame frame = make_frame();
  frame->format = layout;
  frame->width = jpeg.info.width;
  frame->height = jpeg.height;
  take_container_tags(*frame, *input_.video().parameters);
  check(gpuscale_av_jpeg_tag(nullptr, &jpeg, frame.get()), failure_);
  attach_exif(*frame, text_of(jpeg.info.exif, jpeg.info.exif_bytes));
  // The container's wins over the file's.
  if (side_data_of(*frame, AV_FRAME_DATA_DISPLAYMATRIX).empty())
    attach_orientation(*frame, jpeg.info.orientation);
  return frame;
}

}  // namespace gpuscale::cli
