#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "colour/conversion.hpp"
#include "plan/derive_output.hpp"
#include "plan/derive_tags.hpp"

namespace gs {
namespace {

int checked_tag(const char* role, const char* name, int value, int highest) {
  if (value < 0 || value > highest) throw invalid_argument("unknown ", role, " ", name, " ", value);
  return value;
}

int checked_h273(const char* role, const char* name, int value) {
  constexpr int kUnspecified = 2;
  return checked_tag(role, name, value, INT32_MAX) == kUnspecified ? 0 : value;
}

// Of an output, which is upright, and can have no profile but its source's.
gpuscale_image to_public(const Image& image, const gpuscale_image& source) {
  return {sizeof(gpuscale_image),
          image.format->name.c_str(),
          image.width,
          image.height,
          image.chroma_loc,
          image.tags.matrix,
          image.tags.range,
          image.tags.primaries,
          image.tags.transfer,
          static_cast<float>(image.peak_nits),
          image.fields,
          image.premultiplied ? 1 : 0,
          image.sar.num,
          image.sar.den,
          0,
          0,
          image.profile ? source.icc_profile : nullptr,
          image.profile ? source.icc_bytes : 0};
}

gpuscale_format_info to_public(const Format& format) {
  gpuscale_format_info info{};
  info.family = format.family() == Family::kRgb   ? GPUSCALE_FAMILY_RGB
                : format.family() == Family::kYuv ? GPUSCALE_FAMILY_YUV
                                                  : GPUSCALE_FAMILY_GRAY;
  info.depth = format.sample.depth;
  info.sample = format.sample.type == SampleType::kBfloat ? GPUSCALE_SAMPLE_BFLOAT
                : format.sample.is_float()                ? GPUSCALE_SAMPLE_FLOAT
                                                          : GPUSCALE_SAMPLE_INTEGER;
  info.chroma_step_x = format.chroma_step_x;
  info.chroma_step_y = format.chroma_step_y;
  const auto is_alone = [](const Layer& layer) { return layer.channels.size() == 1; };
  if (format.sample.shift == 0 && std::ranges::all_of(format.layers, is_alone)) {
    for (const Layer& layer : format.layers) info.planes[layer.plane] = layer.channels[0];
  }
  return info;
}

const char* format_name(size_t index, bool (Format::*is_listed)() const) {
  const char* name = nullptr;
  guarded([&] {
    for (const Format& format : all_formats()) {
      if ((format.*is_listed)() && index-- == 0) {
        name = format.name.c_str();
        break;
      }
    }
  });
  return name;
}

}  // namespace

Image checked_image(const gpuscale_image* image, const char* role) {
  const gpuscale_image given = read_sized(image, role);
  if (given.format == nullptr) throw invalid_argument("the ", role, " format is NULL");
  check_size(role, given.width, given.height);
  if (!(given.peak_nits >= 0))
    throw invalid_argument("the ", role, " peak_nits is ", given.peak_nits);
  if (given.sar_num < 0 || (given.sar_num > 0 && given.sar_den <= 0)) {
    throw invalid_argument("the ", role, " sar is ", given.sar_num, "/", given.sar_den);
  }

  Image checked{&find_format(given.format), given.width, given.height};
  checked.chroma_loc = static_cast<gpuscale_chroma_loc>(
      checked_tag(role, "chroma_loc", given.chroma_loc, GPUSCALE_CHROMA_LOC_BOTTOM));
  checked.tags = {checked_h273(role, "matrix", given.matrix),
                  checked_tag(role, "range", given.range, GPUSCALE_RANGE_FULL),
                  checked_h273(role, "primaries", given.primaries),
                  checked_h273(role, "transfer", given.transfer)};
  checked.peak_nits = given.peak_nits;
  checked.fields = static_cast<gpuscale_fields>(
      checked_tag(role, "fields", given.fields, GPUSCALE_FIELDS_BOTTOM_ONLY));
  checked.sar = {given.sar_num, given.sar_den};
  checked.orientation =
      Orientation::from_exif(checked_tag(role, "orientation", given.orientation, 8));
  checked.dolby_vision = given.dolby_vision != 0;
  if (given.icc_profile != nullptr) {
    auto profile = Profile::find({static_cast<const char*>(given.icc_profile), given.icc_bytes});
    if (profile->suits(*checked.format)) checked.profile = std::move(profile);
    checked.holds_ink = checked.profile && checked.profile->space() == ProfileSpace::kCmyk;
  }
  checked.premultiplied = given.premultiplied != 0 && checked.has_alpha();
  return checked;
}

}  // namespace gs

const char* gpuscale_format_name(size_t index) {
  return gs::format_name(index, &gs::Format::is_readable);
}

const char* gpuscale_output_format_name(size_t index) {
  return gs::format_name(index, &gs::Format::is_writable);
}

gpuscale_status gpuscale_format_describe(const char* name, gpuscale_format_info* info) {
  return gs::guarded([&] {
    gs::write_sized(gs::to_public(gs::find_format(&gs::required(name, "name"))), info, "info");
  });
}

gpuscale_status gpuscale_image_planes(const gpuscale_image* image,
                                      gpuscale_plane_size planes[GPUSCALE_MAX_PLANES]) {
  return gs::guarded([&] {
    const gs::Image checked = gs::checked_image(image, "image");
    std::fill_n(&gs::required(planes, "planes"), GPUSCALE_MAX_PLANES, gpuscale_plane_size{});
    for (int plane = 0; plane < checked.plane_count(); ++plane) {
      planes[plane].row_bytes = checked.plane_shape(plane).row_bytes();
      planes[plane].rows = checked.plane_shape(plane).height;
    }
  });
}

gpuscale_status gpuscale_image_assume_tags(gpuscale_image* image) {
  return gs::guarded([&] {
    const gs::Image checked = gs::checked_image(image, "image");
    const gs::ColourTags tags = checked.colour();
    gpuscale_image tagged = gs::read_sized(image, "image");
    tagged.chroma_loc = checked.siting();
    tagged.matrix = tags.matrix;
    tagged.range = tags.range;
    tagged.primaries = tags.primaries;
    tagged.transfer = tags.transfer;
    gs::write_sized(tagged, image, "image");
  });
}

gpuscale_status gpuscale_derive_output(const gpuscale_image* source,
                                       const gpuscale_options* options, gpuscale_image* output) {
  return gs::guarded([&] {
    const gs::Options& checked = gs::checked_options(options);
    const gs::Image from = checked.override_tags(gs::checked_image(source, "source"));
    gs::write_sized(
        gs::to_public(gs::derive_output(from, checked), gs::read_sized(source, "source")), output,
        "output");
  });
}

gpuscale_status gpuscale_keeps_light(const gpuscale_image* source, const gpuscale_options* options,
                                     int32_t* keeps) {
  return gs::guarded([&] {
    const gs::Options& checked = gs::checked_options(options);
    const gs::Image given = gs::checked_image(source, "source");
    const gs::Image from = checked.override_tags(given);
    const gs::Image to = gs::derive_output(from, checked);
    const bool loses_profile = given.profile && !to.profile && !gs::is_hdr(from.tags);
    const bool changes = gs::changes_colour_space(from.colour(), gs::settle_colour(from, to)) ||
                         from.tags.matrix == GPUSCALE_MATRIX_IPT || checked.lut || loses_profile;
    gs::required(keeps, "keeps") = changes ? 0 : 1;
  });
}
