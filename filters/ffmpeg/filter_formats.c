// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter_formats.h"

#include "filter.h"
#include "frames.h"
#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/video.h"
#include "libavutil/pixdesc.h"
#include "releases.h"
#include "tags.h"

// Leaves a tag to FFmpeg, which takes the input's unless the next filter refuses that.
enum { kOpen = -1 };

struct Forecast {
  enum AVPixelFormat input_layout;  // a stand-in, if the input's is not known yet
  enum AVPixelFormat layout;
  int color_space;  // or kOpen
  int color_range;
};

static int sole_entry(const AVFilterFormats* list, int otherwise) {
  return list && list->nb_formats == 1 ? list->formats[0] : otherwise;
}

static int allows(const AVFilterFormats* list, int value) {
  for (unsigned i = 0; list && i < list->nb_formats; ++i) {
    if (list->formats[i] == value) return 1;
  }
  return !list;
}

// These could not suit a picture of a made-up size.
static const char* const kGeometry[] = {"size",      "factor", "crop", "fit",
                                        "pad_color", "rotate", NULL};

// The input's size is not known yet, and perhaps not its range. So this asks the core about two
// pictures that differ in those, and trusts what comes out the same for both.
static int make_forecast(AVFilterContext* context, struct Forecast* forecast) {
  const struct GpuscaleFilter* filter = context->priv;
  const AVFilterFormatsConfig* offered = &context->inputs[0]->incfg;
  const enum AVPixelFormat format = sole_entry(offered->formats, AV_PIX_FMT_NONE);
  forecast->input_layout = gpuscale_av_supports(format) ? format : AV_PIX_FMT_YUV420P;

  gpuscale_image large = gpuscale_av_image(forecast->input_layout, 1920, 1080);
  gpuscale_image small = gpuscale_av_image(forecast->input_layout, 640, 480);
  if (ff_fmt_is_regular_yuv(forecast->input_layout)) {
    large.matrix = small.matrix =
        gpuscale_av_matrix(sole_entry(offered->color_spaces, AVCOL_SPC_UNSPECIFIED));
    large.dolby_vision = small.dolby_vision = large.matrix == GPUSCALE_MATRIX_IPT;
    large.range = sole_entry(offered->color_ranges, AVCOL_RANGE_UNSPECIFIED);
    small.range = sole_entry(offered->color_ranges, AVCOL_RANGE_JPEG);
  }

  gpuscale_image from_large;
  gpuscale_image from_small;
  int error = ff_gpuscale_derive(context, filter->given, kGeometry, &large, &from_large);
  if (error >= 0)
    error = ff_gpuscale_derive(context, filter->given, kGeometry, &small, &from_small);
  if (error < 0) return error;

  forecast->layout = av_get_pix_fmt(from_large.format);
  if (forecast->layout == AV_PIX_FMT_NONE) {
    av_log(context, AV_LOG_ERROR, "FFmpeg has no pixel format %s\n", from_large.format);
    return AVERROR(EINVAL);
  }
  forecast->color_range =
      from_large.range && from_large.range == from_small.range ? from_large.range : kOpen;
  if (!large.matrix && from_large.matrix != from_small.matrix) {
    forecast->color_space = AVCOL_SPC_UNSPECIFIED;  // the frames will carry the tag
  } else {
    forecast->color_space =
        from_large.matrix ? (int)gpuscale_av_color_space(from_large.matrix) : kOpen;
  }
  return 0;
}

static int list_formats(AVFilterFormats** list, enum AVPixelFormat (*next)(size_t*)) {
  size_t position = 0;
  for (enum AVPixelFormat format; (format = next(&position)) != AV_PIX_FMT_NONE;) {
    const int error = ff_add_format(list, format);
    if (error < 0) return error;
  }
  return ff_add_format(list, AV_PIX_FMT_CUDA);
}

static int offer_same_format(AVFilterContext* context) {
  AVFilterFormats* formats = NULL;
  const int error = list_formats(&formats, gpuscale_av_next_output_format);
  return error < 0 ? error : ff_set_common_formats(context, formats);
}

// FFmpeg picks CUDA for the output if the input has it and the next filter allows it.
static int offer_new_format(AVFilterContext* context, enum AVPixelFormat layout) {
  AVFilterFormats* inputs = NULL;
  int error = list_formats(&inputs, gpuscale_av_next_format);
  if (error >= 0) error = ff_formats_ref(inputs, &context->inputs[0]->outcfg.formats);
  if (error < 0) return error;
  const enum AVPixelFormat outputs[] = {layout, AV_PIX_FMT_CUDA, AV_PIX_FMT_NONE};
  return ff_formats_ref(ff_make_pixel_format_list(outputs), &context->outputs[0]->incfg.formats);
}

static AVFilterFormats* tag_offer(int tag, int insists, const AVFilterFormats* accepted,
                                  AVFilterFormats* (*all)(void)) {
  return tag != kOpen && (insists || allows(accepted, tag)) ? ff_make_formats_list_singleton(tag)
                                                            : all();
}

// A default gives way to what the next filter needs, unless libswscale must come between anyway.
// A typed option does not.
static int offer_tags(AVFilterContext* context, const struct Forecast* forecast) {
  const struct GpuscaleFilter* filter = context->priv;
  AVFilterFormatsConfig* offer = &context->outputs[0]->incfg;
  const AVFilterFormatsConfig* need = &context->outputs[0]->outcfg;
  const int is_yuv = ff_fmt_is_regular_yuv(forecast->layout);
  const int is_taken =
      allows(need->formats, forecast->layout) || allows(need->formats, AV_PIX_FMT_CUDA);

  const int error =
      ff_formats_ref(tag_offer(is_yuv ? forecast->color_space : kOpen,
                               ff_gpuscale_is_given(filter->given, "matrix") || !is_taken,
                               need->color_spaces, ff_all_color_spaces),
                     &offer->color_spaces);
  if (error < 0) return error;
  return ff_formats_ref(tag_offer(is_yuv ? forecast->color_range : kOpen,
                                  ff_gpuscale_is_given(filter->given, "range") || !is_taken,
                                  need->color_ranges, ff_all_color_ranges),
                        &offer->color_ranges);
}

// After one round, the other filters have said what they offer and need.
static int is_ready(const AVFilterContext* context, int round) {
  const struct GpuscaleFilter* filter = context->priv;
  return round > 1 && !filter->round_answered && context->inputs[0]->incfg.formats;
}

// How much its tags matter. A picture with alpha is likely to be laid over another.
static int rank_of(const struct GpuscaleFilter* filter) {
  if (ff_gpuscale_is_given(filter->given, "matrix") || ff_gpuscale_is_given(filter->given, "range"))
    return 3;
  if (ff_gpuscale_is_given(filter->given, "tonemap")) return 2;
  const char* name = gpuscale_av_option(filter->given, "format").word;
  const AVPixFmtDescriptor* format = name ? av_pix_fmt_desc_get(av_get_pix_fmt(name)) : NULL;
  return format && (format->flags & AV_PIX_FMT_FLAG_ALPHA) ? 0 : 1;
}

// A filter such as overlay_cuda wants the same tags on all its inputs, and nothing can be put
// before it to convert them. So ours answer one in a round, and each sees what the last has
// offered.
static int has_its_turn(const AVFilterContext* context) {
  const struct GpuscaleFilter* filter = context->priv;
  for (unsigned i = 0; i < context->graph->nb_filters; ++i) {
    const AVFilterContext* other = context->graph->filters[i];
    if (fffilter(other->filter)->uninit != ff_gpuscale_uninit) continue;
    const struct GpuscaleFilter* rival = other->priv;
    if (rival->round_answered == filter->rounds_asked ||
        (is_ready(other, filter->rounds_asked) && rank_of(rival) > rank_of(filter))) {
      return 0;
    }
  }
  return is_ready(context, filter->rounds_asked);
}

// FFmpeg fills in the rest: any matrix and range on the input, and one alpha mode for both sides.
int ff_gpuscale_query_formats(AVFilterContext* context) {
  struct GpuscaleFilter* filter = context->priv;
  ++filter->rounds_asked;
  if (!has_its_turn(context)) return AVERROR(EAGAIN);
  filter->round_answered = filter->rounds_asked;

  struct Forecast forecast;
  int error = make_forecast(context, &forecast);
  if (error < 0) return error;
  error = ff_gpuscale_is_given(filter->given, "format") || forecast.layout != forecast.input_layout
              ? offer_new_format(context, forecast.layout)
              : offer_same_format(context);
  return error < 0 ? error : offer_tags(context, &forecast);
}
