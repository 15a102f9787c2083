// SPDX-License-Identifier: LGPL-2.1-or-later
// The decoder mjpeg_cuda: its options, its device and its ring of frames in flight.
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "cuda_frames.h"
#include "frames.h"
#include "jpeg_frames.h"
#include "libavcodec/codec_internal.h"
#include "libavcodec/hwconfig.h"
#include "libavutil/hwcontext.h"
#include "libavutil/opt.h"
#include "mjpeg_output.h"

// Enough that the GPU has work while this thread sleeps, wakes and fills the next upload.
enum { kRingSize = 4 };

struct Slot {
  gpuscale_jpeg_decoder* decoder;
  AVPacket* packet;
  AVFrame* frame;
};

#define FOR_EACH_DECODER_OPTION(X) GPUSCALE_FOR_EACH_JPEG_OPTION(X) X(backend, ) X(device, )
#define TYPED_FIELD(name, help) char* name;

struct MjpegCuda {
  const AVClass* av_class;
  struct {
    FOR_EACH_DECODER_OPTION(TYPED_FIELD)
  } typed;  // NULL where an option was not given

  gpuscale_options* options;
  gpuscale_device* device;
  int shares_context;  // with the codec context's CUDA device
  struct GpuscaleAvJpegStream stream;
  struct GpuscaleAgreedPicture agreed;

  struct Slot ring[kRingSize];
  int oldest;
  int in_flight;

  int announced_path;
  int announced_format;
};

static gpuscale_status parse_options(struct MjpegCuda* self) {
#define NAME_AND_VALUE(name, help) {#name, self->typed.name},
  // A batch is one frame, so a pool of threads in each slot would only idle.
  const char* const entries[][2] = {{"threads", "1"}, FOR_EACH_DECODER_OPTION(NAME_AND_VALUE)};
  gpuscale_status status = gpuscale_options_create(&self->options);
  for (size_t i = 0; status == GPUSCALE_OK && i < FF_ARRAY_ELEMS(entries); ++i) {
    if (entries[i][1]) status = gpuscale_options_set(self->options, entries[i][0], entries[i][1]);
  }
  return status == GPUSCALE_OK ? gpuscale_options_check(self->options) : status;
}

static gpuscale_status open_device(AVCodecContext* context) {
  // Once a process, because there is a decoder for each input.
  static atomic_flag fallback_reported = ATOMIC_FLAG_INIT;

  struct MjpegCuda* self = context->priv_data;
  const AVBufferRef* given = context->hw_device_ctx;
  const int wants_cpu = strcmp(gpuscale_av_option(self->options, "backend").word, "cpu") == 0;
  self->shares_context =
      given && ((const AVHWDeviceContext*)given->data)->type == AV_HWDEVICE_TYPE_CUDA && !wants_cpu;
  if (self->shares_context) {
    return gpuscale_device_wrap(gpuscale_av_cuda_device_context(given), self->options,
                                &self->device);
  }

  const gpuscale_status status = gpuscale_device_open(self->options, &self->device);
  const char* reason = gpuscale_device_fallback_reason(self->device);
  if (reason && !atomic_flag_test_and_set(&fallback_reported)) {
    av_log(context, AV_LOG_WARNING, "Decoding on the CPU: %s\n", reason);
  }
  return status;
}

static int open_decoder(AVCodecContext* context) {
  struct MjpegCuda* self = context->priv_data;
  self->stream = gpuscale_av_jpeg_stream(context->height, context->field_order, context->codec_tag);
  context->bits_per_raw_sample = 8;

  gpuscale_status status = parse_options(self);
  if (status == GPUSCALE_OK) status = open_device(context);
  for (struct Slot* slot = self->ring; status == GPUSCALE_OK && slot < self->ring + kRingSize;
       ++slot) {
    slot->packet = av_packet_alloc();
    slot->frame = av_frame_alloc();
    if (!slot->packet || !slot->frame) return AVERROR(ENOMEM);
    status = gpuscale_jpeg_decoder_create(self->device, self->options, &slot->decoder);
  }
  return gpuscale_av_check(context, status);
}

// libavcodec keeps its CUDA device until this has returned.
static int close_decoder(AVCodecContext* context) {
  struct MjpegCuda* self = context->priv_data;
  for (struct Slot* slot = self->ring; slot < self->ring + kRingSize; ++slot) {
    gpuscale_jpeg_decoder_destroy(slot->decoder);  // first, because it waits for the GPU
    av_packet_free(&slot->packet);
    av_frame_free(&slot->frame);
  }
  gpuscale_device_destroy(self->device);
  gpuscale_options_destroy(self->options);
  return 0;
}

static void empty_slot(const struct Slot* slot) {
  av_packet_unref(slot->packet);
  av_frame_unref(slot->frame);
}

static int start_frame(AVCodecContext* context, const AVPacket* packet) {
  struct MjpegCuda* self = context->priv_data;
  const struct Slot* slot = &self->ring[(self->oldest + self->in_flight) % kRingSize];
  struct GpuscaleAvJpeg jpeg;
  int error = av_packet_ref(slot->packet, packet);
  if (error >= 0) {
    error = gpuscale_av_jpeg_read(context, &self->stream, slot->packet->data, slot->packet->size,
                                  self->options, &jpeg);
  }
  if (error >= 0) {
    error = ff_gpuscale_mjpeg_prepare_frame(context, &self->agreed, self->shares_context, &jpeg,
                                            slot->frame);
  }
  if (error >= 0) error = gpuscale_av_jpeg_start(context, slot->decoder, &jpeg, slot->frame);
  if (error < 0) {
    empty_slot(slot);
    return error;
  }
  slot->frame->pkt_dts = packet->dts;
  ++self->in_flight;
  return 0;
}

static const struct Slot* take_oldest(struct MjpegCuda* self) {
  const struct Slot* slot = &self->ring[self->oldest];
  self->oldest = (self->oldest + 1) % kRingSize;
  --self->in_flight;
  return slot;
}

static void announce(AVCodecContext* context, int path, const AVFrame* frame) {
  struct MjpegCuda* self = context->priv_data;
  if (path == self->announced_path && frame->format == self->announced_format) return;
  self->announced_path = path;
  self->announced_format = frame->format;
  av_log(context, AV_LOG_VERBOSE, "decoder: JPEG on the %s path, to %s frames\n",
         gpuscale_av_jpeg_path_name(path), frame->hw_frames_ctx ? "CUDA" : "software");
}

// Only the wait shows whether the picture is sound, so no frame goes out before it.
static int finish_frame(AVCodecContext* context, AVFrame* frame) {
  const struct Slot* slot = take_oldest(context->priv_data);
  gpuscale_jpeg_outcome outcome;
  const int error = gpuscale_av_jpeg_finish(context, slot->decoder, slot->frame, &outcome);
  if (error >= 0) {
    av_frame_move_ref(frame, slot->frame);
    announce(context, outcome.path, frame);
    if (outcome.message) {
      av_log(context, AV_LOG_WARNING, "%s\n", outcome.message);
      frame->decode_error_flags |= FF_DECODE_ERROR_INVALID_BITSTREAM;
    }
  }
  empty_slot(slot);
  return error;
}

// An empty packet drains one frame. The ring always has a free slot between calls.
static int decode(AVCodecContext* context, AVFrame* frame, int* got_frame, AVPacket* packet) {
  const struct MjpegCuda* self = context->priv_data;
  if (packet->size > 0 && context->skip_frame < AVDISCARD_ALL) {
    const int error = start_frame(context, packet);
    if (error < 0) return error;
    const int may_wait = !(context->flags & AV_CODEC_FLAG_LOW_DELAY);
    if (may_wait && self->in_flight < kRingSize) return packet->size;
  }
  if (self->in_flight == 0) return packet->size;
  const int error = finish_frame(context, frame);
  *got_frame = error >= 0;
  return error < 0 ? error : packet->size;
}

static void flush(AVCodecContext* context) {
  struct MjpegCuda* self = context->priv_data;
  while (self->in_flight > 0) {
    const struct Slot* slot = take_oldest(self);
    (void)gpuscale_jpeg_finish(slot->decoder);  // nobody wants the frame, sound or not
    empty_slot(slot);
  }
}

#define DEFINE_HELP(name, help) av_unused static const char name##_help[] = help;
GPUSCALE_FOR_EACH_OPTION(DEFINE_HELP)
GPUSCALE_FOR_EACH_JPEG_OPTION(DEFINE_HELP)

#define TEXT_OPTION(name, help)                                                    \
  {#name, name##_help, offsetof(struct MjpegCuda, typed.name), AV_OPT_TYPE_STRING, \
   .flags = AV_OPT_FLAG_DECODING_PARAM | AV_OPT_FLAG_VIDEO_PARAM},

static const AVOption kOptions[] = {FOR_EACH_DECODER_OPTION(TEXT_OPTION){.name = NULL}};

static const AVClass kClass = {
    .class_name = "mjpeg_cuda",
    .item_name = av_default_item_name,
    .option = kOptions,
    .version = LIBAVUTIL_VERSION_INT,
};

static const AVCodecHWConfigInternal kCudaFrames = {
    .public = {AV_PIX_FMT_CUDA, AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX, AV_HWDEVICE_TYPE_CUDA},
};
static const AVCodecHWConfigInternal* const kHwConfigs[] = {&kCudaFrames, NULL};

const FFCodec ff_mjpeg_cuda_decoder = {
    .p.name = "mjpeg_cuda",
    CODEC_LONG_NAME("JPEG and MJPEG, on CUDA or the CPU"),
    .p.type = AVMEDIA_TYPE_VIDEO,
    .p.id = AV_CODEC_ID_MJPEG,
    // A probe would start the GPU a second time, only to learn what a header says.
    .p.capabilities = AV_CODEC_CAP_DELAY | AV_CODEC_CAP_HYBRID | AV_CODEC_CAP_AVOID_PROBING,
    .p.priv_class = &kClass,
    .p.wrapper_name = "gpuscale",
    .priv_data_size = sizeof(struct MjpegCuda),
    .init = open_decoder,
    .close = close_decoder,
    FF_CODEC_DECODE_CB(decode),
    .flush = flush,
    .caps_internal = FF_CODEC_CAP_INIT_CLEANUP | FF_CODEC_CAP_SETS_PKT_DTS,
    .hw_configs = kHwConfigs,
};
