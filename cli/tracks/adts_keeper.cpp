#include "tracks/adts_keeper.hpp"

#include <algorithm>

namespace gpuscale::cli {
namespace {

constexpr std::array kRates = {96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050,
                               16000, 12000, 11025, 8000,  7350,  7350,  7350,  7350};

int rate_in(const uint8_t* header) { return kRates.at(header[2] >> 2 & 0xf); }

// 0 leaves it to the packet, and 7 is 7.1.
int layout_in(const uint8_t* header) { return (header[2] & 1) << 2 | header[3] >> 6; }

}  // namespace

bool AdtsKeeper::is_needed(const AVCodecParameters& track, const Container& container) {
  return track.codec_id == AV_CODEC_ID_AAC && track.extradata_size == 0 &&
         (container.muxer().flags & AVFMT_GLOBALHEADER) != 0;
}

void AdtsKeeper::add(const AVPacket* packet, const TrackConverter::Sink& sink) {
  const bool has_header = packet != nullptr && packet->size >= std::ssize(Header()) &&
                          packet->data[0] == 0xff && packet->data[1] >= 0xf0;
  if (packet != nullptr && !has_header) throw AvError("a packet has no header");
  if (has_header && !first_) std::copy_n(packet->data, Header().size(), first_.emplace().begin());
  const bool differs = has_header && (rate_in(packet->data) != rate_in(first_->data()) ||
                                      layout_in(packet->data) != layout_in(first_->data()));
  if (differs && !converter_) start_converting(*packet);
  if (converter_) {
    converter_->convert(differs ? packet : nullptr, [&](Packet bare) {
      // The encoder's priming would come twice.
      if (microseconds(bare->pts + bare->duration / 2, bare->time_base) >= converted_from_)
        sink(with_header(*bare));
    });
  }
  if (differs) return;
  converter_.reset();
  if (packet != nullptr) sink(copy_of(*packet));
}

void AdtsKeeper::start_converting(const AVPacket& packet) {
  constexpr std::array<uint64_t, 8> kLayouts = {
      AV_CH_LAYOUT_STEREO,       AV_CH_LAYOUT_MONO,    AV_CH_LAYOUT_STEREO,
      AV_CH_LAYOUT_SURROUND,     AV_CH_LAYOUT_4POINT0, AV_CH_LAYOUT_5POINT0_BACK,
      AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_7POINT1};
  Track track{0, Parameters(allocated(avcodec_parameters_alloc())), packet.time_base};
  track.parameters->codec_type = AVMEDIA_TYPE_AUDIO;
  track.parameters->codec_id = AV_CODEC_ID_AAC;
  track.parameters->sample_rate = rate_in(first_.value().data());
  check(av_channel_layout_from_mask(&track.parameters->ch_layout,
                                    kLayouts.at(layout_in(first_.value().data()))),
        "cannot convert the sound");
  converter_ = make_audio_converter(track, container_);
  converted_from_ = microseconds(packet.pts, packet.time_base);
}

Packet AdtsKeeper::with_header(const AVPacket& bare) const {
  Header header = first_.value();
  const int size = bare.size + static_cast<int>(header.size());
  header[1] |= 1;  // no checksum
  header[3] = (header[3] & 0xfc) | size >> 11;
  header[4] = size >> 3 & 0xff;
  header[5] = (size << 5 & 0xff) | 0x1f;
  header[6] = 0xfc;

  Packet packet = make_packet();
  check(av_new_packet(packet.get(), size), "cannot convert the sound");
  std::copy_n(bare.data, bare.size, std::ranges::copy(header, packet->data).out);
  packet->pts = packet->dts = bare.pts;
  packet->duration = bare.duration;
  packet->time_base = bare.time_base;
  packet->flags = bare.flags;
  return packet;
}

}  // namespace gpuscale::cli
