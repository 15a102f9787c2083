// A stand-in for the CUDA driver, for tests of the host code. It presents one GPU of compute
// capability 9.0, keeps "device" memory on the host, and runs no kernel: pixels mean nothing here.
//
// It ends the process if it is misused. With GPUSCALE_STAND_IN_TRACE set, it writes a line to
// standard error for each handle that is made or released, and for each launch.
#pragma once

#include <cuda.h>

#include <cstddef>

namespace gpuscale::test::stand_in {

// After `earlier` more calls, one gives `result`.
void fail_after(size_t earlier, CUresult result);

// Calls that off. Returns the name of the call that failed, or null if its turn never came.
const char* stop_failing();

// What the driver says of itself from now on. It starts as CUDA_VERSION.
void set_version(int version);

// Since the process began.
size_t launch_count();

// Of the calls in which a real driver waits for other work: to synchronise, to free memory at once
// and to load a module.
size_t wait_count();

// Memory, modules, streams, events and references to the context.
size_t live_handles();

// How many contexts this thread has pushed and not popped.
int context_depth();

// Whether this thread is inside a driver call, so that its allocations are not the library's.
bool is_running();

}  // namespace gpuscale::test::stand_in
