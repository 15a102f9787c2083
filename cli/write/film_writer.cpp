#include "write/film_writer.hpp"

#include <utility>

#include "base/interrupt.hpp"
#include "write/nvenc_session.hpp"

namespace gpuscale::cli {

FilmWriter::FilmWriter(const PendingFile& file, const Container& container,
                       const EncoderSettings& settings, const Contents& contents)
    : open_([&](const AVCodecContext& video) {
        return std::make_unique<Muxer>(Muxer::Output{file.io(), file.failure(), file.url()},
                                       container, &video, contents);
      }),
      container_(container),
      settings_(settings),
      contents_(contents),
      awaits_tracks_(contents.may_gain_tracks),
      waiting_(file.folder()) {}

FilmWriter::FilmWriter(OpenPacketWriter open, const Container& container,
                       const EncoderSettings& settings, const Contents& contents)
    : open_(std::move(open)), container_(container), settings_(settings), contents_(contents) {}

void FilmWriter::write(Frame frame) {
  if (!encoder_) {
    const auto open = [&] {
      return std::make_unique<Encoder>(container_, settings_, *frame, contents_.frame_rate);
    };
    encoder_ = settings_.session ? settings_.session->hand_over(open) : open();
    if (!awaits_tracks_) open_output();
  }
  encode(std::move(frame));
}

void FilmWriter::write(Packet packet) {
  if (output_) {
    output_->write(std::move(packet));
  } else {
    waiting_.push(std::move(packet));
  }
}

void FilmWriter::finish() {
  encode(nullptr);
  if (!output_) open_output();
  output_->finish();
}

void FilmWriter::encode(Frame frame) {
  encoder_->encode(std::move(frame), [this](Packet packet) {
    packet->stream_index = Muxer::kVideo;
    write(std::move(packet));
  });
}

void FilmWriter::open_output() {
  output_ = open_(encoder_->context());
  while (Packet packet = waiting_.pop()) {
    throw_if_interrupted();
    output_->write(std::move(packet));
  }
}

}  // namespace gpuscale::cli
