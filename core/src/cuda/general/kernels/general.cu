// The general kernel for one plan, and for a batch of pictures that have none.
#include "cuda/general/batch_weights.hpp"
#include "cuda/general/kernels/tile.cuh"

namespace gs::cuda {
namespace {

// By the whole thread block, which must then synchronise.
template <class Value>
GS_INLINE void copy_together(Value* to, const Value* from) {
  static_assert(sizeof(Value) % sizeof(uint4) == 0 && alignof(Value) >= sizeof(uint4));
  for (unsigned chunk = threadIdx.x; chunk < sizeof(Value) / sizeof(uint4); chunk += blockDim.x)
    reinterpret_cast<uint4*>(to)[chunk] = reinterpret_cast<const uint4*>(from)[chunk];
}

// A variable in shared memory cannot have a constructor.
template <class Value>
struct Uninitialised {
  alignas(Value) uint8_t bytes[sizeof(Value)];

  GS_INLINE Value& get() { return *reinterpret_cast<Value*>(bytes); }
};

template <bool kMayHaveColour>
GS_INLINE void make_tile_of_plan(const GeneralParams& params) {
  launch_dependents();
  const bool is_second = blockIdx.y >= params.jobs[0].tiles_down;
  make_tile<kMayHaveColour>(params.jobs[is_second], params.source, params.colour, blockIdx.x,
                            blockIdx.y - (is_second ? params.jobs[0].tiles_down : 0));
}

// It must not be a dependent launch, because it starts by reading what general_batch_weights wrote.
template <bool kMayHaveColour>
GS_INLINE void make_tile_of_batch(const BatchTiles& tiles) {
  __shared__ Uninitialised<BatchJob> own;
  const int index = tiles.job_with(blockIdx.x);
  copy_together(&own.get(), tiles.jobs[index]);
  __syncthreads();

  const BatchJob& job = own.get();
  const unsigned tile = blockIdx.x - tiles.first_tiles[index];
  make_tile<kMayHaveColour>(job.general, job.source, *job.colour, tile % job.tiles_across,
                            tile / job.tiles_across);
}

}  // namespace

#define GS_ENTRY(name, Params, run)                                                   \
  extern "C" __global__ void __launch_bounds__(kGeneralThreads, kGeneralBlocksAtOnce) \
      name(const __grid_constant__ Params params) {                                   \
    run(params);                                                                      \
  }

// The colour operations take registers that the others are better off with.
GS_ENTRY(general, GeneralParams, make_tile_of_plan<false>)
GS_ENTRY(general_colour, GeneralParams, make_tile_of_plan<true>)
GS_ENTRY(general_batch, BatchTiles, make_tile_of_batch<false>)
GS_ENTRY(general_batch_colour, BatchTiles, make_tile_of_batch<true>)

// A thread block writes the job and the tables of one pass of one picture into the workspace.
extern "C" __global__ void __launch_bounds__(threads_of("general_batch_weights"))
    general_batch_weights(const __grid_constant__ BatchPictures batch) {
  __shared__ Uninitialised<BatchJob> own;
  const BatchPicture& picture = batch.pictures[blockIdx.x];
  const int pass = blockIdx.y;
  if (picture.jobs[pass] == nullptr) return;

  BatchJob& job = own.get();
  copy_together(&job, &picture.specimen->passes[pass].job);
  __syncthreads();
  if (threadIdx.x == 0) adapt_job(picture, pass, job);
  __syncthreads();
  write_weights(picture, pass, job.general, threadIdx.x, blockDim.x);
  __syncthreads();
  write_tile_samples(job.general, threadIdx.x, blockDim.x);
  copy_together(picture.jobs[pass], &job);
}

}  // namespace gs::cuda
