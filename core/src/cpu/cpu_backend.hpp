#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace gs::cpu {

// With 0 threads, one for each core.
std::unique_ptr<Backend> open_backend(int threads);

}  // namespace gs::cpu
