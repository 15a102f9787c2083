// SPDX-License-Identifier: LGPL-2.1-or-later
// The filters as FFmpeg lists them: their names and their options.
#include <stddef.h>

#include "filter_definition.h"
#include "filter_formats.h"
#include "libavfilter/scale_eval.h"
#include "libavutil/mem.h"

#define FIELD(field) .offset = offsetof(struct GpuscaleFilter, field)
#define TEXT_OPTION(name, help, field) {name, help, FIELD(field), AV_OPT_TYPE_STRING, SHOWN},
#define CORE_OPTION(name, help) TEXT_OPTION(#name, help, typed.name)
#define FIT_CHOICE(name, help, value) \
  {name, help, 0, AV_OPT_TYPE_CONST, {.i64 = (value)}, SHOWN, .unit = "fit"},

// Unnamed arguments go to a table's first entries. Having no flags, such an entry stays out of the
// help, where the core's entry of the same name is.
#define UNNAMED_CORE_OPTION(name) {#name, NULL, FIELD(typed.name), AV_OPT_TYPE_STRING, .flags = 0},

// clang-format off
static const AVOption cuda_colorspace_options[] = {
    GPUSCALE_FOR_EACH_OPTION(CORE_OPTION)
    {.name = NULL},
};

static const AVOption cuda_lanczos_options[] = {
    UNNAMED_CORE_OPTION(factor)
    UNNAMED_CORE_OPTION(taps)
    GPUSCALE_FOR_EACH_OPTION(CORE_OPTION)
    {.name = NULL},
};

static const AVOption cuda_scale_options[] = {
    TEXT_OPTION("w", "output width, an expression; -1 keeps the aspect ratio", size_rules.width)
    TEXT_OPTION("width", "the same as w", size_rules.width)
    TEXT_OPTION("h", "output height, an expression; -1 keeps the aspect ratio", size_rules.height)
    TEXT_OPTION("height", "the same as h", size_rules.height)
    {"force_original_aspect_ratio", "change the size so that the picture keeps its shape",
     FIELD(size_rules.force_original_aspect_ratio), AV_OPT_TYPE_INT,
     .max = SCALE_FORCE_OAR_NB - 1, SHOWN, .unit = "fit"},
    FIT_CHOICE("disable", "keep the size", SCALE_FORCE_OAR_DISABLE)
    FIT_CHOICE("decrease", "fit inside the size", SCALE_FORCE_OAR_DECREASE)
    FIT_CHOICE("increase", "cover the size", SCALE_FORCE_OAR_INCREASE)
    {"force_divisible_by", "with force_original_aspect_ratio, make both sides multiples of this",
     FIELD(size_rules.force_divisible_by), AV_OPT_TYPE_INT, {.i64 = 1}, 1, 256, SHOWN},
    {"reset_sar", "make the pixels square; a derived side then follows the displayed shape",
     FIELD(size_rules.reset_sar), AV_OPT_TYPE_BOOL, .max = 1, SHOWN},
    GPUSCALE_FOR_EACH_OPTION(CORE_OPTION)
    {.name = NULL},
};
// clang-format on

static int init_tonemap(AVFilterContext* context) {
  struct GpuscaleFilter* filter = context->priv;
  if (!filter->typed.tonemap) filter->typed.tonemap = av_strdup("auto");
  return filter->typed.tonemap ? ff_gpuscale_init(context) : AVERROR(ENOMEM);
}

#define DEFINE_FILTER(filter, table, initialise, summary)                  \
  GPUSCALE_DEFINE_FILTER(filter, struct GpuscaleFilter, table, initialise, \
                         ff_gpuscale_query_formats, summary)

DEFINE_FILTER(cuda_colorspace, cuda_colorspace_options, ff_gpuscale_init,
              "Convert the pixel format and the colour, on CUDA or the CPU.");
DEFINE_FILTER(cuda_lanczos, cuda_lanczos_options, ff_gpuscale_init,
              "Scale by a factor with Lanczos, on CUDA or the CPU: factor[:taps].");
DEFINE_FILTER(cuda_scale, cuda_scale_options, ff_gpuscale_init,
              "Scale to a size, on CUDA or the CPU: w:h.");
DEFINE_FILTER(cuda_tonemap, cuda_scale_options, init_tonemap,
              "Tone-map HDR to BT.709 SDR, and scale, on CUDA or the CPU: w:h.");
