// What a picture's samples mean.
#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuscale::test {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// From "name=value name=value".
NamedValues split_pairs(std::string_view text);

// The fields of gpuscale_image, where 0 is untagged.
struct Tags {
  // `matrix`, `range`, `primaries` and `transfer` take a number or an option's name. The others are
  // as in "peak=4000 fields=top premultiplied=1 sar=4/3". Throws for anything else.
  void set(const std::string& name, const std::string& value);

  bool operator==(const Tags&) const = default;

  int matrix = 0;
  int range = 0;
  int primaries = 0;
  int transfer = 0;
  float peak_nits = 0;
  int fields = 0;
  int premultiplied = 0;
  int sar_num = 0;
  int sar_den = 0;
  int dolby_vision = 0;  // the profile of sample_dolby_vision()
};

// Those that are set, each after a space, in the form that set() takes.
std::ostream& operator<<(std::ostream& out, const Tags& tags);

struct TagName {
  const char* name;
  int number;  // from ITU-T H.273, for the colour tags
};

// Every name that a tag's values have. The usual name for a number comes first.
const std::vector<TagName>& tag_names(const std::string& tag);

}  // namespace gpuscale::test
