#include "support/tags.hpp"

#include <map>
#include <sstream>
#include <stdexcept>

namespace gpuscale::test {
namespace {

constexpr std::pair<const char*, int Tags::*> kNumberedTags[] = {
    {"matrix", &Tags::matrix},
    {"range", &Tags::range},
    {"primaries", &Tags::primaries},
    {"transfer", &Tags::transfer},
    {"fields", &Tags::fields},
    {"premultiplied", &Tags::premultiplied},
    {"dolby_vision", &Tags::dolby_vision}};

int number_for(const std::string& tag, const std::string& value) {
  for (const TagName& known : tag_names(tag)) {
    if (known.name == value) return known.number;
  }
  return std::stoi(value);
}

std::string name_for(const std::string& tag, int number) {
  for (const TagName& known : tag_names(tag)) {
    if (known.number == number) return known.name;
  }
  return std::to_string(number);
}

}  // namespace

NamedValues split_pairs(std::string_view text) {
  NamedValues pairs;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    if (equals == word.npos) throw std::invalid_argument(word + " is not name=value");
    pairs.emplace_back(word.substr(0, equals), word.substr(equals + 1));
  }
  return pairs;
}

const std::vector<TagName>& tag_names(const std::string& tag) {
  // clang-format off
  static const std::map<std::string, std::vector<TagName>> names = {
      {"matrix", {{"bt709", 1}, {"fcc", 4}, {"bt470bg", 5}, {"bt601", 6}, {"smpte170m", 6},
                  {"smpte240m", 7}, {"bt2020", 9}, {"bt2020nc", 9}}},
      {"range", {{"limited", 1}, {"tv", 1}, {"mpeg", 1}, {"full", 2}, {"pc", 2}, {"jpeg", 2}}},
      {"primaries", {{"bt709", 1}, {"bt470m", 4}, {"bt470bg", 5}, {"bt601", 6}, {"smpte170m", 6},
                     {"smpte240m", 7}, {"bt2020", 9}, {"smpte431", 11}, {"p3", 12},
                     {"smpte432", 12}}},
      {"transfer", {{"bt1886", 1}, {"bt709", 1}, {"gamma22", 4}, {"bt470m", 4}, {"gamma28", 5},
                    {"bt470bg", 5}, {"smpte170m", 6}, {"smpte240m", 7}, {"linear", 8},
                    {"iec61966-2-4", 11}, {"bt1361e", 12}, {"srgb", 13}, {"iec61966-2-1", 13},
                    {"bt2020-10", 14}, {"bt2020-12", 15}, {"pq", 16}, {"smpte2084", 16},
                    {"hlg", 18}, {"arib-std-b67", 18}}},
      {"fields", {{"top", 1}, {"bottom", 2}, {"top_only", 3}, {"bottom_only", 4}}},
      {"premultiplied", {}},
      {"dolby_vision", {}}};
  // clang-format on
  return names.at(tag);
}

void Tags::set(const std::string& name, const std::string& value) {
  for (const auto& [tag, member] : kNumberedTags) {
    if (name != tag) continue;
    this->*member = number_for(name, value);
    return;
  }
  if (name == "peak") {
    peak_nits = std::stof(value);
  } else if (name == "sar") {
    sar_num = std::stoi(value);
    sar_den = std::stoi(value.substr(value.find('/') + 1));
  } else {
    throw std::invalid_argument("the tests know no tag " + name);
  }
}

std::ostream& operator<<(std::ostream& out, const Tags& tags) {
  for (const auto& [tag, member] : kNumberedTags) {
    if (tags.*member != 0) out << ' ' << tag << '=' << name_for(tag, tags.*member);
  }
  if (tags.peak_nits != 0) out << " peak=" << tags.peak_nits;
  if (tags.sar_num != 0) out << " sar=" << tags.sar_num << '/' << tags.sar_den;
  return out;
}

}  // namespace gpuscale::test
