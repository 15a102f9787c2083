// SPDX-License-Identifier: LGPL-2.1-or-later
#include "filter_size.h"

#include "filter_options.h"
#include "frames.h"
#include "libavfilter/scale_eval.h"
#include "libavutil/macros.h"
#include "libavutil/pixdesc.h"
#include "releases.h"

// FFmpeg's size rules read links, which know neither our crop nor the format inside a CUDA frame.
static AVFilterLink link_like(const AVFilterLink* link, const gpuscale_image* image) {
  AVFilterLink copy = *link;
  copy.format = av_get_pix_fmt(image->format);
  copy.w = image->width;
  copy.h = image->height;
  copy.sample_aspect_ratio = av_make_q(image->sar_num, image->sar_den);
  return copy;
}

static int keep_shape(const struct GpuscaleSizeRules* rules, AVFilterLink* from,
                      const AVFilterLink* to, int* width, int* height) {
  // Unlike in `scale`, -1 never gives a size that an encoder refuses for its subsampling.
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(to->format);
  if (*width == -1) *width = -(1 << layout->log2_chroma_w);
  if (*height == -1) *height = -(1 << layout->log2_chroma_h);

  const AVRational aspect = from->sample_aspect_ratio;
  const double pixel_width = rules->reset_sar && aspect.num ? av_q2d(aspect) : 1.0;
  return ff_scale_adjust_dimensions(from, width, height, rules->force_original_aspect_ratio,
                                    FFMAX(rules->force_divisible_by, 1), pixel_width);
}

int ff_gpuscale_apply_size_rules(const struct GpuscaleSizeRules* rules, const AVFilterLink* inlink,
                                 const gpuscale_image* source, gpuscale_options* options) {
  const int has_expressions = rules->width || rules->height;
  if (!has_expressions && !rules->force_original_aspect_ratio) return 0;

  // Like `size` and `factor`, the rules refer to the cropped and turned picture.
  static const char* const kScaling[] = {"size", "factor", "fit", "pad_color", NULL};
  gpuscale_image picture;
  gpuscale_image output;
  int error = ff_gpuscale_derive(inlink->dst, options, kScaling, source, &picture);
  if (error >= 0) error = ff_gpuscale_derive(inlink->dst, options, NULL, source, &output);
  if (error < 0) return error;
  picture.format = source->format;

  AVFilterLink from = link_like(inlink, &picture);
  AVFilterLink to = link_like(inlink, &output);
  int width = output.width;
  int height = output.height;
  if (has_expressions) {
    error =
        ff_scale_eval_dimensions(inlink->dst, rules->width ? rules->width : "iw",
                                 rules->height ? rules->height : "ih", &from, &to, &width, &height);
  }
  if (error >= 0 && (rules->force_original_aspect_ratio || rules->reset_sar)) {
    error = keep_shape(rules, &from, &to, &width, &height);
  }
  if (error < 0) return error;

  const double size[] = {width, height};
  gpuscale_status status = gpuscale_options_set_numbers(options, "size", size, 2);
  if (status == GPUSCALE_OK) status = gpuscale_options_unset(options, "factor");
  return gpuscale_av_check(inlink->dst, status);
}
