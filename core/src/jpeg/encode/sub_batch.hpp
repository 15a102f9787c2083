// The pictures that go through the encoder's steps together, and where their data lies.
#pragma once

#include <map>

#include "jpeg/encode/encoder.hpp"
#include "jpeg/step_layout.hpp"

namespace gs::jpeg::encode {

class SubBatch : public StepLayout {
 public:
  SubBatch(std::span<Job* const> jobs, Allocate allocator);

  size_t size() const { return pictures_.size(); }

  // The host's work on each picture, before the steps and after them. Threads may share it.
  void fill(size_t picture) const;
  void collect(size_t picture);

  // Roughly what each of those costs in all, in bytes copied.
  size_t cost_to_fill() const;
  size_t cost_to_collect() const;

  // What is left after that: pieces of the files to copy to outputs that are not pinned.
  struct Delivery {
    std::span<const uint8_t> from;
    uint8_t* to;
  };
  std::vector<Delivery> deliveries() const;

  // The jobs whose files turned out larger than the room that was guessed for them.
  std::vector<Job*> retries() const;

 private:
  struct Picture {
    Job* job = nullptr;
    Frame uploaded;
    const int16_t* coefficients = nullptr;  // for a progressive file
    std::span<uint8_t> file;                // the output itself, if that is pinned
    std::span<const uint8_t> undelivered;
    const Report* report = nullptr;
    bool needs_retry = false;
  };

  void add(Job& job);
  Frame add_rgb(const Job& job, const PlaneView& source, std::vector<PlaneShape>& shapes);
  void place_scan(Picture& picture, ScanWork& scan);
  const Reciprocals* reciprocals_for(int quality);
  static void finish_file(Picture& picture);

  std::vector<Picture> pictures_;
  std::vector<RgbWork> colours_;
  std::vector<SamplesWork> samples_;
  std::vector<ScanWork> scans_;
  std::map<int, const Reciprocals*> reciprocals_;  // by quality: luma's two, then chroma's
  Codes* standard_codes_ = nullptr;
};

}  // namespace gs::jpeg::encode
