// When mjpeg_cuda gives its frames, which the programs do not show: through libavcodec itself.
extern "C" {
#include <libavcodec/avcodec.h>
}

#include <algorithm>
#include <memory>

#include "hosts/harness/jpeg_test.hpp"

namespace gpuscale::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <auto kFree, class Object>
std::shared_ptr<Object> owned(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, [](Object* old) { kFree(&old); }};
}

class MjpegCudaApi : public JpegTest {
 protected:
  void open(int flags) {
    context_ = owned<avcodec_free_context>(
        avcodec_alloc_context3(avcodec_find_decoder_by_name("mjpeg_cuda")));
    context_->flags |= flags;
    if (route().has_cuda_frames()) {
      ASSERT_EQ(av_hwdevice_ctx_create(&context_->hw_device_ctx, AV_HWDEVICE_TYPE_CUDA, nullptr,
                                       nullptr, 0),
                0);
    }
    AVDictionary* options = nullptr;
    ASSERT_EQ(av_dict_set(&options, "backend", backend().c_str(), 0), 0);
    const int result = avcodec_open2(context_.get(), nullptr, &options);
    av_dict_free(&options);
    ASSERT_EQ(result, 0);
  }

  // These two return the timestamps of the frames that come out.
  std::vector<int64_t> send(std::initializer_list<int64_t> timestamps) {
    std::vector<int64_t> received;
    const std::string jpeg = make_jpeg();
    for (const int64_t timestamp : timestamps) {
      const auto packet = owned<av_packet_free>(av_packet_alloc());
      if (av_new_packet(packet.get(), static_cast<int>(jpeg.size())) < 0) throw std::bad_alloc();
      std::ranges::copy(jpeg, packet->data);
      packet->pts = packet->dts = timestamp;
      EXPECT_EQ(avcodec_send_packet(context_.get(), packet.get()), 0);
      EXPECT_EQ(receive(received), AVERROR(EAGAIN));
    }
    return received;
  }

  std::vector<int64_t> drain() {
    std::vector<int64_t> received;
    EXPECT_EQ(avcodec_send_packet(context_.get(), nullptr), 0);
    EXPECT_EQ(receive(received), AVERROR_EOF);
    return received;
  }

  void flush() { avcodec_flush_buffers(context_.get()); }

 private:
  int receive(std::vector<int64_t>& timestamps) {
    const auto frame = owned<av_frame_free>(av_frame_alloc());
    int result = 0;
    while ((result = avcodec_receive_frame(context_.get(), frame.get())) == 0) {
      EXPECT_EQ(frame->format, route().has_cuda_frames() ? AV_PIX_FMT_CUDA : AV_PIX_FMT_YUVJ420P);
      EXPECT_EQ(frame->pkt_dts, frame->pts);
      timestamps.push_back(frame->pts);
    }
    return result;
  }

  std::shared_ptr<AVCodecContext> context_;
};

TEST_P(MjpegCudaApi, KeepsFourFramesInFlight) {
  ASSERT_NO_FATAL_FAILURE(open(0));
  EXPECT_THAT(send({1, 2, 3}), IsEmpty());
  EXPECT_THAT(send({4, 5}), ElementsAre(1, 2));
  EXPECT_THAT(drain(), ElementsAre(3, 4, 5));
}

TEST_P(MjpegCudaApi, LowDelayGivesEachFrameAtOnce) {
  ASSERT_NO_FATAL_FAILURE(open(AV_CODEC_FLAG_LOW_DELAY));
  EXPECT_THAT(send({1}), ElementsAre(1));
  EXPECT_THAT(send({2}), ElementsAre(2));
  EXPECT_THAT(drain(), IsEmpty());
}

TEST_P(MjpegCudaApi, AFlushDropsTheFramesInFlight) {
  ASSERT_NO_FATAL_FAILURE(open(0));
  EXPECT_THAT(send({1, 2, 3}), IsEmpty());
  flush();
  EXPECT_THAT(send({11, 12, 13, 14}), ElementsAre(11));
  EXPECT_THAT(drain(), ElementsAre(12, 13, 14));
}

INSTANTIATE_TEST_SUITE_P(Each, MjpegCudaApi, testing::ValuesIn(mjpeg_routes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuscale::test
