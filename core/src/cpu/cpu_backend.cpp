#include "cpu/cpu_backend.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <atomic>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/spares.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tile.hpp"

namespace gs::cpu {
namespace {

// Waking a thread for fewer pixels than this costs more than it saves.
constexpr int64_t kPixelsPerThread = 1 << 16;

std::vector<Tile> tiles_of(const Plan& plan) {
  std::vector<Tile> tiles;
  for (const Pass& pass : plan.passes) {
    for (int y = 0; y < pass.height; y += kTileHeight) {
      for (int x = 0; x < pass.width; x += kTileWidth) {
        tiles.push_back({&plan,
                         &pass,
                         {x, std::min(kTileWidth, pass.width - x)},
                         {y, std::min(kTileHeight, pass.height - y)}});
      }
    }
  }
  return tiles;
}

int useful_threads(const Plan& plan, int64_t tiles, int64_t available) {
  const int64_t pixels = int64_t{plan.source.width} * plan.source.height +
                         int64_t{plan.output.width} * plan.output.height;
  return static_cast<int>(std::min({ceil_div(pixels, kPixelsPerThread), tiles, available}));
}

class CpuRunner final : public Runner {
 public:
  CpuRunner(Plan plan, std::shared_ptr<ThreadPool> pool)
      : plan_(std::move(plan)),
        pool_(std::move(pool)),
        tiles_(tiles_of(plan_)),
        threads_(useful_threads(plan_, std::ssize(tiles_), pool_->threads())) {
    for (const Tile& tile : tiles_)
      scratch_floats_ = std::max(scratch_floats_, scratch_floats(tile));
    scratch_.put_back(take_scratch());
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_CPU; }

  std::string text() const override {
    return concat("cpu (", instruction_set(), ", ", threads_,
                  threads_ > 1 ? " threads)" : " thread)");
  }

  void run(const Frame& source, const Frame& output, CUstream_st* /*stream*/) const override {
    if (source.on_device || output.on_device) {
      throw invalid_argument("the CPU back end cannot reach a frame in GPU memory");
    }
    auto scratch = take_scratch();
    std::atomic<size_t> next_thread = 0;
    std::atomic<size_t> next_tile = 0;
    pool_->share(threads_, [&] {
      float* own_scratch = scratch->get() + next_thread++ * scratch_floats_;
      for (size_t tile = next_tile++; tile < tiles_.size(); tile = next_tile++) {
        compute_tile(tiles_[tile], source, output, own_scratch);
      }
    });
    scratch_.put_back(std::move(scratch));
  }

 private:
  using Scratch = hwy::AlignedFreeUniquePtr<float[]>;  // for all the threads of one run

  std::unique_ptr<Scratch> take_scratch() const {
    auto scratch = scratch_.take();
    if (!*scratch) *scratch = hwy::AllocateAligned<float>(threads_ * scratch_floats_);
    if (!*scratch) throw std::bad_alloc();
    return scratch;
  }

  Plan plan_;
  std::shared_ptr<ThreadPool> pool_;
  std::vector<Tile> tiles_;
  int threads_;
  size_t scratch_floats_ = 0;
  mutable Spares<Scratch> scratch_;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : pool_(std::make_shared<ThreadPool>(threads)) {}

  CUctx_st* context() const override { return nullptr; }

  std::unique_ptr<Runner> prepare(Plan plan, PathChoice path) const override {
    if (path != PathChoice::kAuto) throw unsupported("the option path needs a GPU");
    return std::make_unique<CpuRunner>(std::move(plan), pool_);
  }

 private:
  std::shared_ptr<ThreadPool> pool_;
};

}  // namespace

std::unique_ptr<Backend> open_backend(int threads) {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::make_unique<CpuBackend>(threads > 0 ? threads : cores);
}

}  // namespace gs::cpu
