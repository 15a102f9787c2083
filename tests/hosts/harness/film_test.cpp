#include "hosts/harness/film_test.hpp"

#include <algorithm>

#include "support/gpu.hpp"

namespace gpuscale::test {

void FilmTest::SetUp() {
  if (GetParam() == "cuda") GPUSCALE_SKIP_WITHOUT_GPU();
}

Outcome FilmTest::convert(const std::string& arguments) const {
  return gpuscale(arguments + " --overwrite --backend " + GetParam());
}

Outcome FilmTest::convert_piped(const std::string& file, const std::string& arguments) const {
  return succeeded(
      shell("cat " + file + " | gpuscale - " + arguments + " --overwrite --backend " + GetParam()));
}

std::vector<std::string> FilmTest::values(const std::string& file, const std::string& entries,
                                          const std::string& streams) const {
  std::vector<std::string> found = probe(file, entries, streams);
  for (std::string& entry : found) entry.erase(0, entry.find('=') + 1);
  return found;
}

std::vector<double> FilmTest::times(const std::string& file, const std::string& streams) const {
  std::vector<double> found;
  for (const std::string& time : values(file, "packet=pts_time", streams))
    found.push_back(std::stod(time));
  std::ranges::sort(found);
  return found;
}

std::vector<Grid<float>> FilmTest::lumas(const std::string& file) const {
  const std::vector<std::string> stream = values(file, "stream=width,height,pix_fmt");
  std::vector<Grid<float>> grids;
  for (const Picture& frame :
       decode(file, {stream.at(2), std::stoi(stream[0]), std::stoi(stream[1])}))
    grids.push_back(frame.channels[0]);
  return grids;
}

}  // namespace gpuscale::test
