#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace zesim::test {

using Shape = std::vector<int64_t>;

// Writes an OpenVINO IR. It checks nothing, so that tests can write wrong ones too.
class Ir {
 public:
  struct Port {
    int layer;
    int id;
    std::string type;
    Shape shape;
  };

  // The tensor is called `name` + "_tensor".
  Port parameter(const std::string& name, const std::string& type, const Shape& shape);
  template <typename T>
  Port constant(const std::string& type, const Shape& shape, const std::vector<T>& values) {
    return constantOf(type, shape, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }
  Port integers(const std::vector<int64_t>& values) { return constant("i64", {std::ssize(values)}, values); }
  // `op` is such as "MaxPool-14". The output has the type of the first input.
  Port op(const std::string& name, const std::string& op, const std::vector<Port>& inputs, const Shape& shape,
          const std::string& attributes = "");
  void result(const std::string& name, const Port& input);

  [[nodiscard]] std::string xml(int version = 11) const;
  [[nodiscard]] const std::string& weights() const { return weights_; }

 private:
  Port constantOf(const std::string& type, const Shape& shape, const std::string& bytes);
  Port addLayer(const std::string& name, const std::string& op, const std::vector<Port>& inputs,
                const std::string& attributes, const std::string& type, const Shape& shape);

  int layerCount_ = 0;
  std::string layers_;
  std::string edges_;
  std::string weights_;
};

// sum = a + b.
Ir addition(const std::string& type = "f16", const Shape& shape = {2, 3, 4});

// A 3x3 convolution from 8 channels, with zero weights, then a DepthToSpace of block size 2 called "upscale".
Ir upscaler(int64_t channels, int64_t height, int64_t width, const std::string& mode = "blocks_first");

// Replaces the first occurrence, and throws if there is none.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace zesim::test
