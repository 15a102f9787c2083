#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "cpu/thread_pool.hpp"

namespace gs::cpu {

std::unique_ptr<Runner> make_pillow_runner(const PillowResize& resize,
                                           std::shared_ptr<ThreadPool> pool);

}  // namespace gs::cpu
