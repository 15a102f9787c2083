#pragma once

#include "device/thread_resources.hpp"
#include "job/job.hpp"

namespace gpuscale::cli {

// Makes a film, or numbered pictures, for each rung. `films_at_once` share the resources' device.
//
//   input -> packet buffer -> decode workers (decode, deinterlace, scale)
//         -> this thread (order, time, download) -> rungs (encode, write)
//
// Every arrow is a bounded queue, so memory does not grow with the film.
void run_film_job(Job& job, ThreadResources& resources, int films_at_once);

}  // namespace gpuscale::cli
