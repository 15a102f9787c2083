// Owns one of libjpeg's objects. Its errors are thrown through libjpeg's own frames, which own
// nothing and have unwind tables wherever the tests run.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <type_traits>

#include "jpeg/harness/file.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace gpuscale::test {

class LibjpegError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string latest_message(j_common_ptr object) {
  char message[JMSG_LENGTH_MAX];
  object->err->format_message(object, message);
  return message;
}

class FileDestination : public jpeg_destination_mgr {
 public:
  FileDestination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr info) { of(info).grow(); };
    empty_output_buffer = [](j_compress_ptr info) -> boolean {
      of(info).grow();
      return TRUE;
    };
    term_destination = [](j_compress_ptr) {};
  }

  File file() const { return {bytes_.begin(), bytes_.end() - free_in_buffer}; }

 private:
  static FileDestination& of(j_compress_ptr info) {
    return *static_cast<FileDestination*>(info->dest);
  }

  void grow() {
    const size_t used = bytes_.size();
    free_in_buffer = used + 4096;
    bytes_.resize(used + free_in_buffer);
    next_output_byte = &bytes_[used];
  }

  File bytes_;
};

template <class Struct>
class LibjpegObject : public Struct {
 public:
  LibjpegObject() : Struct{} {
    this->err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr object) { throw LibjpegError(latest_message(object)); };
    errors_.emit_message = [](j_common_ptr, int) {};
    if constexpr (std::is_same_v<Struct, jpeg_compress_struct>) {
      jpeg_create_compress(this);
    } else {
      jpeg_create_decompress(this);
    }
  }
  ~LibjpegObject() { jpeg_destroy(common()); }
  LibjpegObject(const LibjpegObject&) = delete;
  LibjpegObject& operator=(const LibjpegObject&) = delete;

  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(static_cast<Struct*>(this)); }

  // It lasts as long as the picture is being coded.
  JSAMPARRAY make_band(const jpeg_component_info& component) {
    return this->mem->alloc_sarray(common(), JPOOL_IMAGE, component.width_in_blocks * DCTSIZE,
                                   component.v_samp_factor * DCTSIZE);
  }

 private:
  jpeg_error_mgr errors_{};
};

}  // namespace gpuscale::test
