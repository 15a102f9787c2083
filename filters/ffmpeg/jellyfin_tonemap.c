// SPDX-License-Identifier: LGPL-2.1-or-later
// tonemap_cuda: the engine, under the name and the options that Jellyfin uses.
#include <stddef.h>
#include <string.h>

#include "filter_definition.h"
#include "filter_formats.h"
#include "frames.h"
#include "libavfilter/formats.h"
#include "libavutil/avstring.h"
#include "libavutil/mem.h"

struct JellyfinTonemap {
  struct GpuscaleFilter engine;
  double peak;
};

#define TEXT_OPTION(name, help, field, usual)            \
  {name,                                                 \
   help,                                                 \
   offsetof(struct JellyfinTonemap, engine.typed.field), \
   AV_OPT_TYPE_STRING,                                   \
   {.str = (usual)},                                     \
   SHOWN},

// clang-format off
static const AVOption tonemap_cuda_options[] = {
    TEXT_OPTION("tonemap", "bt2390, hable, mobius, reinhard, clip, linear, gamma or none", tonemap, "bt2390")
    TEXT_OPTION("tonemap_mode", "what the curve is applied to: auto, max, rgb, lum or itp", tonemap_mode, "auto")
    TEXT_OPTION("transfer", "output transfer: bt709, bt2020 or smpte2084", transfer, "bt709")
    TEXT_OPTION("t", "the same as transfer", transfer, "bt709")
    TEXT_OPTION("matrix", "output matrix: bt709 or bt2020", matrix, "bt709")
    TEXT_OPTION("m", "the same as matrix", matrix, "bt709")
    TEXT_OPTION("primaries", "output primaries: bt709 or bt2020", primaries, "bt709")
    TEXT_OPTION("p", "the same as primaries", primaries, "bt709")
    TEXT_OPTION("range", "output range: tv or pc (default: the input's)", range, NULL)
    TEXT_OPTION("r", "the same as range", range, NULL)
    TEXT_OPTION("format", "output pixel format", format, "same")
    {"peak", "the input's brightest light in tens of nits; 0 takes its metadata",
     offsetof(struct JellyfinTonemap, peak), AV_OPT_TYPE_DOUBLE, .max = 1e9, SHOWN},
    TEXT_OPTION("param", "the curve's parameter", tonemap_param, NULL)
    TEXT_OPTION("desat", "how much highlights lose colour", desat, "0.5")
    {.name = NULL},
};
// clang-format on

static int replace_text(char** text, const char* replacement) {
  av_free(*text);
  *text = av_strdup(replacement);
  return *text ? 0 : AVERROR(ENOMEM);
}

static int is_text(const char* text, const char* other) { return text && !strcmp(text, other); }

// Jellyfin takes a peak that SDR could hold for a mistake.
static double nits_of(double peak) {
  const double nits = 10 * peak;
  return nits <= 100 ? 1000 : FFMIN(nits, 10000);
}

static int init(AVFilterContext* context) {
  struct JellyfinTonemap* filter = context->priv;
  struct GpuscaleTypedOptions* typed = &filter->engine.typed;
  if (is_text(typed->format, "same")) av_freep(&typed->format);
  int error = is_text(typed->transfer, "bt2020") ? replace_text(&typed->transfer, "bt2020-10") : 0;
  // Only of BT.2390 is the engine's own form close to Jellyfin's.
  if (error >= 0 && is_text(typed->tonemap_mode, "auto") && !is_text(typed->tonemap, "bt2390") &&
      !is_text(typed->tonemap, "auto")) {
    error = replace_text(&typed->tonemap_mode, "itp");
  }
  if (error >= 0) error = ff_gpuscale_init(context);
  if (error < 0 || filter->peak == 0) return error;
  const double nits = nits_of(filter->peak);
  return gpuscale_av_check(context,
                           gpuscale_options_set_numbers(filter->engine.given, "peak", &nits, 1));
}

static int query_formats(AVFilterContext* context) {
  const struct GpuscaleFilter* filter = context->priv;
  const AVFilterFormats* ranges = context->inputs[0]->incfg.color_ranges;
  const int keeps_full_range = !filter->typed.range && ranges && ranges->nb_formats == 1 &&
                               ranges->formats[0] == AVCOL_RANGE_JPEG;
  const int error =
      keeps_full_range
          ? gpuscale_av_check(context, gpuscale_options_set(filter->given, "range", "full"))
          : 0;
  return error < 0 ? error : ff_gpuscale_query_formats(context);
}

// Jellyfin knows the filter by these words.
GPUSCALE_DEFINE_FILTER(tonemap_cuda, struct JellyfinTonemap, tonemap_cuda_options, init,
                       query_formats, "GPU accelerated HDR to SDR tonemapping, by gpuscale.");
