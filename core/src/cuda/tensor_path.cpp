#include "cuda/tensor_path.hpp"

#include "base/error.hpp"
#include "cuda/path.hpp"

namespace gs::cuda {
namespace {

// Largest first. A larger block reads fewer source samples twice, and sets itself up less often.
constexpr BlockShape kBlockShapes[] = {{4, 8}, {4, 4}, {4, 2}, {4, 1},
                                       {2, 2}, {2, 1}, {1, 2}, {1, 1}};

int most_shared_bytes(const Gpu& gpu) {
  return gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
}

}  // namespace

int blocks_at_once(const Gpu& gpu, CUfunction kernel, int threads, int64_t shared_bytes) {
  if (shared_bytes > most_shared_bytes(gpu)) return 0;
  int blocks = 0;
  check(
      driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes),
      "query a kernel");
  return blocks * gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

BlockShape TensorPath::choose_launch(const Gpu& gpu, const void* fatbin, const std::string& kernel,
                                     Precision precision, const Measure& measure) {
  CUfunction function = gpu.kernel(fatbin, kernel);
  // Plans share the kernel, so it gets the limit and not this plan's need.
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    most_shared_bytes(gpu)),
        "allow a kernel its shared memory");

  // The shape that keeps the most warps at work, with a little credit for each step up in size.
  std::optional<BlockShape> best;
  double best_score = 0;
  for (const BlockShape shape : kBlockShapes) {
    const std::optional<GridSize> size = measure(shape);
    if (!size) continue;
    const double at_once =
        std::min<double>(size->blocks / size->least_rounds,
                         blocks_at_once(gpu, function, size->threads, size->shared_bytes));
    const double score = at_once * size->threads * shape.down / (shape.down + 1.0) * shape.across /
                         (shape.across + 1.0);
    if (score <= best_score) continue;
    best = shape;
    best_score = score;
  }
  if (!best) throw unsupported("the kernel is too wide at this ratio for the tensor cores");

  const GridSize size = *measure(*best);
  launch_ = {function,
             static_cast<unsigned>(size.across),
             static_cast<unsigned>(size.down),
             static_cast<unsigned>(size.threads),
             static_cast<unsigned>(size.shared_bytes),
             gpu.kernels_can_start_early()};
  may_map_ = gpu.has_copy_engine();
  text_ = concat("cuda tensor (", to_text(precision), "; ", kernel, ", ", size.across, "x",
                 size.down, " blocks, ", size.shared_bytes, " shared bytes)");
  return *best;
}

std::unique_ptr<Runner> make_tensor_path(const Gpu& gpu, const Stage& stage) {
  if (!gpu.has_tensor_kernels())
    throw unsupported("the tensor path needs compute capability 8.0 or later");
  if (!stage.recipe.source.format->is_writable())
    throw unsupported("the tensor cores cannot read packed YUV");
  for (const Pass& pass : stage.passes) {
    for (const Read& read : reads_of(pass)) {
      if (read.weighting.is_on()) throw unsupported("the tensor cores cannot weight by alpha");
      if (read.antiring > 0) throw unsupported("the tensor cores cannot limit ringing");
    }
  }
  const std::vector<HalfAxis> rounded = round_axes(stage);
  const std::optional<Precision> precision = precision_for(stage, rounded);
  if (!precision) {
    throw unsupported("the tensor cores cannot keep the error bound from ",
                      stage.recipe.source.format->name, " to ", stage.recipe.output.format->name,
                      " with this kernel and ratio");
  }
  TableUpload upload;
  const auto make = planes_kernel_serves(stage, *precision) ? make_planes_path : make_pixels_path;
  return make(gpu, {stage, rounded, *precision, upload});
}

}  // namespace gs::cuda
