// The fuzzers' bodies, apart from libFuzzer so that the ordinary tests run them too. Each throws
// std::logic_error if the library breaks a promise.
#pragma once

#include <cstdint>
#include <span>

namespace gpuscale::test {

// Takes the bytes as lines of name=value. Returns how many were accepted.
int check_options(std::span<const uint8_t> bytes);

// Takes the bytes as choices of pictures and options, and runs the job on the CPU and on whatever
// driver there is. Returns whether the job could be planned.
bool check_plan(std::span<const uint8_t> bytes);

// Takes the bytes as a .cube file, and applies it. Returns whether it could be read.
bool check_cube(std::span<const uint8_t> bytes);

}  // namespace gpuscale::test
