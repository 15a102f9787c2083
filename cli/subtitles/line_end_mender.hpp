#pragma once

#include <optional>

#include "base/av.hpp"

namespace gpuscale::cli {

// Reads a file as it is, unless it is text whose lines end in a bare CR, which then becomes LF.
// FFmpeg would lose such a WebVTT file's first cue, and all of an ASS file's.
class LineEndMender {
 public:
  // The source must outlive it.
  explicit LineEndMender(AVIOContext& source);
  LineEndMender(const LineEndMender&) = delete;
  LineEndMender& operator=(const LineEndMender&) = delete;
  ~LineEndMender() = default;

  [[nodiscard]] AVIOContext* file() const { return file_.get(); }

 private:
  struct LineEnds {
    std::string_view carriage_return;  // in the file's encoding
    bool are_bare_returns = false;
  };

  static LineEnds line_ends_of(std::string_view start);
  static int read(void* opaque, uint8_t* bytes, int most);
  static int64_t seek(void* opaque, int64_t offset, int whence);

  AVIOContext& source_;
  std::optional<LineEnds> ends_;  // from the first read
  CustomFile file_;
};

}  // namespace gpuscale::cli
