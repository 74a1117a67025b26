#include "sim/graph/compute/onednn.h"

#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "sim/graph/compute/copy.h"

namespace zesim::sim::onednn {
namespace {

// oneDNN is opened rather than linked, because PyTorch loads a oneDNN of its own globally, whose
// symbols ours would otherwise bind to. RTLD_DEEPBIND prevents that, but sanitizers forbid it.
void* library() {
  static void* const handle = [] {
    const bool sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr;
    const std::string name = fmt::format("libdnnl.so.{}", DNNL_VERSION_MAJOR);
    void* opened = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | (sanitized ? 0 : RTLD_DEEPBIND));
    if (opened == nullptr) throw std::runtime_error(fmt::format("Cannot open oneDNN: {}", dlerror()));
    return opened;
  }();
  return handle;
}

void* findSymbol(const char* name) {
  void* symbol = dlsym(library(), name);
  if (symbol == nullptr) throw std::runtime_error(fmt::format("oneDNN lacks {}.", name));
  return symbol;
}

void check(dnnl_status_t status, const char* name) {
  if (status == dnnl_success) return;
  throw std::runtime_error(fmt::format("oneDNN's {} failed with status {}.", name, static_cast<int>(status)));
}

#define DNNL(name)                                                                      \
  ([] {                                                                                 \
    static auto* const function = reinterpret_cast<decltype(&name)>(findSymbol(#name)); \
    return function;                                                                    \
  }())
#define DNNL_CHECKED(name, ...) check(DNNL(name)(__VA_ARGS__), #name)

// zesim spreads segments over threads itself. The limit is per thread, and is put back because
// this may be the host's thread, whose own OpenMP work must not slow down.
class OneThread {
 public:
  OneThread() {
    if (openMp().set == nullptr) return;
    previous_ = openMp().get();
    openMp().set(1);
  }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() {
    if (previous_ > 1) openMp().set(previous_);
  }

 private:
  struct OpenMp {
    int (*get)();
    void (*set)(int);
  };
  // Null if this oneDNN was built without OpenMP.
  static const OpenMp& openMp() {
    static const OpenMp functions{reinterpret_cast<int (*)()>(dlsym(library(), "omp_get_max_threads")),
                                  reinterpret_cast<void (*)(int)>(dlsym(library(), "omp_set_num_threads"))};
    return functions;
  }

  int previous_ = 0;
};

dnnl_engine_t engine() {
  static auto* const cpu = [] {
    dnnl_engine_t created = nullptr;
    DNNL_CHECKED(dnnl_engine_create, &created, dnnl_cpu, 0);
    return created;
  }();
  return cpu;
}

// With scratch memory of its own, a primitive could not run on two threads at once.
const_dnnl_primitive_attr_t attributes() {
  static auto* const callerScratch = [] {
    dnnl_primitive_attr_t created = nullptr;
    DNNL_CHECKED(dnnl_primitive_attr_create, &created);
    DNNL_CHECKED(dnnl_primitive_attr_set_scratchpad_mode, created, dnnl_scratchpad_mode_user);
    return created;
  }();
  return callerScratch;
}

// The "brgconv" kernel, unlike its 1x1 sibling, blocks the input channels by the size of the whole problem,
// so the bits of a segment would depend on how the layer was cut.
bool sumsInVaryingOrder(const_dnnl_primitive_desc_t description) {
  const char* name = nullptr;
  DNNL_CHECKED(dnnl_primitive_desc_query, description, dnnl_query_impl_info_str, 0,
               static_cast<void*>(&name));
  return std::string_view(name).starts_with("brgconv:");
}

struct DnnlDims {
  explicit DnnlDims(const Dims& dims, int64_t offset = 0) {
    std::ranges::transform(dims, values, [offset](int64_t value) { return value + offset; });
  }
  dnnl_dims_t values{};
};

}  // namespace

#if DNNL_VERSION_MAJOR >= 3

Layout Layout::strided(const Dims& shape, const Dims& strides) {
  dnnl_memory_desc_t made = nullptr;
  DNNL_CHECKED(dnnl_memory_desc_create_with_strides, &made, static_cast<int>(shape.size()),
               DnnlDims(shape).values, dnnl_f32, DnnlDims(strides).values);
  return Layout({made, DNNL(dnnl_memory_desc_destroy)});
}

Layout Layout::any(const Dims& shape) {
  dnnl_memory_desc_t made = nullptr;
  DNNL_CHECKED(dnnl_memory_desc_create_with_tag, &made, static_cast<int>(shape.size()),
               DnnlDims(shape).values, dnnl_f32, dnnl_format_tag_any);
  return Layout({made, DNNL(dnnl_memory_desc_destroy)});
}

#else

Layout Layout::strided(const Dims& shape, const Dims& strides) {
  auto made = std::make_shared<Descriptor>();
  DNNL_CHECKED(dnnl_memory_desc_init_by_strides, made.get(), static_cast<int>(shape.size()),
               DnnlDims(shape).values, dnnl_f32, DnnlDims(strides).values);
  return Layout(made);
}

Layout Layout::any(const Dims& shape) {
  auto made = std::make_shared<Descriptor>();
  DNNL_CHECKED(dnnl_memory_desc_init_by_tag, made.get(), static_cast<int>(shape.size()),
               DnnlDims(shape).values, dnnl_f32, dnnl_format_tag_any);
  return Layout(made);
}

#endif

size_t Layout::bytes() const { return DNNL(dnnl_memory_desc_get_size)(descriptor_.get()); }

bool Layout::operator==(const Layout& other) const {
  return DNNL(dnnl_memory_desc_equal)(descriptor_.get(), other.descriptor_.get()) != 0;
}

Primitive::Primitive(dnnl_primitive_desc_t description)
    : description_(description, DNNL(dnnl_primitive_desc_destroy)) {
  dnnl_primitive_t primitive = nullptr;
  DNNL_CHECKED(dnnl_primitive_create, &primitive, description);
  primitive_.reset(primitive, DNNL(dnnl_primitive_destroy));
}

Primitive Primitive::convolution(const Layout& source, const Layout& weights, const Layout& destination,
                                 const ConvolutionSteps& steps) {
  const OneThread limit;
  dnnl_primitive_desc_t description = nullptr;
#define ARGUMENTS                                                                                       \
  dnnl_forward_inference, dnnl_convolution_direct, source.descriptor_.get(), weights.descriptor_.get(), \
      nullptr, destination.descriptor_.get(), DnnlDims(steps.strides).values,                           \
      DnnlDims(steps.dilations, -1).values, DnnlDims(steps.padsBefore).values,                          \
      DnnlDims(steps.padsAfter).values
#if DNNL_VERSION_MAJOR >= 3
  DNNL_CHECKED(dnnl_convolution_forward_primitive_desc_create, &description, engine(), ARGUMENTS,
               attributes());
  while (sumsInVaryingOrder(description)) DNNL_CHECKED(dnnl_primitive_desc_next_impl, description);
#else
  dnnl_convolution_desc_t request;
  DNNL_CHECKED(dnnl_dilated_convolution_forward_desc_init, &request, ARGUMENTS);
  dnnl_primitive_desc_iterator_t created = nullptr;
  DNNL_CHECKED(dnnl_primitive_desc_iterator_create, &created, &request, attributes(), engine(), nullptr);
  const std::shared_ptr<dnnl_primitive_desc_iterator> candidates(created,
                                                                 DNNL(dnnl_primitive_desc_iterator_destroy));
  while (sumsInVaryingOrder(description = DNNL(dnnl_primitive_desc_iterator_fetch)(created))) {
    DNNL_CHECKED(dnnl_primitive_desc_destroy, description);
    DNNL_CHECKED(dnnl_primitive_desc_iterator_next, created);
  }
#endif
#undef ARGUMENTS
  return Primitive(description);
}

Primitive Primitive::matmul(const Layout& source, const Layout& weights, const Layout& destination) {
  const OneThread limit;
  dnnl_primitive_desc_t description = nullptr;
#if DNNL_VERSION_MAJOR >= 3
  DNNL_CHECKED(dnnl_matmul_primitive_desc_create, &description, engine(), source.descriptor_.get(),
               weights.descriptor_.get(), nullptr, destination.descriptor_.get(), attributes());
#else
  dnnl_matmul_desc_t request;
  DNNL_CHECKED(dnnl_matmul_desc_init, &request, source.descriptor_.get(), weights.descriptor_.get(), nullptr,
               destination.descriptor_.get());
  DNNL_CHECKED(dnnl_primitive_desc_create, &description, &request, attributes(), engine(), nullptr);
#endif
  return Primitive(description);
}

Primitive Primitive::reorder(const Layout& source, const Layout& destination) {
  const OneThread limit;
  dnnl_primitive_desc_t description = nullptr;
  DNNL_CHECKED(dnnl_reorder_primitive_desc_create, &description, source.descriptor_.get(), engine(),
               destination.descriptor_.get(), engine(), attributes());
  return Primitive(description);
}

Layout Primitive::weightsLayout() const {
  // The descriptor lives inside the description, so it shares its ownership.
  return Layout(
      {description_, DNNL(dnnl_primitive_desc_query_md)(description_.get(), dnnl_query_weights_md, 0)});
}

void Primitive::run(const void* source, const void* weights, void* destination) const {
  const OneThread limit;
  const auto layoutOf = [&](dnnl_query_t query) {
    return DNNL(dnnl_primitive_desc_query_md)(description_.get(), query, 0);
  };
  std::vector<std::unique_ptr<dnnl_memory, decltype(&dnnl_memory_destroy)>> memories;
  std::vector<dnnl_exec_arg_t> arguments;
  const auto bind = [&](int role, dnnl_query_t query, const void* data) {
    dnnl_memory_t memory = nullptr;
    DNNL_CHECKED(dnnl_memory_create, &memory, layoutOf(query), engine(), const_cast<void*>(data));
    memories.emplace_back(memory, DNNL(dnnl_memory_destroy));
    arguments.push_back({role, memory});
  };
  bind(DNNL_ARG_SRC, dnnl_query_src_md, source);
  if (weights != nullptr) bind(DNNL_ARG_WEIGHTS, dnnl_query_weights_md, weights);
  bind(DNNL_ARG_DST, dnnl_query_dst_md, destination);
  const size_t scratchBytes = DNNL(dnnl_memory_desc_get_size)(layoutOf(dnnl_query_scratchpad_md));
  const Scratch scratch(scratchBytes);
  if (scratchBytes > 0) bind(DNNL_ARG_SCRATCHPAD, dnnl_query_scratchpad_md, scratch.data());

  dnnl_stream_t created = nullptr;
  DNNL_CHECKED(dnnl_stream_create, &created, engine(), dnnl_stream_default_flags);
  const std::unique_ptr<dnnl_stream, decltype(&dnnl_stream_destroy)> stream(created,
                                                                            DNNL(dnnl_stream_destroy));
  DNNL_CHECKED(dnnl_primitive_execute, primitive_.get(), created, static_cast<int>(arguments.size()),
               arguments.data());
  DNNL_CHECKED(dnnl_stream_wait, created);
}

std::string version() {
  const dnnl_version_t* found = DNNL(dnnl_version)();
  return fmt::format("{}.{}.{}", found->major, found->minor, found->patch);
}

}  // namespace zesim::sim::onednn
