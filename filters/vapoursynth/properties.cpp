#include "properties.hpp"

#include <VSConstants4.h>

#include <algorithm>
#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <span>

namespace gpuscale::vapoursynth {
namespace {

// A property's number and the library's, where they differ.
struct Numbers {
  int theirs;
  int ours;
};

constexpr Numbers kRanges[] = {{VSC_RANGE_FULL, GPUSCALE_RANGE_FULL},
                               {VSC_RANGE_LIMITED, GPUSCALE_RANGE_LIMITED}};
constexpr Numbers kSitings[] = {{VSC_CHROMA_LEFT, GPUSCALE_CHROMA_LOC_LEFT},
                                {VSC_CHROMA_CENTER, GPUSCALE_CHROMA_LOC_CENTER},
                                {VSC_CHROMA_TOP_LEFT, GPUSCALE_CHROMA_LOC_TOP_LEFT},
                                {VSC_CHROMA_TOP, GPUSCALE_CHROMA_LOC_TOP},
                                {VSC_CHROMA_BOTTOM_LEFT, GPUSCALE_CHROMA_LOC_BOTTOM_LEFT},
                                {VSC_CHROMA_BOTTOM, GPUSCALE_CHROMA_LOC_BOTTOM}};
constexpr Numbers kFieldOrders[] = {{VSC_FIELD_PROGRESSIVE, GPUSCALE_FIELDS_PROGRESSIVE},
                                    {VSC_FIELD_BOTTOM, GPUSCALE_FIELDS_BOTTOM_FIRST},
                                    {VSC_FIELD_TOP, GPUSCALE_FIELDS_TOP_FIRST}};
constexpr Numbers kLoneFields[] = {{0, GPUSCALE_FIELDS_BOTTOM_ONLY}, {1, GPUSCALE_FIELDS_TOP_ONLY}};

// By the names that the source filters BestSource and L-SMASH Works give them.
constexpr const char* kContentPeak = "ContentLightLevelMax";
constexpr const char* kDisplayPeak = "MasteringDisplayMaxLuminance";
constexpr const char* kDolbyVision = "DolbyVisionRPU";
constexpr const char* kLightData[] = {kContentPeak,
                                      kDisplayPeak,
                                      kDolbyVision,
                                      "ContentLightLevelAverage",
                                      "HDR10Plus",
                                      "ICCProfile",
                                      "MasteringDisplayMinLuminance",
                                      "MasteringDisplayPrimariesX",
                                      "MasteringDisplayPrimariesY",
                                      "MasteringDisplayWhitePointX",
                                      "MasteringDisplayWhitePointY"};

class Reader {
 public:
  Reader(const Host& host, const VSMap* map) : api_(host.api), map_(map) {}

  bool has(const char* key) const { return api_->mapNumElements(map_, key) > 0; }

  // 0 if it is absent.
  int whole(const char* key) const {
    int error = 0;
    return api_->mapGetIntSaturated(map_, key, 0, &error);
  }

  float number(const char* key) const {
    int error = 0;
    const float value = api_->mapGetFloatSaturated(map_, key, 0, &error);
    return error == 0 ? value : static_cast<float>(whole(key));
  }

  std::string_view bytes(const char* key) const {
    int error = 0;
    const char* data = api_->mapGetData(map_, key, 0, &error);
    return error == 0 ? std::string_view(data, api_->mapGetDataSize(map_, key, 0, &error)) : "";
  }

  int tag(const char* key, std::span<const Numbers> numbers) const {
    if (!has(key)) return 0;
    const auto found = std::ranges::find(numbers, whole(key), &Numbers::theirs);
    if (found != numbers.end()) return found->ours;
    throw std::runtime_error(std::string("unknown ") + key + " " + std::to_string(whole(key)));
  }

 private:
  const VSAPI* api_;
  const VSMap* map_;
};

std::optional<int> theirs(std::span<const Numbers> numbers, int ours) {
  const auto found = std::ranges::find(numbers, ours, &Numbers::ours);
  return found != numbers.end() ? std::optional(found->theirs) : std::nullopt;
}

std::optional<int> if_known(int tag) { return tag != 0 ? std::optional(tag) : std::nullopt; }

}  // namespace

void read_tags(const Host& host, const VSMap* properties, gpuscale_image& image) {
  const Reader read(host, properties);
  const int family = describe_format(image.format).family;
  image.matrix = read.whole("_Matrix");
  image.primaries = read.whole("_Primaries");
  image.transfer = read.whole("_Transfer");
  image.range = read.tag("_ColorRange", kRanges);
  image.chroma_loc = read.tag("_ChromaLocation", kSitings);
  image.fields =
      read.has("_Field") ? read.tag("_Field", kLoneFields) : read.tag("_FieldBased", kFieldOrders);
  image.peak_nits = read.number(read.number(kContentPeak) > 0 ? kContentPeak : kDisplayPeak);
  if (const std::string_view profile = read.bytes("ICCProfile"); !profile.empty()) {
    image.icc_profile = profile.data();
    image.icc_bytes = profile.size();
  }
  if (read.whole("_SARNum") > 0 && read.whole("_SARDen") > 0) {
    image.sar_num = read.whole("_SARNum");
    image.sar_den = read.whole("_SARDen");
  }

  // Here grey is a plane of video, and not a picture as it is elsewhere.
  if (family == GPUSCALE_FAMILY_GRAY && image.range == 0) image.range = GPUSCALE_RANGE_LIMITED;
  // The profiles whose base layer can be shown by itself name their matrix.
  const bool has_matrix = read.has("_Matrix") && image.matrix != VSC_MATRIX_UNSPECIFIED;
  if (family == GPUSCALE_FAMILY_YUV && read.has(kDolbyVision) && !has_matrix) {
    image.matrix = GPUSCALE_MATRIX_IPT;
  }
}

void write_tags(const Host& host, const gpuscale_image& image, VSMap* properties) {
  const auto write = [&](const char* key, std::optional<int> value) {
    if (value) {
      host.api->mapSetInt(properties, key, *value, maReplace);
    } else {
      host.api->mapDeleteKey(properties, key);
    }
  };
  const bool is_rgb = describe_format(image.format).family == GPUSCALE_FAMILY_RGB;
  write("_Matrix", is_rgb ? VSC_MATRIX_RGB : if_known(image.matrix));
  write("_Primaries", if_known(image.primaries));
  write("_Transfer", if_known(image.transfer));
  write("_ColorRange", theirs(kRanges, image.range));
  write("_ChromaLocation", theirs(kSitings, image.chroma_loc));
  write("_FieldBased", theirs(kFieldOrders, image.fields).value_or(VSC_FIELD_PROGRESSIVE));
  write("_Field", theirs(kLoneFields, image.fields));
  write("_SARNum", if_known(image.sar_num));
  write("_SARDen", if_known(image.sar_num != 0 ? image.sar_den : 0));
}

void drop_light_data(const Host& host, VSMap* properties) {
  for (const char* key : kLightData) host.api->mapDeleteKey(properties, key);
}

}  // namespace gpuscale::vapoursynth
