#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>

#include "base/av.hpp"
#include "base/damage_log.hpp"
#include "read/pixel_limit.hpp"
#include "read/sound_timer.hpp"
#include "read/source_file.hpp"
#include "read/stamp_repair.hpp"
#include "read/still_stream.hpp"
#include "read/stream_map.hpp"
#include "read/truncation_detector.hpp"

namespace gpuscale::cli {

// Their demuxers, for is_type().
constexpr const char* kAnimations = "gif,apng";

// Gives the packets of one programme's tracks, at the file's own times with stray ones mended. The
// extension counts only where the content leaves the type in doubt.
class Demuxer {
 public:
  enum class Kind { kFilm, kPicture, kJpegFile, kStill };  // FFmpeg decodes a kPicture

  // `name` is for messages. The log must outlive the demuxer.
  Demuxer(const std::filesystem::path& path, const std::string& name, const Options& options,
          std::optional<int> programme, bool wants_film, DamageLog& damage);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] AVFormatContext& context() const { return *context_; }
  [[nodiscard]] const SourceFile& file() const { return file_; }
  [[nodiscard]] StillReader* still() const { return still_.get(); }  // null for other kinds
  [[nodiscard]] const StreamMap& streams() const { return *streams_; }

  // Its stream_index is the number of its track, and its time_base is set. Null at the end.
  Packet read();

  // The video's next packet, or one after it, which read() will still give. Null if none comes
  // soon.
  const AVPacket* peek_video(int skipped = 0);

  // After a search in the context.
  void forget_packets();

  // Once read() has ended: what shows that there should have been more, or an empty string.
  [[nodiscard]] const std::string& shortfall() const { return shortfall_; }

  // Likewise, whether its end is odd, though a whole file's may be so.
  [[nodiscard]] bool ends_oddly() const { return ends_oddly_; }

 private:
  void open(const std::filesystem::path& path, const AVInputFormat* demuxer);
  void open_as_still(const std::filesystem::path& path);
  void open_in_ffmpeg(const std::filesystem::path& path, PixelLimit limit, bool wants_film);
  void probe(PixelLimit limit);
  void learn_mpeg_layers();
  bool read_one_ahead();
  Packet read_whole_file();
  bool demux();
  int read_raw(Packet& packet);
  void route(Packet packet);
  void end(int result);

  std::string failure_;
  DamageLog& damage_;
  SourceFile file_;
  std::unique_ptr<StillReader> still_;
  Demuxing context_;
  Kind kind_ = Kind::kFilm;
  bool is_one_packet_ = false;
  std::unique_ptr<StreamMap> streams_;

  std::deque<Packet> read_ahead_;
  Packet latest_video_;  // as the demuxer gave it
  AVCodecID latest_codec_ = AV_CODEC_ID_NONE;
  SoundTimer sound_timer_;
  StampRepair repair_;
  std::deque<Packet> ready_;
  TruncationDetector truncation_;
  bool has_ended_ = false;
  std::string shortfall_;
  bool ends_oddly_ = false;
};

// The codec of a packet of the video: a broadcast may change it at any time.
AVCodecID codec_of(const AVPacket& packet, const AVCodecParameters& at_start);

}  // namespace gpuscale::cli
