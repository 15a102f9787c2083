// SPDX-License-Identifier: LGPL-2.1-or-later
#include "jellyfin_subtitles.h"

#include "config.h"

#if CONFIG_LIBASS

#include <ass/ass.h>

#include "libavutil/common.h"
#include "libavutil/pixdesc.h"

enum { kAlpha = 3 };

struct Box {
  int left, top, right, bottom;
};

static uint8_t* sample_at(const FFDrawContext* draw, const AVFrame* frame, int component, int x,
                          int y) {
  const AVComponentDescriptor* place = &draw->desc->comp[component];
  return frame->data[place->plane] + (ptrdiff_t)y * frame->linesize[place->plane] +
         (ptrdiff_t)x * place->step + place->offset;
}

// The colour's own alpha already weights the blend, so the alpha channel is blended towards opaque.
static void draw_image(FFDrawContext* draw, AVFrame* frame, const ASS_Image* image) {
  const uint8_t opaque[] = {image->color >> 24, image->color >> 16, image->color >> 8, 255};
  FFDrawColor colour;
  ff_draw_color(draw, &colour, opaque);
  colour.rgba[kAlpha] = ~image->color;
  ff_blend_mask(draw, &colour, frame->data, frame->linesize, frame->width, frame->height,
                image->bitmap, image->stride, image->w, image->h, 3, 0, image->dst_x, image->dst_y);
}

// Takes the share of `background` out of each sample.
static void make_straight(const FFDrawContext* draw, AVFrame* frame, int component, int background,
                          struct Box box) {
  const int shift_x = draw->hsub[draw->desc->comp[component].plane];
  const int shift_y = draw->vsub[draw->desc->comp[component].plane];
  const int opaque = 255 << (shift_x + shift_y);
  for (int y = box.top >> shift_y; y < AV_CEIL_RSHIFT(box.bottom, shift_y); ++y) {
    for (int x = box.left >> shift_x; x < AV_CEIL_RSHIFT(box.right, shift_x); ++x) {
      int cover = 0;
      for (int row = y << shift_y; row < FFMIN((y + 1) << shift_y, frame->height); ++row) {
        for (int column = x << shift_x; column < FFMIN((x + 1) << shift_x, frame->width); ++column)
          cover += *sample_at(draw, frame, kAlpha, column, row);
      }
      uint8_t* sample = sample_at(draw, frame, component, x, y);
      if (cover > 0)
        *sample = av_clip_uint8(background + ROUNDED_DIV((*sample - background) * opaque, cover));
    }
  }
}

int ff_gpuscale_draw_on_transparent(FFDrawContext* draw, AVFrame* frame, const ASS_Image* images) {
  if (draw->desc->nb_components <= kAlpha || draw->desc->comp[0].depth != 8 ||
      !(draw->flags & FF_DRAW_PROCESS_ALPHA)) {
    return 0;
  }
  int background[kAlpha];
  for (int component = 0; component < kAlpha; ++component)
    background[component] = *sample_at(draw, frame, component, 0, 0);

  struct Box box = {frame->width, frame->height, 0, 0};
  for (const ASS_Image* image = images; image; image = image->next) {
    draw_image(draw, frame, image);
    box = (struct Box){FFMIN(box.left, FFMAX(image->dst_x, 0)),
                       FFMIN(box.top, FFMAX(image->dst_y, 0)),
                       FFMAX(box.right, FFMIN(image->dst_x + image->w, frame->width)),
                       FFMAX(box.bottom, FFMIN(image->dst_y + image->h, frame->height))};
  }
  if (draw->alpha == AVALPHA_MODE_PREMULTIPLIED) return 1;
  for (int component = 0; component < kAlpha; ++component)
    make_straight(draw, frame, component, background[component], box);
  return 1;
}

#endif
