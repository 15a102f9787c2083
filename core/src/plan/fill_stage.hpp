// Paints the bars round a picture. Plain data, shared with the kernels.
#pragma once

#include "base/arithmetic.hpp"
#include "base/span.hpp"
#include "image/samples.hpp"

namespace gs {

struct Recipe;

// What one plane is filled with.
struct PlaneFill {
  int step_x = 1;  // luma samples for each of its pixels
  int step_y = 1;
  int pixel_bytes = 0;
  uint8_t pixel[kMaxChannels * sizeof(float)] = {};
};

// Where a picture lies in its output, in luma samples. It reaches two opposite edges.
struct Placement {
  int output_width = 0;
  int output_height = 0;
  Span columns, rows;
};

// A rectangle of one plane. It may be empty.
struct Bar {
  Span columns, rows;
};

constexpr int kBarsInAPlane = 2;

// Bar 0 is above the picture or to its left, and bar 1 on the other side.
constexpr Bar bar_of(const Placement& placement, const PlaneFill& plane, int index) {
  const auto beside = [index](Span picture, int step, int side) {
    const int first = picture.first / step;
    const int end = first + ceil_div(picture.count, step);
    return index == 0 ? Span{0, first} : Span{end, side - end};
  };
  const int width = ceil_div(placement.output_width, plane.step_x);
  const int height = ceil_div(placement.output_height, plane.step_y);
  if (placement.rows.count < placement.output_height)
    return {{0, width}, beside(placement.rows, plane.step_y, height)};
  return {beside(placement.columns, plane.step_x, width), {0, height}};
}

struct FillStage {
  Placement placement;
  int plane_count = 0;
  PlaneFill planes[kMaxPlanes];
};

Placement placement_of(const Recipe& recipe);

FillStage make_fill_stage(const Recipe& recipe);

}  // namespace gs
