#include "write/film_writer.hpp"

#include <utility>

#include "base/interrupt.hpp"

namespace gpuscale::cli {

FilmWriter::FilmWriter(PendingFile& file, const Container& container,
                       const EncoderSettings& settings, const Contents& contents)
    : file_(file),
      container_(container),
      settings_(settings),
      contents_(contents),
      waiting_(file.folder()) {}

void FilmWriter::write(Frame frame) {
  if (!encoder_) {
    encoder_ = std::make_unique<Encoder>(container_, settings_, *frame, contents_.frame_rate);
    if (!contents_.may_gain_tracks) open_muxer();
  }
  encode(std::move(frame));
}

void FilmWriter::write(Packet packet) {
  if (muxer_) {
    muxer_->write(std::move(packet));
  } else {
    waiting_.push(std::move(packet));
  }
}

void FilmWriter::finish() {
  encode(nullptr);
  if (!muxer_) open_muxer();
  muxer_->finish();
  file_.close();
}

void FilmWriter::encode(Frame frame) {
  encoder_->encode(std::move(frame), [this](Packet packet) {
    packet->stream_index = Muxer::kVideo;
    write(std::move(packet));
  });
}

void FilmWriter::open_muxer() {
  muxer_ = std::make_unique<Muxer>(file_, container_, encoder_->context(), contents_);
  while (Packet packet = waiting_.pop()) {
    throw_if_interrupted();
    muxer_->write(std::move(packet));
  }
}

}  // namespace gpuscale::cli
