#include "image/tags.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace gs {
namespace {

template <class Meaning>
struct Standard {
  std::vector<int> tags;
  Meaning meaning;
};

template <class Meaning, size_t kCount>
const Meaning* find_in(const Standard<Meaning> (&standards)[kCount], int tag) {
  for (const Standard<Meaning>& standard : standards) {
    if (std::ranges::count(standard.tags, tag) != 0) return &standard.meaning;
  }
  return nullptr;
}

// FFmpeg's names for the tags that no option takes, because they cannot be converted.
constexpr struct {
  std::string_view kind;
  TagName tag;
} kOtherTags[] = {
    {"matrix", {"ycgco", 8}},

    {"matrix", {"smpte2085", 11}},

    {"matrix", {"ipt-c2", 15}},    {"matrix", {"ycgco-re", 16}},    {"matrix", {"ycgco-ro", 17}},
    {"primaries", {"film", 8}},    {"primaries", {"smpte428", 10}}, {"primaries", {"ebu3213", 22}},
    {"transfer", {"log100", 9}},   {"transfer", {"log316", 10}},    {"transfer", {"smpte428", 17}}};

}  // namespace

ColourTags overlay(const ColourTags& over, const ColourTags& under) {
  const auto pick = [&](int ColourTags::*tag) { return over.*tag != 0 ? over.*tag : under.*tag; };
  return {pick(&ColourTags::matrix), pick(&ColourTags::range), pick(&ColourTags::primaries),
          pick(&ColourTags::transfer)};
}

std::span<const TagName> matrix_names() {
  static constexpr TagName kNames[] = {{"bt601", 6},
                                       {"bt709", 1},
                                       {"bt2020", 9},
                                       {"smpte170m", 6},
                                       {"bt470bg", 5},
                                       {"bt2020nc", 9},
                                       {"fcc", 4},
                                       {"smpte240m", 7},
                                       {"bt2020c", 10},
                                       {"chroma-derived-nc", 12},
                                       {"chroma-derived-c", 13},
                                       {"ictcp", 14}};
  return kNames;
}

std::span<const TagName> range_names() {
  static constexpr TagName kNames[] = {
      {"limited", GPUSCALE_RANGE_LIMITED}, {"full", GPUSCALE_RANGE_FULL},
      {"tv", GPUSCALE_RANGE_LIMITED},      {"pc", GPUSCALE_RANGE_FULL},
      {"mpeg", GPUSCALE_RANGE_LIMITED},    {"jpeg", GPUSCALE_RANGE_FULL}};
  return kNames;
}

std::span<const TagName> primaries_names() {
  static constexpr TagName kNames[] = {
      {"bt601", 6},   {"bt709", 1},  {"bt2020", 9},    {"p3", 12},       {"smpte170m", 6},
      {"bt470bg", 5}, {"bt470m", 4}, {"smpte240m", 7}, {"smpte431", 11}, {"smpte432", 12}};
  return kNames;
}

std::span<const TagName> transfer_names() {
  static constexpr TagName kNames[] = {
      {"bt1886", 1},        {"srgb", 13},      {"linear", 8},        {"pq", 16},
      {"hlg", 18},          {"gamma22", 4},    {"gamma28", 5},       {"bt709", 1},
      {"iec61966-2-1", 13}, {"smpte2084", 16}, {"arib-std-b67", 18}, {"bt470m", 4},
      {"bt470bg", 5},       {"smpte170m", 6},  {"smpte240m", 7},     {"iec61966-2-4", 11},
      {"bt1361e", 12},      {"bt2020-10", 14}, {"bt2020-12", 15}};
  return kNames;
}

std::span<const TagName> chroma_loc_names() {
  static constexpr TagName kNames[] = {{"left", 1}, {"center", 2},     {"topleft", 3},
                                       {"top", 4},  {"bottomleft", 5}, {"bottom", 6}};
  return kNames;
}

std::string describe_tag(std::span<const TagName> names, const char* kind, int value) {
  const auto entry = std::ranges::find(names, value, &TagName::value);
  if (entry != names.end()) return concat(kind, " ", entry->name);
  for (const auto& other : kOtherTags) {
    if (other.kind == kind && other.tag.value == value) return concat(kind, " ", other.tag.name);
  }
  return concat(kind, " ", value);
}

const LumaShares* find_matrix(int tag) {
  static const Standard<LumaShares> kMatrices[] = {{{1}, {0.2126, 0.0722}},
                                                   {{4}, {0.30, 0.11}},
                                                   {{5, 6}, {0.299, 0.114}},
                                                   {{7}, {0.212, 0.087}},
                                                   {{9}, {0.2627, 0.0593}}};
  return find_in(kMatrices, tag);
}

const Primaries* find_primaries(int tag) {
  constexpr Chromaticity kD65{0.3127, 0.3290};
  static const Standard<Primaries> kPrimaries[] = {
      {{1}, {{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, kD65}},
      {{4}, {{0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}, {0.310, 0.316}}},
      {{5}, {{0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}, kD65}},
      {{6, 7}, {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, kD65}},
      {{9}, {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, kD65}},
      {{11}, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}},
      {{12}, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, kD65}}};
  return find_in(kPrimaries, tag);
}

const Transfer* find_transfer(int tag) {
  static const Standard<Transfer> kTransfers[] = {{{1, 6, 7, 11, 12, 14, 15}, {Curve::kPower, 2.4}},
                                                  {{4}, {Curve::kPower, 2.2}},
                                                  {{5}, {Curve::kPower, 2.8}},
                                                  {{8}, {Curve::kLinear}},
                                                  {{13}, {Curve::kSrgb}},
                                                  {{16}, {Curve::kPq}},
                                                  {{18}, {Curve::kHlg}}};
  return find_in(kTransfers, tag);
}

}  // namespace gs
