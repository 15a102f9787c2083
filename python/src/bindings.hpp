// The module gpuscale._core, which _core.pyi describes. It holds only what has to be quick for each
// picture of a batch, and never keeps the GIL while it works.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <gpuscale/gpuscale.hpp>

namespace gpuscale::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Element, class Shape>
using HostArray = nb::ndarray<const Element, Shape, nb::c_contig, nb::device::cpu>;

// A row for each picture: its planes' addresses, their pitches, its width and its height.
using Table = HostArray<int64_t, nb::shape<-1, 2 * GPUSCALE_MAX_PLANES + 2>>;

struct Picture {
  gpuscale_image image;
  gpuscale_frame frame = sized<gpuscale_frame>();

  // `format` must outlive it.
  Picture(const char* format, const Table& table, size_t row, bool is_on_gpu, int64_t origin)
      : image(make_image(format, static_cast<int>(table(row, 2 * GPUSCALE_MAX_PLANES)),
                         static_cast<int>(table(row, 2 * GPUSCALE_MAX_PLANES + 1)))) {
    for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane) {
      frame.data[plane] = reinterpret_cast<void*>(origin + table(row, plane));
      frame.pitch[plane] = table(row, GPUSCALE_MAX_PLANES + plane);
    }
    frame.memory = is_on_gpu ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST;
  }
};

// From a _pictures.Pictures: a format, a table, whether they are on a GPU, and an origin.
std::vector<Picture> pictures_of(const nb::tuple& pictures);

inline CUstream_st* as_stream(uintptr_t handle) { return reinterpret_cast<CUstream_st*>(handle); }

void bind_arrays(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_files(nb::module_& module);
void bind_jpeg(nb::module_& module);

}  // namespace gpuscale::python
