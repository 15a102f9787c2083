// libheif crops and turns the picture itself.
#include <libheif/heif.h>

#include <algorithm>
#include <array>

#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/planes.hpp"
#include "still/still_reader.hpp"

namespace gpuscale::cli {
namespace {

using Handle = Owned<heif_image_handle, heif_image_handle_release>;
using Nclx = Owned<heif_color_profile_nclx, heif_nclx_color_profile_free>;

DecodedPlanes planes_of(const heif_image& image) {
  constexpr std::array kOfRgb = {heif_channel_G, heif_channel_B, heif_channel_R,
                                 heif_channel_Alpha};
  constexpr std::array kOfYuv = {heif_channel_Y, heif_channel_Cb, heif_channel_Cr,
                                 heif_channel_Alpha};
  const heif_chroma chroma = heif_image_get_chroma_format(&image);
  DecodedPlanes decoded{heif_image_get_colorspace(&image) == heif_colorspace_RGB,
                        chroma == heif_chroma_444 ? 0 : 1,
                        chroma == heif_chroma_444 || chroma == heif_chroma_422 ? 0 : 1};
  for (size_t index = 0; index < decoded.planes.size(); ++index) {
    const heif_channel channel = (decoded.is_rgb ? kOfRgb : kOfYuv)[index];
    if (heif_image_has_channel(&image, channel) == 0) continue;
    int pitch = 0;
    const uint8_t* data = heif_image_get_plane_readonly(&image, channel, &pitch);
    decoded.planes[index] = {data, pitch, heif_image_get_bits_per_pixel_range(&image, channel)};
  }
  return decoded;
}

// The container's, or else the codec's. Null if neither has one.
Nclx nclx_of(const heif_image_handle& handle, const heif_image& image) {
  heif_color_profile_nclx* nclx = nullptr;
  if (heif_image_handle_get_nclx_color_profile(&handle, &nclx).code == heif_error_Ok)
    return Nclx(nclx);
  return Nclx(heif_image_get_nclx_color_profile(&image, &nclx).code == heif_error_Ok ? nclx
                                                                                     : nullptr);
}

void attach_metadata(const heif_image_handle& handle, AVFrame& frame) {
  std::vector<heif_item_id> ids(heif_image_handle_get_number_of_metadata_blocks(&handle, nullptr));
  heif_image_handle_get_list_of_metadata_block_IDs(&handle, nullptr, ids.data(),
                                                   static_cast<int>(ids.size()));
  for (const heif_item_id id : ids) {
    std::string block(heif_image_handle_get_metadata_size(&handle, id), '\0');
    if (heif_image_handle_get_metadata(&handle, id, block.data()).code != heif_error_Ok) continue;
    if (heif_image_handle_get_metadata_type(&handle, id) == std::string_view("Exif"))
      attach_exif(frame, block);
    if (heif_image_handle_get_metadata_content_type(&handle, id) ==
        std::string_view("application/rdf+xml"))
      attach_xmp(frame, block);
  }
}

class HeifReader final : public StillReader {
 public:
  explicit HeifReader(StillSource source) : StillReader(std::move(source)) {
    [[maybe_unused]] static const heif_error plugins_loaded = heif_init(nullptr);
    context_.reset(allocated(heif_context_alloc()));
    const std::string_view bytes = source_.file.contents();
    check(heif_context_read_from_memory_without_copy(context_.get(), bytes.data(), bytes.size(),
                                                     nullptr));
    list_pages();
    check_boxes_are_filled();
    const heif_image_handle* first = pages_.front().get();
    const bool has_alpha = heif_image_handle_has_alpha_channel(first) != 0;
    header_.library = "libheif";
    header_.layout = heif_image_handle_get_luma_bits_per_pixel(first) > 8
                         ? (has_alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                         : (has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
  }

  Frame read(FramePool& pool, int threads) override {
    const heif_image_handle& handle = *pages_.at(next_++);
    heif_context_set_max_decoding_threads(context_.get(), threads > 1 ? threads : 0);
    heif_image* made = nullptr;
    check(heif_decode_image(&handle, &made, heif_colorspace_undefined, heif_chroma_undefined,
                            nullptr));
    const Owned<heif_image, heif_image_release> image(made);

    const DecodedPlanes decoded = planes_of(*image);
    if (decoded.planes[0].data == nullptr || decoded.layout() == AV_PIX_FMT_NONE)
      source_.refuse("this HEIF's kind of samples");
    const heif_channel first = decoded.is_rgb ? heif_channel_G : heif_channel_Y;
    const int width = heif_image_get_width(made, first);
    const int height = heif_image_get_height(made, first);
    if (decoded.planes[3].data != nullptr &&
        (heif_image_get_width(made, heif_channel_Alpha) != width ||
         heif_image_get_height(made, heif_channel_Alpha) != height))
      source_.refuse("alpha of another size than the picture");
    Frame frame = new_frame(pool, decoded.layout(), width, height);
    describe(handle, *image, decoded.is_rgb, *frame);
    decoded.copy_to(*frame);
    return frame;
  }

 private:
  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    if (error.code == heif_error_Unsupported_feature ||
        error.code == heif_error_Unsupported_filetype)
      source_.refuse(std::string("a feature of this HEIF (") + error.message + ')');
    source_.fail(error.message);
  }

  // The primary picture comes first.
  void list_pages() {
    heif_item_id primary = 0;
    check(heif_context_get_primary_image_ID(context_.get(), &primary));
    std::vector<heif_item_id> ids(heif_context_get_number_of_top_level_images(context_.get()));
    heif_context_get_list_of_top_level_image_IDs(context_.get(), ids.data(),
                                                 static_cast<int>(ids.size()));
    // Older writers of AVIF do not hide a grid's tiles.
    if (source_.file.contents().substr(8, 4) == "avif") ids.clear();
    std::erase(ids, primary);
    ids.insert(ids.begin(), primary);
    for (const heif_item_id id : ids) {
      heif_image_handle* handle = nullptr;
      check(heif_context_get_image_handle(context_.get(), id, &handle));
      pages_.emplace_back(handle);
      set_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));
    }
    header_.pages = static_cast<int>(pages_.size());
  }

  static void describe(const heif_image_handle& handle, const heif_image& image, bool is_rgb,
                       AVFrame& frame) {
    std::string profile(heif_image_handle_get_raw_color_profile_size(&handle), '\0');
    if (!profile.empty() &&
        heif_image_handle_get_raw_color_profile(&handle, profile.data()).code != heif_error_Ok)
      profile.clear();
    const Nclx nclx = nclx_of(handle, image);
    if (nclx && nclx->full_range_flag == 0 && !is_rgb) frame.color_range = AVCOL_RANGE_MPEG;
    frame.chroma_location = AVCHROMA_LOC_CENTER;
    attach_matrix(frame, nclx ? nclx->matrix_coefficients : 0);
    attach_colours(frame, nclx ? nclx->color_primaries : 0,
                   nclx ? nclx->transfer_characteristics : 0, profile);
    if (heif_image_handle_is_premultiplied_alpha(&handle) != 0)
      frame.alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    attach_metadata(handle, frame);
  }

  Owned<heif_context, heif_context_free> context_;
  std::vector<Handle> pages_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<StillReader> open_heif(StillSource source) {
  return std::make_unique<HeifReader>(std::move(source));
}

}  // namespace gpuscale::cli
