#include "package/rendition_writer.hpp"

extern "C" {
#include <libavutil/bprint.h>
}

#include <algorithm>
#include <array>
#include <utility>

namespace gpuscale::cli {
namespace {

// Browsers ignore an edit list that delays a track, so a late start is in the fragments' own times.
// FFmpeg misplaces frames with negative offsets, so those serve only where neither will do.
std::map<std::string, std::string> fragment_options(const AVPacket& first) {
  const bool is_late = first.pts > 0;
  return {{"movflags", std::string("+frag_custom+default_base_moof+delay_moov+skip_trailer") +
                           (is_late ? "+frag_discont" : "") +
                           (is_late && first.dts < 0 ? "+negative_cts_offsets" : "")},
          {"use_editlist", is_late ? "0" : "1"},
          {"avoid_negative_ts", "disabled"}};
}

std::string codec_string(const AVStream& stream, const std::string& failure) {
  std::array<char, 128> text{};
  AVBPrint printer;
  av_bprint_init_for_buffer(&printer, text.data(), text.size());
  check(av_mime_codec_str(stream.codecpar, stream.avg_frame_rate, &printer),
        failure + ": no manifest can name " + avcodec_get_name(stream.codecpar->codec_id));
  return text.data();
}

}  // namespace

RenditionWriter::RenditionWriter(Rendition& rendition, Place place, const AVCodecContext* video,
                                 Contents contents)
    : rendition_(rendition),
      place_(place),
      video_(video),
      contents_(std::move(contents)),
      schedule_(place.segment_length) {}

bool RenditionWriter::is_text() const {
  return video_ == nullptr && contents_.tracks[0].parameters->codec_type == AVMEDIA_TYPE_SUBTITLE;
}

void RenditionWriter::open(const AVPacket& first) {
  stream_index_ = first.stream_index;
  file_ = place_.folder.create(is_text() ? rendition_.text_file() : rendition_.init_file());
  Muxer::Output output{file_.get(), place_.folder.failure()};
  if (!is_text()) output.options = fragment_options(first);
  muxer_ = std::make_unique<Muxer>(
      output, is_text() ? place_.container.for_subtitles() : place_.container, video_, contents_);
  const AVStream& stream = *muxer_->clock(stream_index_).stream;
  rendition_.parameters = copy_of(*stream.codecpar);
  rendition_.time_base = stream.time_base;
  rendition_.frame_rate = stream.avg_frame_rate;
  if (!is_text()) rendition_.codec = codec_string(stream, output.failure);
}

void RenditionWriter::write(Packet packet) {
  const bool is_first = !muxer_;
  if (is_first) open(*packet);
  if (is_text()) return muxer_->write(std::move(packet));

  const bool can_start = is_first || video_ == nullptr || (packet->flags & AV_PKT_FLAG_KEY) != 0;
  const bool starts = can_start && schedule_.take(packet->pts, packet->time_base);
  if (starts && !is_first) start_segment();
  muxer_->write(std::move(packet));
  // The header needs the first packet, and the first cut writes the header alone.
  if (is_first) start_segment();
  if (starts || is_first)
    rendition_.segments.back().start =
        std::max<int64_t>(muxer_->clock(stream_index_).latest_pts, 0);
}

void RenditionWriter::start_segment() {
  File next =
      place_.folder.create(rendition_.segment_file(std::to_string(rendition_.segments.size() + 1)));
  muxer_->cut(next.get());
  close_file();
  file_ = std::move(next);
  rendition_.segments.emplace_back();
}

void RenditionWriter::close_file() {
  if (!rendition_.segments.empty()) rendition_.segments.back().bytes = avio_tell(file_.get());
  place_.folder.close(file_);
}

void RenditionWriter::finish() {
  muxer_->finish();
  close_file();
  int64_t end = muxer_->clock(stream_index_).end;
  for (size_t index = rendition_.segments.size(); index-- > 0;) {
    Segment& segment = rendition_.segments[index];
    segment.duration = std::max<int64_t>(end - segment.start, 1);
    end = segment.start;
  }
}

}  // namespace gpuscale::cli
