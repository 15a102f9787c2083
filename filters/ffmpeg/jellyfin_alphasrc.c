// SPDX-License-Identifier: LGPL-2.1-or-later
// alphasrc: transparent frames, on which Jellyfin has its subtitles drawn.
#include <limits.h>
#include <stddef.h>

#include "libavfilter/filters.h"
#include "libavfilter/video.h"
#include "libavutil/imgutils.h"
#include "libavutil/internal.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

struct AlphaSource {
  const AVClass* av_class;
  int width;
  int height;
  AVRational rate;
  int64_t start;  // these two in microseconds
  int64_t duration;
};

#define OPTION(name, help, field, ...)                           \
  {name, help, offsetof(struct AlphaSource, field), __VA_ARGS__, \
   .flags = AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM},
#define OPTION_PAIR(name, letter, help, ...) \
  OPTION(name, help, __VA_ARGS__) OPTION(letter, help, __VA_ARGS__)

// clang-format off
static const AVOption alphasrc_options[] = {
    OPTION_PAIR("duration", "d", "how long it lasts; without end if negative", duration,
                AV_OPT_TYPE_DURATION, {.i64 = -1}, -1, (double)(INT64_MAX / 4))
    OPTION("start", "the time of the first frame", start,
           AV_OPT_TYPE_DURATION, {.i64 = 0}, 0, (double)(INT64_MAX / 4))
    OPTION_PAIR("rate", "r", "frames a second", rate, AV_OPT_TYPE_VIDEO_RATE, {.str = "15"}, 0, INT_MAX)
    OPTION_PAIR("size", "s", "the frames' size", width, AV_OPT_TYPE_IMAGE_SIZE, {.str = "320x240"}, 0, 0)
    {.name = NULL},
};
// clang-format on

AVFILTER_DEFINE_CLASS(alphasrc);

static int config_output(AVFilterLink* link) {
  const struct AlphaSource* source = link->src->priv;
  link->w = source->width;
  link->h = source->height;
  link->sample_aspect_ratio = av_make_q(1, 1);
  link->time_base = av_inv_q(source->rate);
  ff_filter_link(link)->frame_rate = source->rate;
  return 0;
}

static int clear(AVFrame* frame) {
  const int is_yuv = !(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB);
  const uint32_t black = is_yuv && frame->color_range != AVCOL_RANGE_JPEG ? 16 : 0;
  const uint32_t neutral = is_yuv ? 128 : 0;
  const ptrdiff_t pitches[] = {frame->linesize[0], frame->linesize[1], frame->linesize[2],
                               frame->linesize[3]};
  return av_image_fill_color(frame->data, pitches, frame->format,
                             (const uint32_t[]){black, neutral, neutral, 0}, frame->width,
                             frame->height, 0);
}

static int activate(AVFilterContext* context) {
  const struct AlphaSource* source = context->priv;
  AVFilterLink* link = context->outputs[0];
  if (!ff_outlink_frame_wanted(link)) return FFERROR_NOT_READY;

  // Rounded down, so that a video's frame at the very start has one to go with it.
  const int64_t pts =
      av_rescale_q_rnd(source->start, AV_TIME_BASE_Q, link->time_base, AV_ROUND_DOWN) +
      ff_filter_link(link)->frame_count_in;
  if (source->duration >= 0 &&
      av_compare_ts(pts, link->time_base, source->start + source->duration, AV_TIME_BASE_Q) >= 0) {
    ff_outlink_set_status(link, AVERROR_EOF, pts);
    return 0;
  }

  AVFrame* frame = ff_get_video_buffer(link, link->w, link->h);
  const int error = frame ? clear(frame) : AVERROR(ENOMEM);
  if (error < 0) {
    av_frame_free(&frame);
    return error;
  }
  frame->pts = pts;
  frame->duration = 1;
  return ff_filter_frame(link, frame);
}

static const AVFilterPad kOutputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output},
};

const FFFilter ff_vsrc_alphasrc = {
    .p.name = "alphasrc",
    .p.description = NULL_IF_CONFIG_SMALL("Make transparent frames."),
    .p.priv_class = &alphasrc_class,
    .priv_size = sizeof(struct AlphaSource),
    .activate = activate,
    FILTER_OUTPUTS(kOutputs),
    FILTER_PIXFMTS(AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA422P, AV_PIX_FMT_YUVA444P, AV_PIX_FMT_RGBA,
                   AV_PIX_FMT_BGRA, AV_PIX_FMT_ARGB, AV_PIX_FMT_ABGR),
};
