// The jobs that go through the steps together, and where their data lies. It knows nothing of CUDA,
// so the host can run a sub-batch too.
#pragma once

#include <functional>

#include "jpeg/decoder.hpp"
#include "jpeg/libjpeg.hpp"
#include "jpeg/scans.hpp"

namespace gs::jpeg {

// A job, and what its path needs.
struct Route {
  Job* job = nullptr;
  std::vector<Scan> scans;  // on the GPU path
};

// Takes the fastest path that can decode the job.
Route choose_route(Job& job);

enum class Zone {
  kUpload,    // the host writes it before the steps
  kZeroed,    // only for the steps, and they find zeros there
  kScratch,   // only for the steps
  kDownload,  // the host reads it after them
  kFlags,     // both see it at all times; for rare writes
};
constexpr int kZones = 5;

// One buffer, as each side sees it. Both are multiples of 16.
struct Buffer {
  uint8_t* host = nullptr;
  uint8_t* device = nullptr;
};

using Allocate = std::function<Buffer(Zone, size_t bytes)>;

struct StepLaunch {
  StepParams params{};
  uint32_t thread_blocks = 0;
};

class SubBatch {
 public:
  // It touches no buffer yet, so it can be made again if they turn out not to fit. Pieces have
  // 2^`piece_shift` bytes.
  SubBatch(std::span<const Route> routes, uint32_t piece_shift, bool lenient, Allocate allocate);

  size_t size() const { return pictures_.size(); }

  // The host's work comes in shares, which threads may do at once.
  size_t shares() const { return pictures_.size() + later_parts_.size(); }
  void fill(size_t share);

  // The rest of the upload.
  void fill_tasks() const;

  // In the order of GS_FOR_EACH_JPEG_STEP.
  std::span<const StepLaunch> launches() const { return launches_; }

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

  struct Table {
    uint8_t* host;
    std::vector<uint8_t> bytes;
  };

  template <class Element>
  Element* take(Zone zone, size_t count);
  Frame take_frame(Zone zone, std::span<const PlaneShape> shapes, Frame* on_host = nullptr);
  template <class Element>
  const Element* upload(const std::vector<Element>& elements);

  void add(const Route& route);
  void add_scan(Picture& picture, const Scan& scan, const Frame& planes, Damage* damage);
  void add_coefficients(Picture& picture, const Frame& planes);
  void add_copies(Picture& picture, const Frame& output);
  PlaneWork& add_plane(Picture& picture, int component, const Frame& planes);
  template <class Step>
  void add_launch(const std::vector<typename Step::Work>& works, const void* uploaded);

  static void copy(const Part& part);
  static void fill_scans(const Picture& picture);

  uint32_t piece_shift_;
  bool lenient_;
  Allocate allocate_;
  std::vector<Picture> pictures_;
  std::vector<Part> later_parts_;  // each scan's first is in its picture's share
  std::vector<ScanWork> scans_;
  std::vector<PlaneWork> planes_;
  std::vector<ColourWork> colours_;
  std::vector<CopyWork> copies_;
  std::vector<Table> tables_;
  std::vector<StepLaunch> launches_;
};

}  // namespace gs::jpeg
