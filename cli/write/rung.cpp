#include "write/rung.hpp"

#include <utility>

#include "write/film_writer.hpp"
#include "write/picture_writer.hpp"

namespace gpuscale::cli {
namespace {

constexpr size_t kQueuedFrames = 4;

}  // namespace

Rung::Rung(Destination destination, const ThreadGroup& group)
    : to_(std::move(destination)), queue_(kQueuedFrames * kFrameWeight, group.stop_token()) {
  if (to_.names.is_complete() && !to_.open_rendition)
    file_ = std::make_unique<PendingFile>(to_.names.text(), to_.rules);
}

void Rung::start(ThreadGroup& group, int threads) {
  if (file_ || to_.open_rendition)
    return group.start(
        [this] { to_.container.still() != nullptr ? write_animation() : write_film(); });
  for (int thread = 0; thread < threads; ++thread) group.start([this] { write_pictures(); });
}

void Rung::add(Frame frame) { queue_.push({std::move(frame), ++frames_}, kFrameWeight); }

void Rung::add(Packet packet) { queue_.push({std::move(packet), 0}); }

bool Rung::commit() { return !file_ || file_->commit(); }

void Rung::write_film() {
  FilmWriter writer =
      file_ ? FilmWriter(*file_, to_.container, to_.encoder, to_.contents)
            : FilmWriter(to_.open_rendition, to_.container, to_.encoder, to_.contents);
  while (std::optional<Item> item = queue_.pop()) {
    std::visit([&](auto& content) { writer.write(std::move(content)); }, item->content);
  }
  writer.finish();
  if (file_) file_->close();
}

void Rung::write_animation() {
  const auto writer = open_still_writer(to_.container, to_.encoder, to_.device,
                                        to_.contents.play_count.value_or(0));
  while (std::optional<Item> item = queue_.pop()) writer->add(*std::get<Frame>(item->content));
  finish_still(*writer, *file_);
}

void Rung::write_pictures() {
  while (std::optional<Item> item = queue_.pop()) {
    const std::string path = to_.names.with_frame(item->number).text();
    if (!to_.rules.wants(path)) continue;
    PendingFile file(path, to_.rules);
    write_picture(file, to_.container, to_.encoder, to_.device,
                  std::get<Frame>(std::move(item->content)));
    file.commit();
  }
}

}  // namespace gpuscale::cli
