#include "jpeg/fuzz/check.hpp"

#include <optional>

#include "jpeg/harness/edits.hpp"
#include "jpeg/harness/encoder.hpp"
#include "jpeg/harness/reference.hpp"
#include "jpeg/host_run.hpp"
#include "jpeg/libjpeg.hpp"
#include "jpeg/metadata.hpp"

namespace gpuscale::test {
namespace {

using gs::jpeg::Header;

constexpr int64_t kMaxPixels = 1 << 14;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

std::optional<Header> header_of(FileView file) {
  try {
    return gs::jpeg::read_header(file, kMaxPixels);
  } catch (const gs::Error&) {
    return std::nullopt;
  }
}

void check_metadata(FileView file) {
  if (file.size() < 2 || file[0] != 0xFF || file[1] != kSoi) return;
  const gs::jpeg::Metadata metadata = gs::jpeg::read_metadata(file);
  require(metadata.orientation >= 1 && metadata.orientation <= 8, "no such orientation");
  std::vector<FileView> parts = metadata.icc_parts;
  parts.push_back(metadata.exif);
  for (const FileView part : parts) {
    require(part.empty() || (part.data() > file.data() &&
                             std::to_address(part.end()) <= std::to_address(file.end())),
            "metadata lies outside the file");
  }
}

// Each plane is an allocation with no byte to spare, so that a sanitizer guards it.
struct Decode {
  Decode(FileView file, const Header& header) {
    job.file = file;
    job.header = header;
    job.pixels = kEveryPixels[file.size() % 3];
    job.output.on_device = file.size() / 3 % 2 == 0;
    for (const gs::PlaneShape& shape : job.shapes()) {
      const size_t row_bytes = shape.row_bytes();
      planes.push_back({row_bytes, std::vector<uint8_t>(row_bytes * shape.height)});
      job.output.planes[planes.size() - 1] = {planes.back().bytes.data(), shape.row_bytes()};
    }
  }

  Decode& by_steps(bool lenient) {
    const size_t choice = job.file.size() / 6;
    gs::jpeg::run_on_host({&job, 1}, {.piece_shift = static_cast<uint32_t>(5 + choice / 2 % 4),
                                      .lenient = lenient,
                                      .backwards = choice % 2 == 0,
                                      .alternating = choice / 8 % 2 == 0});
    return *this;
  }

  Decode& on_cpu() {
    job.attempt([&] { gs::jpeg::decode_with_libjpeg(job, job.output, false); });
    return *this;
  }

  gs::jpeg::Job job;
  Planes planes;
};

// libjpeg's fast way, which the reference avoids, lets invalid codes pass. It also leaves stray
// coefficients where a fill byte stands before a stuffed one.
bool misleads_fast_libjpeg(FileView file, const Reference& reference) {
  return reference.has_invalid_code || find_bytes(file, {0xFF, 0xFF, 0}) < file.size();
}

Verdict judge(const Decode& decode, const Reference& reference) {
  const gs::jpeg::Job& job = decode.job;
  if (job.has_failed()) {
    if (job.status == GPUSCALE_ERROR_TOO_LARGE) return Verdict::kRefused;
    require(job.status == GPUSCALE_ERROR_DAMAGED, "an unexpected error: " + job.message);
    // libjpeg does not notice when whole scans are missing.
    require(!reference.damage.empty() || reference.is_fractional || reference.lacks_scans,
            "only we see damage: " + job.message);
    return Verdict::kRefused;
  }
  if (job.path != GPUSCALE_JPEG_PATH_GPU && misleads_fast_libjpeg(job.file, reference))
    return Verdict::kAccepted;
  require(reference.damage.empty(), "only libjpeg sees damage: " + reference.damage);
  if (reference.is_fractional || !has_defined_pixels(job.file)) return Verdict::kAccepted;
  require(decode.planes == reference.planes, "the pixels differ from libjpeg's");
  return Verdict::kCompared;
}

}  // namespace

Verdict check_against_libjpeg(FileView file) {
  check_metadata(file);
  const std::optional<Header> header = header_of(file);
  if (!header) return Verdict::kNoHeader;

  Decode strict(file, *header);
  const Reference reference = decode_reference(file, strict.job.pixels);
  judge(Decode(file, *header).on_cpu(), reference);
  const Verdict verdict = judge(strict.by_steps(false), reference);
  if (verdict == Verdict::kRefused && !reference.planes.empty()) {
    Decode lenient(file, *header);
    lenient.by_steps(true);
    require(lenient.job.status != GPUSCALE_ERROR_DAMAGED, "lenient saves less than libjpeg");
  }
  return verdict;
}

std::vector<File> seed_files() {
  const File metadata = join({exif_segment(tiff_with_orientation(6, ByteOrder::kBig)),
                              icc_segment(2, 2, {4, 5}), icc_segment(1, 2, {1, 2, 3})});
  std::vector<File> seeds = {inserted(encode({.width = 9, .height = 9}), 2, metadata),
                             without(encode({.restart_interval = 1}), kDht)};
  Random random(1);
  while (seeds.size() < 80) seeds.push_back(encode(random_recipe(random, 40)));
  for (const int interval : {0, 1, 5})
    seeds.push_back(
        encode({.width = 70, .height = 50, .restart_interval = interval, .progressive = true}));
  return seeds;
}

}  // namespace gpuscale::test
