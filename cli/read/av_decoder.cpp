#include "read/av_decoder.hpp"

#include <utility>

namespace gpuscale::cli {
namespace {

bool drives_nvdec(const AVCodec* codec) {
  // The *_cuvid decoders wrap NVIDIA's parser, and lose side data.
  if (av_codec_is_decoder(codec) == 0 || codec->wrapper_name != nullptr) return false;
  for (int index = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(codec, index);
       ++index) {
    if (config->device_type == AV_HWDEVICE_TYPE_CUDA) return true;
  }
  return false;
}

// The decoder that drives NVDEC for this codec, or null.
const AVCodec* find_nvdec_decoder(AVCodecID codec) {
  void* position = nullptr;
  while (const AVCodec* candidate = av_codec_iterate(&position)) {
    if (candidate->id == codec && drives_nvdec(candidate)) return candidate;
  }
  return nullptr;
}

// Whether NVDEC would hand over the whole picture, in a format that we scale. For get_format().
bool nvdec_keeps_picture(AVCodecContext& decoder) {
  // FFmpeg's copy out of the decoder drops the last chroma row of an odd height.
  if (decoder.coded_width % 2 != 0 || decoder.coded_height % 2 != 0) return false;

  AVBufferRef* frames = nullptr;
  if (avcodec_get_hw_frames_parameters(&decoder, decoder.hw_device_ctx, AV_PIX_FMT_CUDA, &frames) <
      0) {
    return false;
  }
  const BufferRef owner(frames);
  const AVPixelFormat offered = gpuscale_av_layout(AV_PIX_FMT_CUDA, frames);
  const AVPixFmtDescriptor& surface = *av_pix_fmt_desc_get(offered);
  const AVPixFmtDescriptor& stream = *av_pix_fmt_desc_get(decoder.sw_pix_fmt);
  return gpuscale_av_supports(offered) != 0 && (stream.flags & AV_PIX_FMT_FLAG_RGB) == 0 &&
         surface.nb_components == stream.nb_components &&
         surface.log2_chroma_w == stream.log2_chroma_w &&
         surface.log2_chroma_h == stream.log2_chroma_h;
}

// Some decoders, such as OpenEXR's, pass over the parts of a picture that they cannot decode.
int run_parts(AVCodecContext* context, int (*decode)(AVCodecContext*, void*, int, int), void* work,
              int* results, int count) {
  for (int part = 0; part < count; ++part) {
    const int result = decode(context, work, part, 0);
    if (results != nullptr) results[part] = result;
    if (result < 0) av_log(context, AV_LOG_ERROR, "a part of the picture is missing or corrupt\n");
  }
  return 0;
}

// The header says nothing of a codec that a broadcast changes to.
Parameters parameters_for(const VideoStream& stream, AVCodecID codec) {
  if (codec == stream.parameters->codec_id) return copy_of(*stream.parameters);
  Parameters bare(allocated(avcodec_parameters_alloc()));
  bare->codec_type = AVMEDIA_TYPE_VIDEO;
  bare->codec_id = codec;
  return bare;
}

}  // namespace

AvDecoder::AvDecoder(const Input& input, AVCodecID codec, AVBufferRef* cuda_device)
    : stream_(input.video()),
      parameters_(parameters_for(stream_, codec)),
      is_picture_(input.is_picture()),
      failure_("cannot decode " + input.name()),
      damage_(input.options()) {
  const bool may_use_nvdec = cuda_device != nullptr && !stream_.has_separate_alpha;
  const AVCodec* nvdec = may_use_nvdec ? find_nvdec_decoder(codec) : nullptr;
  nvdec_on_trial_ = nvdec != nullptr;
  if (nvdec_on_trial_) {
    open(*nvdec, cuda_device);
  } else {
    open_in_software();
  }
}

void AvDecoder::decode(Packet packet, const Sink& sink) {
  if (packet && packet->size == 0) return;  // Theora's way to repeat a frame
  if (!nvdec_on_trial_) {
    const std::string earlier = damage_.take();
    damage_.nvdec_refused = false;
    feed(packet.get(), sink);
    // A stream may turn into one that NVDEC refuses, with errors that are no damage.
    const std::string own = damage_.take();
    damage_.note(!earlier.empty() || damage_.nvdec_refused ? earlier : own);
    return;
  }

  try {
    feed(packet.get(), sink);
  } catch (const AvError&) {
    if (!nvdec_on_trial_) throw;
    damage_.nvdec_refused = true;
  }
  trial_packets_.push_back(std::move(packet));

  if (nvdec_on_trial_ && damage_.nvdec_refused) {
    nvdec_on_trial_ = false;
    open_in_software();
    damage_.take();  // it may only be NVDEC's refusal of a sound stream
    for (const Packet& kept : trial_packets_) feed(kept.get(), sink);
  }
  if (!nvdec_on_trial_) trial_packets_.clear();
}

void AvDecoder::restart() {
  avcodec_flush_buffers(context_.get());
  trial_packets_.clear();
}

std::string AvDecoder::text() const {
  return std::string(context_->codec->name) + (on_nvdec_ ? " on NVDEC" : " in software");
}

AVPixelFormat AvDecoder::stream_layout() const {
  return context_->pix_fmt == AV_PIX_FMT_CUDA ? context_->sw_pix_fmt : context_->pix_fmt;
}

AvDecoder::Watch& AvDecoder::watch_of(const AVCodecContext& context) {
  return *static_cast<Watch*>(static_cast<DamageLog*>(context.opaque));
}

// It is asked before memory is taken for a new size. If NVDEC cannot start, libavcodec asks again
// without offering it.
AVPixelFormat AvDecoder::choose_format(AVCodecContext* context, const AVPixelFormat* offers) {
  Watch& watch = watch_of(*context);
  if (!watch.limit.allows(context->width, context->height)) {
    watch.refused_size = int64_t{context->width} << 32 | context->height;
    return AV_PIX_FMT_NONE;
  }
  if (context->hw_device_ctx == nullptr) return avcodec_default_get_format(context, offers);
  for (; *offers != AV_PIX_FMT_NONE; ++offers) {
    if (*offers == AV_PIX_FMT_CUDA && nvdec_keeps_picture(*context)) return *offers;
    if ((av_pix_fmt_desc_get(*offers)->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0) break;
  }
  watch.nvdec_refused = true;
  return *offers;
}

void AvDecoder::check_limit(const std::string& cause) const {
  const int64_t size = damage_.refused_size;
  damage_.limit.check(static_cast<int>(size >> 32), static_cast<int>(size), failure_);
  damage_.limit.check_cause(cause, failure_);
}

void AvDecoder::open(const AVCodec& codec, AVBufferRef* cuda_device) {
  context_ = make_decoder_context(codec, *parameters_, stream_.time_base);
  context_->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
  context_->flags |= AV_CODEC_FLAG_UNALIGNED;  // crop exactly; the core takes any address
  context_->max_pixels = damage_.limit.for_libavcodec();
  context_->opaque = static_cast<DamageLog*>(&damage_);
  context_->get_format = choose_format;
  if (codec.id == AV_CODEC_ID_EXR) context_->execute2 = run_parts;
  if (cuda_device != nullptr) context_->hw_device_ctx = allocated(av_buffer_ref(cuda_device));
  // Each thread would take one of NVDEC's 32 surfaces, and gain nothing.
  context_->thread_count = cuda_device != nullptr || is_picture_ ? 1 : 0;
  check(avcodec_open2(context_.get(), &codec, nullptr), failure_);
}

void AvDecoder::open_in_software() {
  const AVCodecID id = parameters_->codec_id;
  const AVCodec* codec =
      stream_.has_separate_alpha
          ? avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9")
          : avcodec_find_decoder(id);
  if (codec == nullptr) throw AvError(failure_ + ": no decoder for " + avcodec_get_name(id));
  open(*codec, nullptr);
}

void AvDecoder::feed(const AVPacket* packet, const Sink& sink) {
  succeeds([&] { check(avcodec_send_packet(context_.get(), packet), failure_); });
  while (!(nvdec_on_trial_ && damage_.nvdec_refused)) {
    Frame frame;
    if (!succeeds([&] { frame = receive_frame(*context_, failure_); })) continue;
    if (!frame) return;
    nvdec_on_trial_ = false;
    has_decoded_ = true;
    damage_.limit.check(frame->width, frame->height, failure_);
    if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      damage_.note("a frame is corrupt");
    }
    on_nvdec_ = frame->format == AV_PIX_FMT_CUDA;
    sink(std::move(frame));
  }
}

// False if the call met a bad packet, after which decoding can go on.
bool AvDecoder::succeeds(const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const AvError& error) {
    // After a good frame, a size over the limit is more likely damage.
    if (!has_decoded_ || damage_.refused_size != 0) check_limit(error.cause());
    constexpr int kUnspecified = -1;  // of the older decoders
    const bool blames_packet = error.code() == AVERROR_INVALIDDATA ||
                               error.code() == AVERROR_PATCHWELCOME || error.code() == kUnspecified;
    if (nvdec_on_trial_ || !blames_packet) throw;
    refusal_ = error.cause();
    damage_.note(refusal_);
    return false;
  }
}

}  // namespace gpuscale::cli
