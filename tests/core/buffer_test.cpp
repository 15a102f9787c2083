// The library's own memory, streams and events.
#include "core/harness/devices.hpp"
#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "core/harness/stream_gate.hpp"
#include "support/gpu.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

TEST_P(EveryBackend, APictureComesBackThroughEachKindOfBuffer) {
  for (const Layout& layout : {Layout{}, kTight, Layout{.offset = 3, .bottom_up = true}}) {
    const Picture picture = noise({"yuva420p16", 37, 21});
    const gpuscale_image image = picture.description.image();
    const FrameBuffer first(picture, GPUSCALE_MEMORY_HOST, layout);
    const FrameBuffer last(picture.description, GPUSCALE_MEMORY_HOST, layout);
    gpuscale_frame frames[3];
    const Buffer buffers[] = {{device(), GPUSCALE_MEMORY_HOST, image, frames[0]},
                              {device(), GPUSCALE_MEMORY_DEVICE, image, frames[1]},
                              {device(), GPUSCALE_MEMORY_DEVICE, image, frames[2]}};
    EXPECT_EQ(frames[1].memory, memory());
    for (const Buffer& buffer : buffers)
      EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % 256, 0);

    const Stream stream(device());
    const gpuscale_frame route[] = {first.frame(), frames[0], frames[1], frames[2], last.frame()};
    for (size_t step = 1; step < std::size(route); ++step)
      device().copy(image, route[step - 1], route[step], stream.handle());
    Event done(device());
    done.record(stream.handle());
    done.wait();
    EXPECT_TRUE(same_pixels(last.read(), picture)) << layout;
  }
}

TEST_P(EveryBackend, ABufferThatCannotBeIsRefused) {
  const auto make = [](int where, size_t bytes) {
    gpuscale_buffer* buffer = nullptr;
    const gpuscale_status status = gpuscale_buffer_create(device().get(), where, bytes, &buffer);
    EXPECT_EQ(buffer, nullptr);
    return status;
  };
  EXPECT_TRUE(is_invalid(make(memory(), 0), "byte"));
  EXPECT_TRUE(is_invalid(make(2, 16), "memory"));
  EXPECT_TRUE(failed_with(GPUSCALE_ERROR_OUT_OF_MEMORY, make(memory(), size_t{1} << 60), "memory"));
  EXPECT_EQ(device().free_bytes() > 0, on_gpu());
}

TEST_P(EveryBackend, BuffersAndEventsOutliveTheirDevice) {
  std::optional<Device> own(Options{{"backend", on_gpu() ? "cuda" : "cpu"}});
  const Buffer buffer(*own, GPUSCALE_MEMORY_HOST, 64);
  const Stream stream(*own);
  Event event(*own);
  own.reset();
  std::fill_n(static_cast<char*>(buffer.data()), 64, 1);
  EXPECT_TRUE(event.is_done());
  event.record(stream.handle());
  event.wait();
  EXPECT_TRUE(event.is_done());
}

TEST(Event, OrdersOneStreamBehindAnotherAndDoesNotWait) {
  GPUSCALE_SKIP_WITHOUT_GPU();
  const Stream first(shared_gpu());
  const Stream second(shared_gpu());
  Event on_first(shared_gpu());
  Event on_second(shared_gpu());
  {
    const StreamGate gate(first.handle());
    on_first.record(first.handle());
    on_first.queue_wait(second.handle());
    on_second.record(second.handle());
    EXPECT_FALSE(on_second.is_done());
    EXPECT_TRUE(gate.is_holding());
  }
  on_second.wait();
  EXPECT_TRUE(on_first.is_done());
}

}  // namespace
}  // namespace gpuscale::test
