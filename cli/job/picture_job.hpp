#pragma once

#include "device/thread_resources.hpp"
#include "job/job.hpp"

namespace gpuscale::cli {

// Makes one picture for each rung from the input's first frame, or from each of its pages, all on
// this thread.
void run_picture_job(Job& job, ThreadResources& resources);

}  // namespace gpuscale::cli
