#pragma once

#include "arguments.hpp"

namespace gpuscale::cli {

// Scales the input file into the output file. If this throws, no file has changed.
void run_job(const Arguments& arguments);

}  // namespace gpuscale::cli
