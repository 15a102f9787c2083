// Decodes JPEGs and scales them into an N x 3 x 224 x 224 float tensor in device memory, all on
// one stream of the program's own. A network would read it there; this writes it out.
//   jpeg_tensor FILE... >tensor.f32
#include <fstream>
#include <gpuscale/gpuscale.hpp>
#include <iostream>
#include <iterator>

#include "cuda_owners.hpp"

constexpr int kSide = 224;
constexpr size_t kPlane = kSide * kSide;

// A file, and room on the GPU for its pixels.
struct Photo {
  explicit Photo(const char* path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(std::string("cannot read ") + path);
    bytes.assign(std::istreambuf_iterator<char>(file), {});
    const gpuscale_jpeg_info info = gpuscale::read_jpeg_header(bytes);
    image = gpuscale::make_image("rgb24", info.width, info.height);
    image.orientation = info.orientation;
    frame.pitch[0] = 3L * info.width;
    pixels = allocate_on_device<uint8_t>(frame.pitch[0] * info.height);
    frame.data[0] = pixels.get();
  }

  std::vector<uint8_t> bytes;
  gpuscale_image image{};
  DeviceArray<uint8_t> pixels;
  gpuscale_frame frame{sizeof frame, {}, {}, GPUSCALE_MEMORY_DEVICE};
};

// The format's planes are green, blue and red, and the tensor's are red, green and blue.
gpuscale_frame slot_at(float* red) {
  constexpr ptrdiff_t kPitch = kSide * sizeof(float);
  return {sizeof(gpuscale_frame),
          {red + kPlane, red + 2 * kPlane, red},
          {kPitch, kPitch, kPitch},
          GPUSCALE_MEMORY_DEVICE};
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: jpeg_tensor FILE... >tensor.f32");
  const gpuscale::Options options{{"backend", "cuda"}, {"fit", "cover"}};
  const gpuscale::Device device(options);  // in the context that the runtime uses
  const auto stream = make_stream();
  const std::vector<Photo> photos(argv + 1, argv + argc);
  const size_t floats = photos.size() * 3 * kPlane;
  const auto tensor = allocate_on_device<float>(floats);

  const gpuscale_image slot_image = gpuscale::make_image("gbrpf32", kSide, kSide);
  std::vector<gpuscale_frame> slots(photos.size());
  std::vector<gpuscale_jpeg_job> decodes(photos.size());
  std::vector<gpuscale_convert_job> scales(photos.size());
  for (size_t i = 0; i < photos.size(); ++i) {
    const Photo& photo = photos[i];
    slots[i] = slot_at(&tensor[i * 3 * kPlane]);
    decodes[i] = gpuscale::make_jpeg_job(photo.bytes, GPUSCALE_JPEG_RGB24, photo.frame);
    scales[i] = gpuscale::make_convert_job(photo.image, photo.frame, slot_image, slots[i]);
  }
  gpuscale::JpegDecoder decoder(device);
  decoder.start(decodes, stream.get());
  if (!decoder.finish()) throw std::runtime_error(gpuscale_last_error());
  device.convert_batch(scales, options, stream.get());

  std::vector<char> result(floats * sizeof(float));
  check(cudaMemcpyAsync(result.data(), tensor.get(), result.size(), cudaMemcpyDeviceToHost,
                        stream.get()));
  check(cudaStreamSynchronize(stream.get()));
  if (!std::cout.write(result.data(), std::ssize(result)).flush()) {
    throw std::runtime_error("cannot write the output");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
