#pragma once

#include <cstddef>

namespace gpuscale::test {

// Calls of operator new so far, by every thread and library in the process.
size_t allocation_count();

}  // namespace gpuscale::test
