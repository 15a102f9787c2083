#include "png.hpp"

#include <algorithm>

#include "av.hpp"
#include "files.hpp"

namespace gpuscale::bench {

void write_grey_png(const std::string& path, const test::Grid<uint8_t>& picture) {
  const AvPtr<AVCodecContext> encoder(
      allocated(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG))));
  const AvPtr<AVFrame> frame(allocated(av_frame_alloc()));
  frame->width = encoder->width = picture.width;
  frame->height = encoder->height = picture.height;
  frame->format = encoder->pix_fmt = AV_PIX_FMT_GRAY8;
  encoder->time_base = {1, 1};
  check_av(avcodec_open2(encoder.get(), nullptr, nullptr));
  check_av(av_frame_get_buffer(frame.get(), 0));
  for (int y = 0; y < picture.height; ++y) {
    std::copy_n(&picture.at(0, y), picture.width, frame->data[0] + y * frame->linesize[0]);
  }

  const AvPtr<AVPacket> packet(allocated(av_packet_alloc()));
  check_av(avcodec_send_frame(encoder.get(), frame.get()));
  check_av(avcodec_send_frame(encoder.get(), nullptr));
  check_av(avcodec_receive_packet(encoder.get(), packet.get()));
  write_file(path, {reinterpret_cast<char*>(packet->data), static_cast<size_t>(packet->size)});
}

}  // namespace gpuscale::bench
