// The jobs that go through the steps together, and where their data lies.
#pragma once

#include "jpeg/decoder.hpp"
#include "jpeg/libjpeg.hpp"
#include "jpeg/scans.hpp"
#include "jpeg/step_layout.hpp"

namespace gs::jpeg {

// A job, and what its path needs.
struct Route {
  Job* job = nullptr;
  std::vector<Scan> scans;  // on the GPU path

  bool is_walked() const { return !scans.empty() && scans[0].band; }
};

// Takes the GPU path if that can decode the job.
Route choose_route(Job& job);

class SubBatch : public StepLayout {
 public:
  // Pieces have 2^`piece_shift` bytes.
  SubBatch(std::span<const Route> routes, uint32_t piece_shift, bool lenient, Allocate allocator);

  size_t size() const { return pictures_.size(); }

  // The host's work comes in shares, which threads may do at once.
  size_t shares() const { return pictures_.size() + later_parts_.size(); }
  void fill(size_t share);

  // After the steps: notes damage, and fills a host frame.
  void collect(size_t picture);

  // The jobs that turned out to need the CPU path, and are set to it. Each is given once.
  std::vector<Route> take_retries();

 private:
  // One core cannot copy as fast as the GPU decodes, so a scan is copied in parts of this size.
  static constexpr size_t kPartBytes = 1 << 17;

  struct Part {
    uint8_t* to;
    Bytes from;  // to the scan's end
  };

  struct ScanUpload {
    uint8_t* stuffed;
    uint8_t* lookup;
  };

  struct Picture {
    const Route* route = nullptr;
    Damage* damage = nullptr;
    std::vector<ScanUpload> scans;
    std::vector<ComponentCoefficients> components;
    Frame decoded;     // by the host, on the CPU path
    Frame downloaded;  // for a host frame
    bool needs_retry = false;
  };

  void add(const Route& route);
  void add_scan(Picture& picture, const Scan& scan, const Frame& planes, Damage* damage);
  StuffedScan add_stuffed(Picture& picture, const Scan& scan, uint32_t piece_shift, Damage* damage);
  void add_bands(Picture& picture, const Frame& planes, Damage* damage);
  BandScan add_band_scan(Picture& picture, const Scan& scan, Damage* damage);
  void add_coefficients(Picture& picture, const Frame& planes);
  void add_copies(Picture& picture, const Frame& output);
  PlaneWork make_plane(Picture& picture, int component, const Frame& planes) const;

  static void copy(const Part& part);
  static void fill_scans(const Picture& picture);

  uint32_t piece_shift_;
  bool lenient_;
  std::vector<Picture> pictures_;
  std::vector<Part> later_parts_;  // each scan's first is in its picture's share
  std::vector<StuffedScan> stuffed_;
  std::vector<ScanWork> scans_;
  std::vector<WalkWork> walks_;
  std::vector<WalkWork> short_walks_;  // which are to start last
  std::vector<BandsWork> bands_;
  std::vector<PlaneWork> planes_;
  std::vector<ColourWork> colours_;
  std::vector<CopyWork> copies_;
};

}  // namespace gs::jpeg
