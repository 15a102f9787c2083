#include <cstdlib>

#include "api/boundary.hpp"
#include "api/handles.hpp"

namespace gs {

bool checked_memory(int memory, const char* role) {
  if (memory != GPUSCALE_MEMORY_HOST && memory != GPUSCALE_MEMORY_DEVICE)
    throw invalid_argument("unknown ", role, " memory ", memory);
  return memory == GPUSCALE_MEMORY_DEVICE;
}

Frame checked_frame(const gpuscale_frame* frame, std::span<const PlaneShape> planes,
                    const char* role) {
  const gpuscale_frame given = read_sized(frame, role);
  Frame checked;
  checked.on_device = checked_memory(given.memory, role);
  for (size_t plane = 0; plane < planes.size(); ++plane) {
    const PlaneShape& shape = planes[plane];
    if (given.data[plane] == nullptr) {
      throw invalid_argument("plane ", plane, " of the ", role, " is NULL");
    }
    if (shape.height > 1 && std::abs(given.pitch[plane]) < shape.row_bytes()) {
      throw invalid_argument("plane ", plane, " of the ", role, " has a pitch of ",
                             given.pitch[plane], ", but its rows have ", shape.row_bytes(),
                             " bytes");
    }
    checked.planes[plane] = {static_cast<uint8_t*>(given.data[plane]), given.pitch[plane]};
  }
  return checked;
}

}  // namespace gs
