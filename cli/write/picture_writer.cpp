#include "write/picture_writer.hpp"

#include "write/film_writer.hpp"

namespace gpuscale::cli {

std::unique_ptr<StillWriter> open_still_writer(const Container& container,
                                               const EncoderSettings& settings,
                                               const SharedDevice& device,
                                               std::optional<int> play_count) {
  return container.still()->open({settings.quality, settings.is_progressive, settings.options,
                                  play_count.has_value(), play_count.value_or(0), &device});
}

void finish_still(StillWriter& writer, PendingFile& file) {
  write_bytes(file.io(), writer.finish());
  file.close();
}

void write_picture(PendingFile& file, const Container& container, const EncoderSettings& settings,
                   const SharedDevice& device, Frame frame) {
  if (container.still() != nullptr) {
    const auto writer = open_still_writer(container, settings, device);
    writer->add(*frame);
    return finish_still(*writer, file);
  }
  const Contents nothing_else;
  FilmWriter writer(file, container, settings, nothing_else);
  frame->pts = 0;
  writer.write(std::move(frame));
  writer.finish();
  file.close();
}

}  // namespace gpuscale::cli
