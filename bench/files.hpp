#pragma once

#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpuscale::bench {

inline void write_file(const std::string& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace gpuscale::bench
