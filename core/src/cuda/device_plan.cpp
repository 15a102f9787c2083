#include "cuda/device_plan.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/kernels/bars_params.hpp"
#include "cuda/path.hpp"
#include "image/packed_frame.hpp"

namespace gs::cuda {
namespace {

std::unique_ptr<Runner> make_path(const Gpu& gpu, const Stage& stage, PathChoice choice) {
  if (choice == PathChoice::kGeneral) return make_general_path(gpu, stage);
  try {
    return make_tensor_path(gpu, stage);
  } catch (const Error& error) {
    if (choice == PathChoice::kTensor || error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw;
    return make_general_path(gpu, stage);
  }
}

class DevicePlan final : public Runner {
 public:
  DevicePlan(const Gpu& gpu, const Plan& plan, PathChoice choice)
      : main_(make_path(gpu, plan.main, choice)) {
    if (plan.preparation) {
      preparation_ = make_path(gpu, *plan.preparation, PathChoice::kAuto);
      allocate_prepared(gpu.context(), plan.main.recipe.source);
    }
    if (const std::vector<Bar>& bars = plan.main.bars; !bars.empty()) {
      std::ranges::copy(bars, bars_.bars);
      const Bar tallest = std::ranges::max(bars, {}, [](const Bar& bar) { return bar.rows.count; });
      paint_bars_ = {gpu.kernel(gs_bars_kernels, "bars"),
                     ceil_div<unsigned>(tallest.rows.count, kBarRowsPerBlock),
                     static_cast<unsigned>(bars.size()), kBarThreads};
    }
  }

  gpuscale_path path() const override { return main_->path(); }

  std::string text() const override { return main_->text(); }

  const BatchForm* batch_form() const override {
    return preparation_ || paint_bars_.function != nullptr ? nullptr : main_->batch_form();
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    if (paint_bars_.function != nullptr) {
      BarsParams params = bars_;
      params.output = output;
      paint_bars_(&params, stream);
    }
    if (!preparation_) return main_->run(source, output, stream);

    // Runs on different streams take turns at the one prepared picture, with no wait on the host.
    const std::lock_guard lock(prepared_mutex_);
    check(driver().cuStreamWaitEvent(stream, prepared_is_free_.get(), 0),
          "queue behind the last run");
    preparation_->run(source, prepared_, stream);
    main_->run(prepared_, output, stream);
    check(driver().cuEventRecord(prepared_is_free_.get(), stream), "record an event");
  }

 private:
  void allocate_prepared(CUcontext context, const Image& image) {
    prepared_memory_ = allocate_on_device(context, packed_bytes(image));
    prepared_ = packed_frame(image, reinterpret_cast<void*>(prepared_memory_.get()));
    prepared_is_free_ = make_event(context);
    // A row's last load includes padding, which no kernel writes.
    const Stream stream = make_stream(context);
    clear_on_device(prepared_memory_.get(), packed_bytes(image), stream.get());
    sleep_until_done(stream.get(), prepared_is_free_);
  }

  std::unique_ptr<Runner> main_;

  std::unique_ptr<Runner> preparation_;
  DeviceMemory prepared_memory_;
  Frame prepared_;
  Event prepared_is_free_;
  mutable std::mutex prepared_mutex_;

  BarsParams bars_;
  Launch paint_bars_;
};

}  // namespace

std::unique_ptr<Runner> make_device_plan(const Gpu& gpu, const Plan& plan, PathChoice choice) {
  return std::make_unique<DevicePlan>(gpu, plan, choice);
}

}  // namespace gs::cuda
