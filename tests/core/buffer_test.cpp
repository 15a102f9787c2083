// The library's own memory, streams and events.
#include <sys/wait.h>
#include <unistd.h>

#include <set>
#include <thread>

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

TEST_P(EveryBackend, ABorrowedBufferIsNotHandedOutAgainWhileWorkIsQueued) {
  constexpr size_t kBytes = 16 << 20;
  EXPECT_EQ(reinterpret_cast<uintptr_t>(Buffer::borrow(device(), 1).data()) % 256, 0);
  gpuscale_buffer* refused = nullptr;
  EXPECT_TRUE(is_invalid(gpuscale_buffer_borrow(device().get(), 0, &refused), "byte"));
  if (!on_gpu()) return;

  const Device own(Options{{"backend", "cuda"}});
  const Stream stream(own);
  std::set<void*> addresses;
  {
    const StreamGate gate(stream.handle());
    for (int turn = 0; turn < 4; ++turn) addresses.insert(Buffer::borrow(own, kBytes).data());
  }
  EXPECT_EQ(addresses.size(), 4);
  for (int turn = 0; turn < 20; ++turn) {
    cuda::wait_for(stream.handle());
    addresses.insert(Buffer::borrow(own, kBytes).data());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_LT(addresses.size(), 12);
}

TEST(ForkedChild, RunsAndDropsItsParentsThreadedPlan) {
  const Job job = Resize{640, 480, 500, 400}.job("gray");
  const FrameBuffer source(noise(job.source), GPUSCALE_MEMORY_HOST);
  const FrameBuffer in_parent(job.output, GPUSCALE_MEMORY_HOST);
  const FrameBuffer in_child(job.output, GPUSCALE_MEMORY_HOST);
  std::optional<Plan> plan = job.plan_on(Device(Options{{"backend", "cpu"}, {"threads", "4"}}));
  plan->run(source.frame(), in_parent.frame());
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    plan->run(source.frame(), in_child.frame());
    plan.reset();
    _exit(same_pixels(in_child.read(), in_parent.read()) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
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
