#include "still/jpeg_metadata.hpp"

#include "still/libjpeg.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {

void attach_jpeg_texts(AVFrame& frame, std::string_view file) {
  constexpr std::string_view kXmpMark("http://ns.adobe.com/xap/1.0/\0", 29);
  constexpr std::string_view kPhotoshopMark("Photoshop 3.0\0", 14);
  Libjpeg jpeg("");
  try {
    jpeg.call([&](j_decompress_ptr info) {
      jpeg_mem_src(info, bytes_of(file).data(), file.size());
      for (const int marker : {JPEG_APP0 + 1, JPEG_APP0 + 13, JPEG_COM})
        jpeg_save_markers(info, marker, UINT16_MAX);
      jpeg_read_header(info, TRUE);
    });
  } catch (const AvError&) {
    // It reads no 12-bit or lossless picture, but has the segments before that.
  }
  std::string resources;
  std::string comment;
  for (const jpeg_marker_struct* segment = jpeg.info().marker_list; segment != nullptr;
       segment = segment->next) {
    const std::string_view data = text_of(segment->data, segment->data_length);
    if (segment->marker == JPEG_COM && comment.empty()) comment = data.substr(0, data.find('\0'));
    if (data.starts_with(kXmpMark) && xmp_of(frame).empty())
      attach_xmp(frame, data.substr(kXmpMark.size()));
    if (data.starts_with(kPhotoshopMark)) resources += data.substr(kPhotoshopMark.size());
  }
  if (!resources.empty()) attach_iptc(frame, resources);
  if (!comment.empty()) attach_texts(frame, {{"Comment", comment}});
}

}  // namespace gpuscale::cli
