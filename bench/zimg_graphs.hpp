#pragma once

#include <vector>

#include "job.hpp"
#include "support/zimg.hpp"

namespace gpuscale::bench {

// What zimg runs, in turn, to do a job at its fastest. None if the job has an option that it lacks.
std::vector<test::ZimgScaler> zimg_graphs(const Job& job, test::Picture source);

}  // namespace gpuscale::bench
