// The shape of the copy kernel, which moves chunks of 16 bytes.
#pragma once

namespace gpuscale::bench {

constexpr unsigned kCopyThreads = 256;
constexpr unsigned kCopyChunksPerThread = 4;

}  // namespace gpuscale::bench
