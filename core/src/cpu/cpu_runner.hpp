#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "cpu/thread_pool.hpp"

namespace gs::cpu {

std::unique_ptr<Runner> make_runner(Plan plan, std::shared_ptr<ThreadPool> pool);

// Throws unless both are in host memory.
void check_reachable(const Frame& source, const Frame& output);

}  // namespace gs::cpu
