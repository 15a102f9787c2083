// Devices that all tests in a process share, as opening a GPU is slow.
#pragma once

#include <gpuscale/gpuscale.hpp>

namespace gpuscale::test {

const Device& shared_cpu();
const Device& shared_gpu();

}  // namespace gpuscale::test
