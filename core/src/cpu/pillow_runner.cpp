#include "cpu/pillow_runner.hpp"

#include <atomic>
#include <cstring>

#include "base/spares.hpp"
#include "cpu/cpu_runner.hpp"
#include "image/dispatch.hpp"

namespace gs::cpu {
namespace {

// An output in a bar has no taps.
class Weights {
 public:
  explicit Weights(const PillowAxis& axis)
      : most_taps_(axis.most_taps()), sources_(axis.length), weights_(most_taps_ * axis.length) {
    each_pillow_output(axis, {0, axis.placed.count}, [&](int output, const PillowTaps& taps) {
      const Span sources = sources_[output] = taps.sources();
      for (int tap = 0; tap < sources.count; ++tap)
        weights_[output * most_taps_ + tap] = taps.weight_of(sources.first + tap);
    });
  }

  Span sources_of(int output) const { return sources_[output]; }
  const int32_t* of(int output) const { return &weights_[output * most_taps_]; }

 private:
  size_t most_taps_;
  std::vector<Span> sources_;
  std::vector<int32_t> weights_;
};

class PillowRunner final : public Runner {
 public:
  PillowRunner(const PillowResize& resize, std::shared_ptr<ThreadPool> pool)
      : resize_(resize),
        along_(resize.along),
        across_(resize.across),
        line_samples_(static_cast<size_t>(resize.along.placed.count) * resize.channel_count),
        pool_(std::move(pool)) {
    constexpr int64_t kPixelsPerThread = 1 << 16;
    const int64_t pixels = int64_t{resize.along.source.count} * resize.across.source.count +
                           int64_t{resize.along.length} * resize.across.length;
    threads_ =
        static_cast<int>(std::min<int64_t>(ceil_div(pixels, kPixelsPerThread), pool_->threads()));
    memory_.put_back(take_memory());
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_CPU; }
  std::string text() const override { return "cpu (Pillow's arithmetic)"; }

  void run(const Frame& source, const Frame& output, const RunValues& /*values*/,
           CUstream_st* /*stream*/) const override {
    check_reachable(source, output);
    const Lattices lattices = resize_.locate(source, output);
    auto memory = take_memory();
    uint8_t* const between = memory->between.data();
    with_channels(resize_.channel_count, [&](auto channels) {
      each_line(resize_.across.source.count, *memory, [&](int line, Scratch& own) {
        filter_along<channels()>(lattices, line, own, between + line * line_samples_);
      });
    });
    each_line(resize_.across.length, *memory, [&](int line, Scratch& own) {
      filter_across(between, line, own);
      write(own.codes, lattices, line);
    });
    memory_.put_back(std::move(memory));
  }

 private:
  struct Scratch {
    std::vector<uint8_t> source;
    std::vector<int32_t> sums;
    std::vector<uint8_t> codes;  // of a line of the output, with its bars
  };

  struct Memory {
    std::vector<uint8_t> between;
    std::vector<Scratch> of_threads;
  };

  std::unique_ptr<Memory> take_memory() const {
    auto memory = memory_.take();
    const size_t channels = resize_.channel_count;
    memory->between.resize(line_samples_ * resize_.across.source.count);
    memory->of_threads.resize(threads_);
    for (Scratch& each : memory->of_threads) {
      each.source.resize(channels * resize_.along.source.count);
      each.sums.resize(line_samples_);
      each.codes.resize(channels * resize_.along.length);
    }
    return memory;
  }

  template <class Work>
  void each_line(int lines, Memory& memory, const Work& work) const {
    constexpr int kLinesAtOnce = 16;
    std::atomic<size_t> next_thread = 0;
    std::atomic<int> next_line = 0;
    pool_->share(threads_, [&] {
      Scratch& own = memory.of_threads[next_thread++];
      for (int first = 0; (first = next_line.fetch_add(kLinesAtOnce)) < lines;) {
        for (int line = first; line < std::min(first + kLinesAtOnce, lines); ++line)
          work(line, own);
      }
    });
  }

  // Returns its pixels side by side, and weighted by any alpha.
  template <int kChannels>
  const uint8_t* read(const Lattices& lattices, int line, Scratch& own) const {
    const Span used = resize_.along.source;
    const Lattice& first = lattices.source[0];
    if (resize_.source_pixel_bytes == kChannels && !resize_.reads_columns && resize_.alpha < 0)
      return first.at(used.first, line);
    uint8_t* pixel = own.source.data();
    for (int position = used.first; position < used.end(); ++position, pixel += kChannels) {
      const uint32_t alpha =
          resize_.alpha < 0 ? 255 : *lattices.source[resize_.alpha].at(position, line);
      for (int channel = 0; channel < kChannels; ++channel) {
        const uint32_t code = *lattices.source[channel].at(position, line);
        pixel[channel] = channel == resize_.alpha ? code : times_alpha(code, alpha);
      }
    }
    return own.source.data();
  }

  template <int kChannels>
  void filter_along(const Lattices& lattices, int line, Scratch& own, uint8_t* to) const {
    const uint8_t* const pixels = read<kChannels>(lattices, line, own);
    const PillowAxis axis = resize_.along;
    for (int output = axis.placed.first; output < axis.placed.end(); ++output) {
      const Span sources = along_.sources_of(output);
      const int32_t* weights = along_.of(output);
      const uint8_t* from = pixels + (sources.first - axis.source.first) * kChannels;
      std::array<int32_t, kChannels> sums;
      sums.fill(kPillowHalf);
      for (int tap = 0; tap < sources.count; ++tap) {
        for (int32_t& sum : sums) sum += weights[tap] * *from++;
      }
      for (const int32_t sum : sums) *to++ = pillow_code(sum);
    }
  }

  void filter_across(const uint8_t* between, int line, Scratch& own) const {
    const int channels = resize_.channel_count;
    const Span sources = across_.sources_of(line);
    if (sources.count == 0 || own.codes.size() != line_samples_) {
      for (size_t index = 0; index < own.codes.size(); ++index)
        own.codes[index] = resize_.channels[index % channels].bar;
    }
    if (sources.count == 0) return;
    const std::span sums(own.sums);
    std::ranges::fill(sums, kPillowHalf);
    for (int tap = 0; tap < sources.count; ++tap) {
      std::ranges::transform(
          sums, std::span(between + (sources.first + tap) * line_samples_, line_samples_),
          sums.begin(), [weight = across_.of(line)[tap]](int32_t sum, uint8_t code) {
            return sum + weight * code;
          });
    }
    uint8_t* const codes = own.codes.data() + resize_.along.placed.first * channels;
    std::ranges::transform(sums, codes, [](int32_t sum) { return pillow_code(sum); });
    if (resize_.alpha < 0) return;
    for (uint8_t* pixel = codes; pixel != codes + line_samples_; pixel += channels) {
      for (int channel = 0; channel < channels; ++channel) {
        if (channel != resize_.alpha)
          pixel[channel] = over_alpha(pixel[channel], pixel[resize_.alpha]);
      }
    }
  }

  void write(std::span<const uint8_t> codes, const Lattices& lattices, int line) const {
    const int channels = resize_.channel_count;
    with_sample_bytes([&](auto sample) {
      for (int channel = 0; channel < channels; ++channel) {
        const Lattice to = lattices.output[channel];
        const std::array<uint32_t, 256>& stored = stored_[channel];
        for (int position = 0, length = resize_.along.length; position < length; ++position) {
          sample = stored[codes[position * channels + channel]];
          std::memcpy(to.at(position, line), &sample, sizeof sample);
        }
      }
    });
  }

  template <class Use>
  void with_sample_bytes(const Use& use) const {
    if (resize_.output_sample == SampleType::kByte) return use(uint8_t{});
    resize_.output_sample == SampleType::kFloat ? use(uint32_t{}) : use(uint16_t{});
  }

  // For each channel, the bits that each code is stored as.
  std::array<std::array<uint32_t, 256>, kMaxChannels> tabulate() const {
    std::array<std::array<uint32_t, 256>, kMaxChannels> stored{};
    for (int channel = 0; channel < resize_.channel_count; ++channel) {
      for (uint32_t code = 0; code < 256; ++code)
        stored[channel][code] = resize_.channels[channel].stored(code, resize_.output_sample);
    }
    return stored;
  }

  PillowResize resize_;
  Weights along_;
  Weights across_;
  std::array<std::array<uint32_t, 256>, kMaxChannels> stored_ = tabulate();
  size_t line_samples_;
  std::shared_ptr<ThreadPool> pool_;
  int threads_ = 1;
  mutable Spares<Memory> memory_;
};

}  // namespace

std::unique_ptr<Runner> make_pillow_runner(const PillowResize& resize,
                                           std::shared_ptr<ThreadPool> pool) {
  return std::make_unique<PillowRunner>(resize, std::move(pool));
}

}  // namespace gs::cpu
