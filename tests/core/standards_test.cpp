// Values that the standards publish, against the reference and every path.
#include "core/harness/paths.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {
namespace {

struct Published {
  Job job;
  std::vector<double> source;
  std::vector<double> output;
  double precision;  // of the published figure
};

Job flat_job(const std::string& from, const std::string& to) {
  return Resize{4, 4, 4, 4}.convert(from, to);
}

// Yellow, cyan, green, magenta, red and blue, as in SMPTE RP 219 and ITU-R BT.801 and BT.2111.
void add_colour_bars(std::vector<Published>& values) {
  using Bars = std::vector<std::vector<double>>;
  const Bars rgb = {{1, 1, 0}, {0, 1, 1}, {0, 1, 0}, {1, 0, 1}, {1, 0, 0}, {0, 0, 1}};
  const auto add = [&](const char* from, double low, double high, const char* to, const Bars& yuv) {
    for (size_t bar = 0; bar < rgb.size(); ++bar) {
      std::vector<double> codes = rgb[bar];
      for (double& code : codes) code = code == 1 ? high : low;
      values.push_back({flat_job(from, to), codes, yuv[bar], 0.5});
    }
  };
  add("rgb24", 0, 255, "nv12 matrix=bt601",
      {{210, 16, 146},
       {170, 166, 16},
       {145, 54, 34},
       {106, 202, 222},
       {81, 90, 240},
       {41, 240, 110}});
  add("rgb24", 0, 255, "nv12 matrix=bt709",
      {{219, 16, 138},
       {188, 154, 16},
       {173, 42, 26},
       {78, 214, 230},
       {63, 102, 240},
       {32, 240, 118}});
  add("gbrp10 range=limited", 64, 721, "p010 matrix=bt709",
      {{674, 176, 543},
       {581, 589, 176},
       {534, 253, 207},
       {251, 771, 817},
       {204, 435, 848},
       {111, 848, 481}});
  add("gbrp10", 0, 1023, "p010 matrix=bt2020",
      {{888, 64, 548},
       {710, 637, 64},
       {658, 189, 100},
       {346, 835, 924},
       {294, 387, 960},
       {116, 960, 476}});
}

// The matrix of ITU-R BT.2087, a column at a time.
void add_primaries(std::vector<Published>& values) {
  const Job job = flat_job("gbrpf32 transfer=linear primaries=bt709",
                           "gbrpf32 transfer=linear primaries=bt2020");
  values.push_back({job, {1, 0, 0}, {0.6274, 0.0691, 0.0164}, 0.00005});
  values.push_back({job, {0, 1, 0}, {0.3293, 0.9195, 0.0880}, 0.00005});
  values.push_back({job, {0, 0, 1}, {0.0433, 0.0114, 0.8956}, 0.00005});
}

void add_transfers(std::vector<Published>& values) {
  const auto add = [&](const std::string& transfer, double nits, double signal, double precision) {
    const Job job =
        flat_job("grayf32 transfer=linear primaries=bt2020", "grayf32 transfer=" + transfer);
    values.push_back({job, {nits / 203}, {signal}, precision});
  };
  // The grey card and reference white of ITU-R BT.2408, in whole percent.
  add("pq", 26, 0.38, 0.005);
  add("hlg", 26, 0.38, 0.005);
  add("pq", 203, 0.58, 0.005);
  add("hlg", 203, 0.75, 0.005);

  add("pq", 100, 0.5081, 0.00005);
  add("pq", 1000, 0.7518, 0.00005);
  add("pq", 4000, 0.9026, 0.00005);
  add("pq", 10000, 1, 0.00005);
  add("hlg", 1000, 1, 0.00005);
  add("srgb", 0.21404 * 203, 0.5, 0.00005);

  // SDR white, mapped into HDR by display light.
  const std::string sdr = "yuv444p10 matrix=bt709 primaries=bt709";
  const std::string hdr = "yuv444p10 matrix=bt2020 primaries=bt2020 transfer=";
  values.push_back({flat_job(sdr, hdr + "pq"), {940, 512, 512}, {573, 512, 512}, 0.5});
  values.push_back({flat_job(sdr, hdr + "hlg"), {940, 512, 512}, {721, 512, 512}, 0.5});
}

std::vector<Published> published_values() {
  std::vector<Published> values;
  add_colour_bars(values);
  add_primaries(values);
  add_transfers(values);
  return values;
}

TEST(Reference, GivesThePublishedValues) {
  for (const Published& value : published_values()) {
    const ExactPicture exact = exact_result(value.job, flat(value.job.source, value.source));
    EXPECT_TRUE(
        no_mismatch(find_mismatch(flat(value.job.output, value.output), exact, value.precision)))
        << value.job;
  }
}

TEST_P(EveryPath, GivesThePublishedValues) {
  for (const Published& value : published_values()) {
    const Job& job = value.job;
    with_result(job, flat(job.source, value.source), [&](const Picture& output) {
      EXPECT_TRUE(no_mismatch(find_mismatch(output, flat(job.output, value.output),
                                            value.precision + error_bound(*job.output.format))));
    });
  }
}

}  // namespace
}  // namespace gpuscale::test
