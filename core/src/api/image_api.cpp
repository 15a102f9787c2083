#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "plan/derive_output.hpp"

gs::Image gs::checked_image(const gpuscale_image* image, const char* role) {
  const gpuscale_image given = read_sized(image, role);
  if (given.format == nullptr) throw invalid_argument("the ", role, " format is NULL");
  check_size(role, given.width, given.height);
  if (given.chroma_loc < 0 || given.chroma_loc > GPUSCALE_CHROMA_LOC_BOTTOM) {
    throw invalid_argument("unknown ", role, " chroma_loc ", given.chroma_loc);
  }
  return {&find_format(given.format), given.width, given.height,
          static_cast<gpuscale_chroma_loc>(given.chroma_loc)};
}

const char* gpuscale_format_name(size_t index) {
  const char* name = nullptr;
  gs::guarded([&] {
    if (index < gs::all_formats().size()) name = gs::all_formats()[index].name.c_str();
  });
  return name;
}

gpuscale_status gpuscale_image_planes(const gpuscale_image* image,
                                      gpuscale_plane_size planes[GPUSCALE_MAX_PLANES]) {
  return gs::guarded([&] {
    const gs::Image checked = gs::checked_image(image, "image");
    std::fill_n(&gs::required(planes, "planes"), GPUSCALE_MAX_PLANES, gpuscale_plane_size{});
    for (int plane = 0; plane < checked.plane_count(); ++plane) {
      planes[plane].row_bytes = checked.shape(plane).row_bytes();
      planes[plane].rows = checked.shape(plane).height;
    }
  });
}

gpuscale_status gpuscale_derive_output(const gpuscale_image* source,
                                       const gpuscale_options* options, gpuscale_image* output) {
  return gs::guarded([&] {
    const gs::Image derived =
        gs::derive_output(gs::checked_image(source, "source"), gs::checked_options(options));
    gpuscale_image result{};
    result.format = derived.format->name.c_str();
    result.width = derived.width;
    result.height = derived.height;
    result.chroma_loc = derived.chroma_loc;
    gs::write_sized(result, output, "output");
  });
}
