// What the compiler tells the host about a module.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/core/settings/extra_checks.h"
#include "sim/jit/common/machine.h"

namespace zesim::sim::jit {

struct Parameter {
  // The last is a pointer inside a value. A compiled kernel has those after its true parameters.
  enum class Kind { Value, Global, Local, Embedded };
  Kind kind;
  std::string name;  // may be empty
  uint32_t offset;   // in GroupState::arguments
  uint32_t bytes;
  bool isUsed = true;   // false only for a pointer, once the kernel is compiled
  uint32_t holder = 0;  // of an embedded pointer: the value that it is in
};

// What an access moves. Bytes are those of a copy or a fill.
enum class Element : uint8_t { Bytes, I8, I16, I32, I64, F16, F32, F64 };

// A place in a kernel that touches memory.
struct Access {
  bool writes;
  bool isAtomic;
  uint32_t alignment;
  uint32_t elementBytes;
  Element element;
  std::string source;  // "file.cl:12", or empty
  bool isReadAhead;    // its value is for the next round of a loop
  bool isBulk;         // a copy or a fill

  [[nodiscard]] bool isAligned(uint64_t address) const { return (address & (alignment - 1)) == 0; }
};

// A place where a value must be known.
struct Decision {
  std::string what;  // "a branch"
  std::string source;
};

// A place that reads or writes a 2-D block.
struct Block {
  uint32_t elementBytes;
  uint32_t lanes;  // the size of sub-group that it needs, or 0
  std::string source;
};

// Of A x B + C. A sub-group's lanes take turns at the elements of each matrix, row by row: at A, `run` at a
// time.
struct ProductShape {
  uint32_t m = 0;
  uint32_t k = 0;
  uint32_t n = 0;
  uint32_t run = 1;

  // Where a lane's shares of B and of C start, and where they all end.
  [[nodiscard]] std::array<uint32_t, 3> bounds(uint32_t lanes) const;
};

// A place where work-items meet: a barrier, a product of matrices, or one component of an exchange or a
// reduction. Or the end of a round of a loop that polls memory, where one gives way to the others.
struct Collective {
  enum class Kind { Barrier, Shuffle, First, Reduce, InclusiveScan, ExclusiveScan, Product, Poll };
  // On 64 bits: integers are extended, and floats are doubles.
  enum class Operation {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    Min,
    Max,
    UnsignedMin,
    UnsignedMax,
    FloatAdd,
    FloatMultiply,
    FloatMin,
    FloatMax
  };
  Kind kind;
  bool wholeGroup;  // else a sub-group
  Operation operation = Operation::Add;
  uint64_t identity = 0;
  uint32_t cluster = 0;    // if not 0, it reduces that many neighbours at a time
  bool needsAll = true;    // else it is defined for whichever lanes come
  bool wholeGrid = false;  // of a barrier for the whole group: all other groups too
  ProductShape product;
  // Its place in the flow of control, and the loops around it from the innermost out.
  uint32_t order = 0;
  std::vector<uint32_t> loops;
  std::string source;

  // Whether each item gives ItemState::value, and gets a result there.
  [[nodiscard]] bool exchangesValues() const {
    return kind != Kind::Barrier && kind != Kind::Poll && kind != Kind::Product;
  }
};

// An array or scalar that the kernel's own source declares.
struct Variable {
  std::string title;  // "local variable 'tile'"
  uint64_t bytes;
  bool isConstant = false;
  std::string hostName;  // another by which the host may ask for it
  bool isPrivate = false;
};

// What is known of a kernel without compiling it.
struct KernelOutline {
  std::string name;
  std::vector<Parameter> parameters;
  uint64_t localBytes = 0;  // without those of arguments
  uint64_t privateBytes = 0;
  uint32_t subGroupSize = 16;
  bool requiresSubGroupSize = false;
  std::array<uint32_t, 3> requiredGroupSize{};
  // What it needs of a device.
  bool usesFp64 = false;
  bool usesBlocks2d = false;
  uint32_t matrixLanes = 0;  // the size of sub-group that its multiply-accumulate instructions are for

  // "argument 0 ('x')".
  [[nodiscard]] std::string argumentTitle(size_t index) const;
};

struct KernelDescription : KernelOutline {
  std::vector<Access> accesses;
  std::vector<Block> blocks;
  std::vector<Collective> collectives;
  std::vector<Variable> variables;  // from the origin kFirstVariable on
  std::vector<std::string> loops;   // the source line of each that may never end
  // Why a device may rightly give other results.
  bool usesSubGroupSize = false;
  bool computesWithFloats = false;
  bool dependsOnOrder = false;  // of its atomics
  // Those for which it is compiled, and what `--check uninitialised` needs.
  ExtraChecks checks;
  std::vector<Decision> decisions;
  std::vector<std::string> unwritten;  // the titles of variables that live in registers
};

// Code or data that can be put at the start of any page.
struct Image {
  // An address to write there: that of a symbol of the host's, or with none, that of the image.
  struct Fixup {
    uint64_t offset;
    std::string symbol;
    int64_t addend;
  };
  std::string bytes;
  uint64_t size = 0;  // zeros follow the bytes
  std::vector<Fixup> fixups;
  std::map<std::string, uint64_t> symbols;
};

struct CompiledModule {
  std::vector<KernelOutline> kernels;
  std::vector<Variable> variables;  // of program scope, each titled by its plain name
  // If there are any, the module has to be linked, and has none of what follows.
  std::vector<std::string> undefined;
  Image data;
  std::string bitcode;  // from which each kernel is compiled

  [[nodiscard]] std::string toBytes() const;
  // Throws Problem::BadBinary.
  static CompiledModule fromBytes(std::span<const std::byte> bytes);
};

struct CompiledKernel {
  KernelDescription description;
  Image code;

  [[nodiscard]] std::string toBytes() const;
  // Throws Problem::BadBinary.
  static CompiledKernel fromBytes(std::span<const std::byte> bytes);
};

// How the compiler's process ends, when it has said why on standard error.
inline constexpr int kInvalidModuleStatus = 1;
inline constexpr int kNotSimulatedStatus = 10;

}  // namespace zesim::sim::jit
