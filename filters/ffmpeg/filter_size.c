// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter_size.h"

#include "libavfilter/scale_eval.h"
#include "libavutil/macros.h"
#include "libavutil/pixdesc.h"

// Expressions must see the subsampling inside a CUDA frame, where the link only says "cuda".
static AVFilterLink link_for_expressions(const AVFilterLink* link, const gpuscale_image* image) {
  AVFilterLink copy = *link;
  copy.format = av_get_pix_fmt(image->format);
  return copy;
}

int ff_gpuscale_apply_size_rules(const struct GpuscaleSizeRules* rules, const AVFilterLink* inlink,
                                 const gpuscale_image* source, gpuscale_image* output) {
  AVFilterLink from = link_for_expressions(inlink, source);
  AVFilterLink to = link_for_expressions(inlink, output);
  int width = output->width;
  int height = output->height;
  if (rules->width || rules->height) {
    const int error =
        ff_scale_eval_dimensions(inlink->dst, rules->width ? rules->width : "iw",
                                 rules->height ? rules->height : "ih", &from, &to, &width, &height);
    if (error < 0) return error;
  }

  // Unlike in `scale`, -1 never gives a size that an encoder refuses for its subsampling.
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(to.format);
  if (width == -1) width = -(1 << layout->log2_chroma_w);
  if (height == -1) height = -(1 << layout->log2_chroma_h);

  const AVRational aspect = inlink->sample_aspect_ratio;
  const double pixel_width = rules->reset_sar && aspect.num ? av_q2d(aspect) : 1.0;
  const int error =
      ff_scale_adjust_dimensions(&from, &width, &height, rules->force_original_aspect_ratio,
                                 FFMAX(rules->force_divisible_by, 1), pixel_width);
  if (error < 0) return error;
  output->width = width;
  output->height = height;
  return 0;
}
