#pragma once

#include <gpuscale/gpuscale.h>

namespace gpuscale::test {

// The stand-in runs no kernel, so nothing need lie at the address.
inline gpuscale_frame device_frame(uintptr_t address, ptrdiff_t pitch) {
  gpuscale_frame frame{sizeof frame, {}, {}, GPUSCALE_MEMORY_DEVICE};
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES; ++plane) {
    frame.data[plane] = reinterpret_cast<uint8_t*>(address + (plane << 24));
    frame.pitch[plane] = pitch;
  }
  return frame;
}

}  // namespace gpuscale::test
