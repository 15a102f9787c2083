// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter.h"

#include <stdatomic.h>

#include "config_components.h"
#include "cuda_frames.h"
#include "frames.h"
#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/video.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"
#include "libswscale/swscale.h"
#include "scaler.h"

static int set_core_options(AVFilterContext* context) {
  const struct GpuscaleFilter* filter = context->priv;
#define NAME_AND_VALUE(name, help) {#name, filter->typed.name},
  const struct {
    const char* name;
    const char* value;
  } typed[] = {GPUSCALE_FOR_EACH_OPTION(NAME_AND_VALUE)};

  for (size_t i = 0; i < FF_ARRAY_ELEMS(typed); ++i) {
    if (!typed[i].value) continue;
    const gpuscale_status status =
        gpuscale_options_set(filter->options, typed[i].name, typed[i].value);
    if (status != GPUSCALE_OK) return gpuscale_av_check(context, status);
  }
  return gpuscale_av_check(context, gpuscale_options_check(filter->options));
}

int ff_gpuscale_init(AVFilterContext* context) {
  struct GpuscaleFilter* filter = context->priv;
  struct GpuscaleSizeRules* rules = &filter->size_rules;
  const int error = gpuscale_av_check(context, gpuscale_options_create(&filter->options));
  if (error < 0) return error;

  if ((rules->width || rules->height) && (filter->typed.size || filter->typed.factor)) {
    av_log(context, AV_LOG_ERROR, "w and h cannot be combined with size or factor\n");
    return AVERROR(EINVAL);
  }
  // As in `scale=1280x720`, a lone first argument may be a whole size.
  if (rules->width && !rules->height &&
      gpuscale_options_set(filter->options, "size", rules->width) == GPUSCALE_OK) {
    av_freep(&rules->width);
  }
  return set_core_options(context);
}

void ff_gpuscale_uninit(AVFilterContext* context) {
  const struct GpuscaleFilter* filter = context->priv;
  gpuscale_av_scaler_destroy(filter->scaler);
  gpuscale_device_destroy(filter->device);
  gpuscale_options_destroy(filter->options);
}

int ff_gpuscale_query_formats(const AVFilterContext* context, AVFilterFormatsConfig** inputs,
                              AVFilterFormatsConfig** outputs) {
  AVFilterFormats* formats = NULL;
  int error = 0;
  for (size_t i = 0; error >= 0 && gpuscale_av_format(i) != AV_PIX_FMT_NONE; ++i) {
    error = ff_add_format(&formats, gpuscale_av_format(i));
  }
  if (error >= 0) error = ff_add_format(&formats, AV_PIX_FMT_CUDA);
  return error < 0 ? error : ff_set_common_formats2(context, inputs, outputs, formats);
}

static int open_device(AVFilterContext* context) {
  // Once a process, because ffmpeg makes the filter anew whenever the stream changes.
  static atomic_flag fallback_reported = ATOMIC_FLAG_INIT;

  struct GpuscaleFilter* filter = context->priv;
  const int error =
      gpuscale_av_check(context, gpuscale_device_open(filter->options, &filter->device));
  if (error < 0) return error;
  const char* reason = gpuscale_device_fallback_reason(filter->device);
  if (reason && !atomic_flag_test_and_set(&fallback_reported)) {
    av_log(context, AV_LOG_WARNING, "Scaling on the CPU: %s\n", reason);
  }
  return 0;
}

static int create_scaler(AVFilterContext* context) {
  struct GpuscaleFilter* filter = context->priv;
  if (context->inputs[0]->format != AV_PIX_FMT_CUDA) {
    const int error = open_device(context);
    if (error < 0) return error;
  }
  filter->scaler = gpuscale_av_scaler_create(context, filter->options, filter->device);
  return filter->scaler ? 0 : AVERROR(ENOMEM);
}

static int describe_output(AVFilterLink* outlink, const gpuscale_image* source) {
  AVFilterContext* context = outlink->src;
  struct GpuscaleFilter* filter = context->priv;
  const AVFilterLink* inlink = context->inputs[0];
  gpuscale_image* output = &filter->output;

  output->struct_size = sizeof(*output);
  int error = gpuscale_av_check(context, gpuscale_derive_output(source, filter->options, output));
  if (error >= 0) error = ff_gpuscale_apply_size_rules(&filter->size_rules, inlink, source, output);
  if (error < 0) return error;

  outlink->w = output->width;
  outlink->h = output->height;
  outlink->sample_aspect_ratio =
      filter->size_rules.reset_sar
          ? av_make_q(1, 1)
          : gpuscale_av_scale_aspect(inlink->sample_aspect_ratio, source, output);
  if (outlink->w != inlink->w || outlink->h != inlink->h) {
    av_frame_side_data_remove_by_props(&outlink->side_data, &outlink->nb_side_data,
                                       AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
  }
  return 0;
}

int ff_gpuscale_config_output(AVFilterLink* outlink) {
  AVFilterContext* context = outlink->src;
  struct GpuscaleFilter* filter = context->priv;
  AVFilterLink* inlink = context->inputs[0];

  // A software link can carry a stale pool from an earlier filter.
  const int is_cuda = inlink->format == AV_PIX_FMT_CUDA;
  const AVBufferRef* hw_frames = is_cuda ? ff_filter_link(inlink)->hw_frames_ctx : NULL;
  if (is_cuda && !hw_frames) {
    av_log(context, AV_LOG_ERROR, "The input has CUDA frames but no hardware frames context\n");
    return AVERROR(EINVAL);
  }

  const gpuscale_image source =
      gpuscale_av_image(gpuscale_av_layout(inlink->format, hw_frames), inlink->w, inlink->h);
  int error = describe_output(outlink, &source);
  if (error >= 0 && !filter->scaler) error = create_scaler(context);
  if (error < 0) return error;
  error = gpuscale_av_scaler_prepare(filter->scaler, hw_frames, &source, &filter->output);
  if (error < 0 || !is_cuda) return error;
  return gpuscale_av_cuda_pool(&ff_filter_link(outlink)->hw_frames_ctx, hw_frames, &filter->output);
}

// With -reinit_filter 0 a frame can come in another format than was agreed, while the next filter
// still counts on the agreed one.
static int restore_format(AVFilterLink* inlink, AVFrame** frame) {
#if CONFIG_SCALE_FILTER  // otherwise libavfilter does not link libswscale
  if (inlink->format != AV_PIX_FMT_CUDA && !(*frame)->hw_frames_ctx) {
    SwsContext* converter = sws_alloc_context();
    AVFrame* converted = ff_default_get_video_buffer(inlink, (*frame)->width, (*frame)->height);
    int error = converter && converted ? av_frame_copy_props(converted, *frame) : AVERROR(ENOMEM);
    if (error >= 0) {
      converted->colorspace = inlink->colorspace;
      converted->color_range = inlink->color_range;
      error = sws_scale_frame(converter, converted, *frame);
    }
    sws_free_context(&converter);
    av_frame_free(frame);
    *frame = converted;
    return error;
  }
#endif
  av_log(inlink->dst, AV_LOG_ERROR, "The frames changed from %s to %s: rebuild the filter graph\n",
         av_get_pix_fmt_name(inlink->format), av_get_pix_fmt_name((*frame)->format));
  return AVERROR(EINVAL);
}

static int allocate_output(AVFilterLink* outlink, const AVFrame* source, AVFrame** output) {
  const struct GpuscaleFilter* filter = outlink->src->priv;
  const int is_cuda = outlink->format == AV_PIX_FMT_CUDA;
  *output = is_cuda ? av_frame_alloc() : ff_get_video_buffer(outlink, outlink->w, outlink->h);
  if (!*output) return AVERROR(ENOMEM);
  if (!is_cuda) return 0;

  AVBufferRef** pool = &ff_filter_link(outlink)->hw_frames_ctx;
  const int error = gpuscale_av_cuda_pool(pool, source->hw_frames_ctx, &filter->output);
  return error < 0 ? error : gpuscale_av_cuda_frame(*output, *pool, &filter->output);
}

int ff_gpuscale_filter_frame(AVFilterLink* inlink, AVFrame* source) {
  const struct GpuscaleFilter* filter = inlink->dst->priv;
  AVFilterLink* outlink = inlink->dst->outputs[0];
  AVFrame* output = NULL;

  int error = source->format == inlink->format ? 0 : restore_format(inlink, &source);
  if (error >= 0) error = allocate_output(outlink, source, &output);
  if (error >= 0) error = gpuscale_av_copy_props(output, source);
  if (error >= 0) error = gpuscale_av_scaler_run(filter->scaler, source, output);
  av_frame_free(&source);
  if (error < 0) {
    av_frame_free(&output);
    return error;
  }

  if (filter->size_rules.reset_sar) output->sample_aspect_ratio = av_make_q(1, 1);
  return ff_filter_frame(outlink, output);
}
