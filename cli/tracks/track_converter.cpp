#include "tracks/track_converter.hpp"

namespace gpuscale::cli {

void TrackConverter::open_decoder(const Track& track) {
  const AVCodec* codec = avcodec_find_decoder(track.parameters->codec_id);
  if (codec == nullptr) throw AvError("there is no decoder for it");
  decoder_ = make_decoder_context(*codec, *track.parameters, track.time_base);
  check(avcodec_open2(decoder_.get(), nullptr, nullptr), "cannot decode it");
}

void TrackConverter::make_encoder(const Container& container,
                                  std::initializer_list<AVCodecID> preferred) {
  for (const AVCodecID id : preferred) {
    const AVCodec* codec = container.holds(id) ? avcodec_find_encoder(id) : nullptr;
    if (codec != nullptr && (codec->capabilities & AV_CODEC_CAP_EXPERIMENTAL) == 0)
      return make_encoder(container, *codec);
  }
  throw AvError(container.extension() + " cannot hold it");
}

void TrackConverter::make_encoder(const Container& container, const AVCodec& codec) {
  encoder_.reset(allocated(avcodec_alloc_context3(&codec)));
  if ((container.muxer().flags & AVFMT_GLOBALHEADER) != 0)
    encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
}

}  // namespace gpuscale::cli
