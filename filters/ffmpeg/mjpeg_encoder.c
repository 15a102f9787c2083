// SPDX-License-Identifier: LGPL-2.1-or-later
// The encoder mjpeg_cuda. It first makes JPEG's own colours of any others, in the same memory.
#include <stddef.h>
#include <string.h>

#include "cuda_frames.h"
#include "frames.h"
#include "libavcodec/codec_internal.h"
#include "libavcodec/encode.h"
#include "libavcodec/hwconfig.h"
#include "libavutil/hwcontext.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"
#include "tags.h"

struct MjpegEncoder {
  const AVClass* av_class;
  int quality;
  int coding;
  char* backend;
  char* device_index;

  gpuscale_options* options;
  gpuscale_device* device;
  gpuscale_jpeg_encoder* encoder;
  gpuscale_buffer* planes;  // null until a frame has to be converted
  gpuscale_frame in_planes;
  gpuscale_image planes_kind;
  gpuscale_buffer* file;
  size_t capacity;
};

static const char* planar_format_for(enum AVPixelFormat layout) {
  const AVPixFmtDescriptor* kind = av_pix_fmt_desc_get(layout);
  if (kind->nb_components < 3) return "gray";
  if (kind->flags & AV_PIX_FMT_FLAG_RGB || kind->log2_chroma_h) return "yuv420p";
  return kind->log2_chroma_w ? "yuv422p" : "yuv444p";
}

static int is_hdr(int transfer) {
  return transfer == GPUSCALE_TRANSFER_PQ || transfer == GPUSCALE_TRANSFER_HLG;
}

static gpuscale_status make_options(const AVCodecContext* context) {
  struct MjpegEncoder* self = context->priv_data;
  const char* format =
      planar_format_for(gpuscale_av_layout(context->pix_fmt, context->hw_frames_ctx));
  const char* const entries[][2] = {{"format", format},
                                    {"matrix", "bt601"},
                                    {"range", "full"},
                                    {"chroma_loc", "center"},
                                    {"tonemap", is_hdr(context->color_trc) ? "auto" : NULL},
                                    {"backend", self->backend},
                                    {"device", self->device_index}};
  gpuscale_status status = gpuscale_options_create(&self->options);
  for (size_t i = 0; status == GPUSCALE_OK && i < FF_ARRAY_ELEMS(entries); ++i) {
    if (entries[i][1]) status = gpuscale_options_set(self->options, entries[i][0], entries[i][1]);
  }
  return status;
}

// One step of FFmpeg's own quantiser is about a sixteenth of libjpeg's tables.
static int quality_of_qscale(int global_quality) {
  const double percent = 100.0 / 16 * FFMAX(global_quality, 1) / FF_QP2LAMBDA;
  return av_clip((int)(percent <= 100 ? 100.5 - percent / 2 : 0.5 + 5000 / percent), 1, 100);
}

static int open_encoder(AVCodecContext* context) {
  struct MjpegEncoder* self = context->priv_data;
  if (context->pix_fmt == AV_PIX_FMT_CUDA && !context->hw_frames_ctx) {
    av_log(context, AV_LOG_ERROR, "CUDA frames need hw_frames_ctx to be set\n");
    return AVERROR(EINVAL);
  }
  if (context->flags & AV_CODEC_FLAG_QSCALE)
    self->quality = quality_of_qscale(context->global_quality);
  gpuscale_status status = make_options(context);
  if (status == GPUSCALE_OK) {
    status = context->hw_frames_ctx
                 ? gpuscale_device_wrap(gpuscale_av_cuda_context(context->hw_frames_ctx), NULL,
                                        &self->device)
                 : gpuscale_device_open(self->options, &self->device);
  }
  if (status == GPUSCALE_OK)
    status = gpuscale_jpeg_encoder_create(self->device, self->options, &self->encoder);
  if (gpuscale_device_fallback_reason(self->device))
    av_log(context, AV_LOG_WARNING, "Encoding on the CPU: %s\n",
           gpuscale_device_fallback_reason(self->device));

  if (is_hdr(context->color_trc)) {
    context->color_primaries = AVCOL_PRI_BT709;
    context->color_trc = AVCOL_TRC_BT709;
  }
  context->color_range = AVCOL_RANGE_JPEG;
  context->colorspace = AVCOL_SPC_BT470BG;
  context->chroma_sample_location = AVCHROMA_LOC_CENTER;
  return gpuscale_av_check(context, status);
}

static int close_encoder(AVCodecContext* context) {
  const struct MjpegEncoder* self = context->priv_data;
  gpuscale_jpeg_encoder_destroy(self->encoder);
  gpuscale_buffer_destroy(self->planes);
  gpuscale_buffer_destroy(self->file);
  gpuscale_device_destroy(self->device);
  gpuscale_options_destroy(self->options);
  return 0;
}

// Full range with no other tag is taken as it is, as FFmpeg's own encoder takes it.
static int is_ready(const gpuscale_image* source, const gpuscale_image* planar) {
  if (is_hdr(source->transfer)) return 0;
  if (!strcmp(source->format, "rgb24") || !strcmp(source->format, "rgb0")) return 1;
  const int is_yuvj = !strncmp(source->format, "yuvj", 4);
  const int has_jpegs_matrix = source->matrix == GPUSCALE_MATRIX_UNTAGGED ||
                               source->matrix == GPUSCALE_MATRIX_BT601 ||
                               source->matrix == gpuscale_av_matrix(AVCOL_SPC_BT470BG);
  return has_jpegs_matrix && (is_yuvj || (source->range == GPUSCALE_RANGE_FULL &&
                                          !strcmp(source->format, planar->format)));
}

// `located` is the frame's own place, which the job may then refer to.
static gpuscale_status prepare(struct MjpegEncoder* self, const AVFrame* frame,
                               const gpuscale_frame* located, struct CUstream_st* stream,
                               gpuscale_jpeg_encoding* job) {
  gpuscale_image source = gpuscale_av_describe(frame);
  source.dolby_vision &= source.matrix == GPUSCALE_MATRIX_IPT;  // the others have a base layer
  source.fields = GPUSCALE_FIELDS_PROGRESSIVE;
  gpuscale_av_read_profile(&source, frame);
  gpuscale_image planar = {.struct_size = sizeof planar};
  gpuscale_status status = gpuscale_derive_output(&source, self->options, &planar);
  if (status != GPUSCALE_OK) return status;
  job->width = planar.width;
  job->height = planar.height;
  job->icc_profile = planar.icc_profile;
  job->icc_bytes = planar.icc_bytes;
  const int converts = !is_ready(&source, &planar);
  job->format = converts ? planar.format : source.format;
  job->source = converts ? &self->in_planes : located;
  if (!converts) return GPUSCALE_OK;

  // Frames of one size may differ in their crops.
  if (!self->planes || planar.width != self->planes_kind.width ||
      planar.height != self->planes_kind.height) {
    gpuscale_buffer_destroy(self->planes);
    self->planes_kind = planar;
    self->in_planes.struct_size = sizeof self->in_planes;
    status = gpuscale_buffer_create_frame(
        self->device,
        gpuscale_device_context(self->device) ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST,
        &planar, &self->in_planes, &self->planes);
  }
  if (status != GPUSCALE_OK) return status;
  return gpuscale_convert(self->device, &source, located, &planar, &self->in_planes, self->options,
                          stream);
}

// Gives the file more room until it fits.
static gpuscale_status encode_to_file(struct MjpegEncoder* self, gpuscale_jpeg_encoding* job,
                                      struct CUstream_st* stream, size_t* bytes) {
  gpuscale_jpeg_outcome outcome = {.struct_size = sizeof outcome};
  gpuscale_status status = GPUSCALE_OK;
  do {
    if (outcome.bytes > self->capacity) {
      gpuscale_buffer_destroy(self->file);
      self->capacity = 0;
      status = gpuscale_buffer_create(self->device, GPUSCALE_MEMORY_HOST, 2 * outcome.bytes,
                                      &self->file);
      if (status != GPUSCALE_OK) return status;
      self->capacity = 2 * outcome.bytes;
    }
    job->output = gpuscale_buffer_data(self->file);
    job->capacity = self->capacity;
    status = gpuscale_jpeg_encode_start(self->encoder, job, 1, stream);
    if (status != GPUSCALE_OK) return status;
    status = gpuscale_jpeg_encode_finish(self->encoder);
  } while (gpuscale_jpeg_encode_outcome_of(self->encoder, 0, &outcome) == GPUSCALE_OK &&
           outcome.bytes > self->capacity);
  *bytes = outcome.bytes;
  return status;
}

static int encode(AVCodecContext* context, AVPacket* packet, const AVFrame* frame,
                  int* got_packet) {
  struct MjpegEncoder* self = context->priv_data;
  if (frame->width != context->width || frame->height != context->height) {
    av_log(context, AV_LOG_ERROR, "The frames have changed their size\n");
    return AVERROR(EINVAL);
  }
  struct CUstream_st* stream =
      frame->hw_frames_ctx ? gpuscale_av_cuda_stream(frame->hw_frames_ctx) : NULL;
  const gpuscale_frame located = gpuscale_av_locate(frame);
  gpuscale_jpeg_encoding job = {
      .struct_size = sizeof job, .quality = self->quality, .coding = self->coding};
  size_t bytes = 0;
  gpuscale_status status = prepare(self, frame, &located, stream, &job);
  if (status == GPUSCALE_OK) status = encode_to_file(self, &job, stream, &bytes);
  if (status != GPUSCALE_OK) return gpuscale_av_check(context, status);

  const int error = ff_get_encode_buffer(context, packet, (int64_t)bytes, 0);
  if (error < 0) return error;
  // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no memcpy_s
  memcpy(packet->data, job.output, bytes);
  *got_packet = 1;
  return 0;
}

#define FLAGS (AV_OPT_FLAG_ENCODING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)
#define FIELD(name) offsetof(struct MjpegEncoder, name)

static const AVOption kOptions[] = {{"quality",
                                     "libjpeg's quality; -q:v also sets it",
                                     FIELD(quality),
                                     AV_OPT_TYPE_INT,
                                     {.i64 = 85},
                                     1,
                                     100,
                                     FLAGS,
                                     NULL},
                                    {"huffman",
                                     "the entropy coding",
                                     FIELD(coding),
                                     AV_OPT_TYPE_INT,
                                     {.i64 = GPUSCALE_JPEG_OPTIMIZED},
                                     GPUSCALE_JPEG_STANDARD,
                                     GPUSCALE_JPEG_PROGRESSIVE,
                                     FLAGS,
                                     "huffman"},
                                    {"default",
                                     "the standard's tables",
                                     0,
                                     AV_OPT_TYPE_CONST,
                                     {.i64 = GPUSCALE_JPEG_STANDARD},
                                     0,
                                     0,
                                     FLAGS,
                                     "huffman"},
                                    {"optimal",
                                     "each frame's own tables",
                                     0,
                                     AV_OPT_TYPE_CONST,
                                     {.i64 = GPUSCALE_JPEG_OPTIMIZED},
                                     0,
                                     0,
                                     FLAGS,
                                     "huffman"},
                                    {"progressive",
                                     "progressive scans",
                                     0,
                                     AV_OPT_TYPE_CONST,
                                     {.i64 = GPUSCALE_JPEG_PROGRESSIVE},
                                     0,
                                     0,
                                     FLAGS,
                                     "huffman"},
                                    {"backend", "for software frames: auto, cuda or cpu",
                                     FIELD(backend), AV_OPT_TYPE_STRING, .flags = FLAGS},
                                    {"device", "for software frames: the GPU's index",
                                     FIELD(device_index), AV_OPT_TYPE_STRING, .flags = FLAGS},
                                    {.name = NULL}};

static const AVClass kClass = {
    .class_name = "mjpeg_cuda",
    .item_name = av_default_item_name,
    .option = kOptions,
    .version = LIBAVUTIL_VERSION_INT,
};

static const enum AVPixelFormat kFormats[] = {
    AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV420P,
    AV_PIX_FMT_YUV422P,  AV_PIX_FMT_YUV444P,  AV_PIX_FMT_NV12,     AV_PIX_FMT_YUV420P10,
    AV_PIX_FMT_P010,     AV_PIX_FMT_RGB24,    AV_PIX_FMT_RGB0,     AV_PIX_FMT_GRAY8,
    AV_PIX_FMT_CUDA,     AV_PIX_FMT_NONE};

static const AVCodecHWConfigInternal* const kHwConfigs[] = {HW_CONFIG_ENCODER_FRAMES(CUDA, CUDA),
                                                            NULL};

const FFCodec ff_mjpeg_cuda_encoder = {
    .p.name = "mjpeg_cuda",
    CODEC_LONG_NAME("JPEG and MJPEG, on CUDA or the CPU"),
    .p.type = AVMEDIA_TYPE_VIDEO,
    .p.id = AV_CODEC_ID_MJPEG,
    .p.capabilities =
        AV_CODEC_CAP_DR1 | AV_CODEC_CAP_HYBRID | AV_CODEC_CAP_ENCODER_REORDERED_OPAQUE,
#ifdef CODEC_PIXFMTS_ARRAY
    CODEC_PIXFMTS_ARRAY(kFormats),
#else
    .p.pix_fmts = kFormats,
#endif
    .p.priv_class = &kClass,
    .p.wrapper_name = "gpuscale",
    .priv_data_size = sizeof(struct MjpegEncoder),
    .init = open_encoder,
    .close = close_encoder,
    FF_CODEC_ENCODE_CB(encode),
    .caps_internal = FF_CODEC_CAP_INIT_CLEANUP | FF_CODEC_CAP_ICC_PROFILES,
    .hw_configs = kHwConfigs,
};
