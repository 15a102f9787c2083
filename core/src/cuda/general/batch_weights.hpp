// Makes the general kernel's job and tables for one picture of a batch. The GPU runs this, and so
// do tests on the host. The host itself only needs to know how much room they take.
#pragma once

#include "cuda/general/batch_params.hpp"
#include "resample/kernel_curves.hpp"
#include "resample/sampling.hpp"

namespace gs::cuda {

// Of a pass, in luma samples.
struct PassExtent {
  int width;
  int height;
};

constexpr PassExtent extent_of(const SpecimenPass& pass, const Placement& placement) {
  return pass.target.transposed ? PassExtent{placement.rows.count, placement.columns.count}
                                : PassExtent{placement.columns.count, placement.rows.count};
}

enum class BandDirection { kAlong, kDown };

constexpr AxisSampling sampling_of(const SpecimenPass& pass, int read, BandDirection direction,
                                   const PictureGeometry& picture, const Kernel& kernel) {
  const bool is_along = direction == BandDirection::kAlong;
  const PassExtent extent = extent_of(pass, picture.placement);
  AxisGeometry geometry = is_along ? pass.reads[read].x : pass.reads[read].y;
  geometry.source_extent = is_along ? picture.source_width : picture.source_height;
  geometry.used = geometry.readable = is_along ? picture.x : picture.y;
  geometry.output_extent = is_along ? extent.width : extent.height;
  return {geometry, kernel};
}

// Hands out the room that follows a job in the workspace.
class TableRoom {
 public:
  constexpr explicit TableRoom(uintptr_t job) : job_(job) {}

  // Each quad has room for as many weights as any may need.
  GS_INLINE QuadBand take_band(const AxisSampling& sampling, bool with_lobes) {
    const size_t quads = ceil_div(sampling.length(), kQuad);
    return {take<QuadTaps>(quads), take<QuadWeights>(quads * sampling.most_sources_of(kQuad)),
            with_lobes ? take<Span>(sampling.length()) : nullptr, sampling.line(0).stride};
  }

  template <class Element>
  GS_INLINE const Element* take(size_t count) {
    const uintptr_t address = job_ + bytes_;
    bytes_ += round_up<size_t>(count * sizeof(Element), kChunkBytes);
    return reinterpret_cast<const Element*>(address);
  }

  // With the job.
  constexpr size_t bytes() const { return bytes_; }

 private:
  uintptr_t job_;
  size_t bytes_ = sizeof(BatchJob);
};

constexpr bool copies(const AxisSampling& sampling) {
  return sampling.takes_one_sample(sampling.position(0)) &&
         sampling.takes_one_sample(sampling.position(1));
}

// Fits one read of the specimen to a picture. `shared` is an earlier one with the same axes, if
// any.
GS_INLINE void adapt_read(const AxisSampling& along, const AxisSampling& down, int tile_quads,
                          const GeneralRead* shared, TableRoom& room, GeneralRead& own) {
  Read& read = own.read;
  read.shape.width = along.source_length();
  read.shape.height = down.source_length();
  // The room does not depend on what is switched off below, which the host need not know.
  own.along = shared != nullptr ? shared->along : room.take_band(along, read.antiring > 0);
  own.down = shared != nullptr ? shared->down : room.take_band(down, read.antiring > 0);
  own.tile_samples = room.take<Span>(general_tiles_across(along.length(), tile_quads));
  if (copies(along) && copies(down)) {
    read.antiring = 0;
    read.weighting = {};
  }
}

// Fits a copy of the specimen's job to the picture.
GS_INLINE void adapt_job(const BatchPicture& picture, int pass_index, BatchJob& job) {
  const BatchSpecimen& specimen = *picture.specimen;
  const SpecimenPass& pass = specimen.passes[pass_index];
  const Placement& placement = picture.geometry.placement;
  const int tile_quads = picture.tile_quads[pass_index];
  GeneralJob& general = job.general;

  TableRoom room(reinterpret_cast<uintptr_t>(picture.jobs[pass_index]));
  for (int read = 0; read < general.read_count; ++read) {
    const int first = pass.reads[read].tables_of;
    adapt_read(sampling_of(pass, read, BandDirection::kAlong, picture.geometry, specimen.kernel),
               sampling_of(pass, read, BandDirection::kDown, picture.geometry, specimen.kernel),
               tile_quads, first < read ? &general.reads[first] : nullptr, room,
               general.reads[read]);
  }
  general.lay_out_sums(tile_quads);

  Frame output;
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    job.source.planes[plane] = picture.source[plane];
    output.planes[plane] = picture.output[plane];
  }
  Target target = pass.target;
  target.left = placement.columns.first / (target.transposed ? pass.step_y : pass.step_x);
  target.top = placement.rows.first / (target.transposed ? pass.step_x : pass.step_y);
  general.destination.width = ceil_div(extent_of(pass, placement).width, pass.step_x);
  general.destination.height = ceil_div(extent_of(pass, placement).height, pass.step_y);
  general.destination.locate(target, output);
  job.colour = &specimen.colour;
  job.tiles_across = general_tiles_across(general.destination.width, tile_quads);
}

// Adds the weights of one output, which lies `at` on its line, to its place in a quad's.
GS_INLINE void add_weights(const BatchSpecimen& specimen, const AxisSampling& sampling, Line line,
                           double at, Span indices, QuadWeights* of_first_source, int place) {
  const bool rounds = specimen.needs_exact_sums && indices.count <= kMaxPlainSumTaps + 1;
  with_kernel_curve(specimen.kernel, sampling.step(), [&](auto curve) {
    const auto weight_of = [&](int index) {
      const double weight = curve(index + 0.5 - at);
      return is_negligible(weight) ? 0 : weight;
    };
    double total = 0;
    for (int index = indices.first; index < indices.end(); ++index) total += weight_of(index);

    // Past the mirror, many indices stand for one sample. Their sum is made in double precision.
    const double gain = 1 / total;
    double sum = 0;
    double written = 0;
    for (int index = indices.first; index < indices.end(); ++index) {
      sum += weight_of(index);
      if (index + 1 < indices.end() && line.sample(index + 1) == line.sample(index)) continue;
      const double share = rounds ? round_for_exact_sums(sum * gain) : sum * gain;
      of_first_source[line.sample(index)].at[place] += static_cast<float>(share - written);
      written = share;
    }
  });
}

GS_INLINE void write_quad(const BatchSpecimen& specimen, const AxisSampling& sampling,
                          const QuadBand& band, int quad) {
  const int outputs = std::min(int{kQuad}, sampling.length() - quad * kQuad);
  double positions[kQuad];
  Span indices[kQuad];
  QuadTaps taps{{}, quad * sampling.most_sources_of(kQuad)};
  for (int place = 0; place < outputs; ++place) {
    const int output = quad * kQuad + place;
    const double at = positions[place] = sampling.position(output);
    indices[place] = sampling.takes_one_sample(at)
                         ? Span{floor_of(at), 1}
                         : Span{sampling.first_index(at), sampling.width()};
    taps.sources = join(taps.sources, sampling.line(output).samples_of(indices[place]));
    if (band.lobes != nullptr)
      const_cast<Span&>(band.lobes[output]) = sampling.central_lobe(output);
  }
  const_cast<QuadTaps&>(band.quads[quad]) = taps;

  auto* weights = const_cast<QuadWeights*>(band.weights) + taps.weights;
  for (int source = 0; source < taps.sources.count; ++source) weights[source] = {};
  weights -= taps.sources.first;
  GS_DO_NOT_UNROLL
  for (int place = 0; place < outputs; ++place) {
    const Line line = sampling.line(quad * kQuad + place);
    if (indices[place].count == 1) {
      weights[line.sample(indices[place].first)].at[place] = 1;
    } else {
      add_weights(specimen, sampling, line, positions[place], indices[place], weights, place);
    }
  }
}

// One thread's share of the adapted job's weights. Half of the threads take each direction.
GS_INLINE void write_weights(const BatchPicture& picture, int pass_index, const GeneralJob& job,
                             int thread, int threads) {
  const BatchSpecimen& specimen = *picture.specimen;
  const SpecimenPass& pass = specimen.passes[pass_index];
  const int half = threads / 2;
  const BandDirection direction = thread < half ? BandDirection::kAlong : BandDirection::kDown;
  for (int read = 0; read < job.read_count; ++read) {
    if (pass.reads[read].tables_of != read) continue;
    const AxisSampling sampling =
        sampling_of(pass, read, direction, picture.geometry, specimen.kernel);
    const QuadBand band = thread < half ? job.reads[read].along : job.reads[read].down;
    for (int quad = thread % half; quad * kQuad < sampling.length(); quad += half)
      write_quad(specimen, sampling, band, quad);
  }
}

// One thread's share of what each column of tiles reads. All the weights must have been written.
GS_INLINE void write_tile_samples(const GeneralJob& job, int thread, int threads) {
  const int quads = ceil_div(job.destination.width, kQuad);
  for (const GeneralRead* read = job.reads; read != job.reads + job.read_count; ++read) {
    for (int tile = thread; tile * job.tile_quads < quads; tile += threads) {
      Span pixels;
      for (int quad = tile * job.tile_quads; quad < std::min((tile + 1) * job.tile_quads, quads);
           ++quad) {
        pixels = join(pixels, read->along.quads[quad].sources);
      }
      const_cast<Span&>(read->tile_samples[tile]) =
          tile_samples_of(pixels, read->read.shape.channels);
    }
  }
}

}  // namespace gs::cuda
