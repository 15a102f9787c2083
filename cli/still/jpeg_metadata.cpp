#include "still/jpeg_metadata.hpp"

#include "still/libjpeg.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {

void attach_jpeg_texts(AVFrame& frame, std::string_view file) {
  constexpr std::string_view kPhotoshopMark("Photoshop 3.0\0", 14);
  Libjpeg<jpeg_decompress_struct> jpeg("");
  try {
    jpeg.call([&](j_decompress_ptr info) {
      jpeg_mem_src(info, bytes_of(file).data(), file.size());
      for (const int application : {1, 13})
        jpeg_save_markers(info, JPEG_APP0 + application, UINT16_MAX);
      jpeg_read_header(info, TRUE);
    });
  } catch (const AvError&) {
    // It reads no 12-bit or lossless picture, but has the segments before that.
  }
  std::string resources;
  for (const jpeg_marker_struct* segment = jpeg.info().marker_list; segment != nullptr;
       segment = segment->next) {
    const std::string_view data = text_of(segment->data, segment->data_length);
    if (data.starts_with(kJpegXmpMark) && xmp_of(frame).empty())
      attach_xmp(frame, data.substr(kJpegXmpMark.size()));
    if (data.starts_with(kPhotoshopMark)) resources += data.substr(kPhotoshopMark.size());
  }
  if (!resources.empty()) attach_iptc(frame, resources);
}

}  // namespace gpuscale::cli
