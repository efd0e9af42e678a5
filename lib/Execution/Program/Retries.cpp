//===- Retries.cpp - Finding the capacities of a call ---------------------===//
//
// A call that outgrows a capacity is made again with a larger one. That at
// least doubles, so all attempts at a growing loop take no more than a few
// times the last. The next call starts from the capacities that this one ended
// with.
//
// An attempt may have written variables and donated inputs, so those are saved
// ahead and put back.
//
//===----------------------------------------------------------------------===//

#include "Execution/Program/Program.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

/// What a guess at the capacities may cost.
static constexpr int64_t kSpareBytes = 16 << 20;

static int64_t countBytes(const CallSizes &sizes) {
  return llvm::sum_of(sizes.bytes, sizes.arenaBytes);
}

namespace mlir::exg {
/// The attempts at one call.
class Retries {
public:
  Retries(Program &program, const Entry &entry, const CallSizes &least,
          ArrayRef<void *> inputs)
      : program(program), entry(entry), least(least), inputs(inputs),
        sizes(program.latestSizes[entry.name]) {}

  ExgStatus run(function_ref<ExgStatus(const CallSizes &)> attempt);

private:
  /// Takes the capacities that `choose` gives for their positions, unless the
  /// entry refuses them or they need more than `mostBytes`.
  bool tryCapacities(function_ref<int64_t(size_t)> choose,
                     int64_t mostBytes = INT64_MAX);
  void start();
  /// Returns false if the entry refuses so large a capacity.
  bool enlarge(size_t position, int64_t needed);
  /// Enlarges all capacities that are as large as that at `position`.
  bool enlargeAlike(size_t position, int64_t capacity);
  ExgStatus save();
  ExgStatus restore();

  Program &program;
  const Entry &entry;
  const CallSizes &least;
  ArrayRef<void *> inputs;
  CallSizes &sizes;
  /// Whether the capacities are those of an earlier call.
  bool areInherited = false;
  /// The size that the previous attempt had no room for.
  int64_t lastNeeded = 0;
  SmallVector<std::pair<void *, std::vector<char>>, 0> savedInputs;
  SmallVector<std::pair<const Variable *, std::vector<char>>, 0> savedVariables;
};
} // namespace mlir::exg

bool Retries::tryCapacities(function_ref<int64_t(size_t)> choose,
                            int64_t mostBytes) {
  SmallVector<int64_t, 4> extents = least.extents;
  for (auto [position, dim] : llvm::enumerate(entry.openDims))
    if (dim.isCapacity)
      extents[position] = choose(position);
  CallSizes tried;
  if (program.measureAt(entry, extents, tried) || countBytes(tried) > mostBytes)
    return false;
  sizes = std::move(tried);
  return true;
}

/// Capacities that suited other inputs may be ruinous for these, since they are
/// multiplied with each other and with the open dimensions.
static int64_t getAffordableBytes(const CallSizes &earlier) {
  return 2 * countBytes(earlier) + kSpareBytes;
}

void Retries::start() {
  // Without a plan, as in the interpreter, the cost of a guess is not known.
  int64_t firstGuess = program.getReport() ? 1024 : 16;
  areInherited =
      !sizes.extents.empty() &&
      tryCapacities([&](size_t position) { return sizes.extents[position]; },
                    getAffordableBytes(sizes));
  if (areInherited)
    return;
  sizes = least;
  for (int64_t guess = firstGuess; guess != 0; guess /= 4)
    if (tryCapacities([&](size_t) { return guess; },
                      countBytes(least) + kSpareBytes))
      return;
}

bool Retries::enlargeAlike(size_t position, int64_t capacity) {
  int64_t old = sizes.extents[position];
  // Those that are multiplied with each other would take more than this.
  uint64_t inProportion = llvm::SaturatingMultiply<uint64_t>(
      countBytes(sizes), llvm::divideCeil(capacity, std::max<int64_t>(old, 1)));
  return tryCapacities(
      [&](size_t other) {
        return sizes.extents[other] == old ? capacity : sizes.extents[other];
      },
      std::min<uint64_t>(inProportion, kMaxBufferBytes) + kSpareBytes);
}

bool Retries::enlarge(size_t position, int64_t needed) {
  auto tryAt = [&](int64_t capacity, int64_t mostBytes = INT64_MAX) {
    return tryCapacities(
        [&](size_t other) {
          return other == position ? capacity : sizes.extents[other];
        },
        mostBytes);
  };
  if (needed > kMaxBufferBytes)
    return tryAt(needed);
  int64_t ample = std::max(2 * sizes.extents[position], needed + needed / 4);
  // The caches of all layers outgrow theirs in turn, at one size.
  if (std::exchange(lastNeeded, needed) == needed &&
      enlargeAlike(position, ample))
    return true;
  if (std::exchange(areInherited, false)) {
    if (tryAt(ample, 2 * getAffordableBytes(sizes)))
      return true;
    sizes = least;
  }
  return tryAt(ample) || tryAt(needed);
}

ExgStatus Retries::save() {
  if (llvm::none_of(entry.openDims, std::mem_fn(&OpenDim::isCapacity)))
    return ExgStatusValid;
  for (auto [input, bytes, isDonated] :
       llvm::zip(inputs, least.bytes, entry.isDonated))
    if (isDonated)
      savedInputs.emplace_back(
          input, ArrayRef(static_cast<const char *>(input), bytes));
  for (const Variable &variable : program.getVariables()) {
    if (!llvm::is_contained(entry.writtenVariables, variable.name))
      continue;
    int64_t bytes = getByteSize(variable.type);
    if (ExgStatus status = program.read(
            variable,
            savedVariables.emplace_back(&variable, bytes).second.data()))
      return status;
  }
  return ExgStatusValid;
}

ExgStatus Retries::restore() {
  for (auto &[input, bytes] : savedInputs)
    llvm::copy(bytes, static_cast<char *>(input));
  for (auto &[variable, bytes] : savedVariables)
    if (ExgStatus status = program.write(*variable, bytes.data()))
      return status;
  return program.checkVariables();
}

ExgStatus Retries::run(function_ref<ExgStatus(const CallSizes &)> attempt) {
  if (ExgStatus status = program.checkVariables())
    return status;
  if (ExgStatus status = save())
    return status;
  for (start();;) {
    ExgStatus status = attempt(sizes);
    // It may have been for want of memory.
    if (status == ExgStatusError)
      sizes = {};
    if (status != ExgStatusOutgrown)
      return status;

    const OpenDim *dim =
        llvm::find_if(entry.openDims, [&](const OpenDim &open) {
          return open.name == program.context.outgrown;
        });
    if (dim == entry.openDims.end())
      return status;
    std::string cause = program.getFailure().str();
    int64_t needed = program.context.needed;
    if (ExgStatus restored = restore())
      return restored;
    if (!enlarge(dim - entry.openDims.begin(), needed))
      return program.fail(ExgStatusError, cause + ", and cannot be so large: " +
                                              program.getFailure());
  }
}

ExgStatus Program::retry(const Entry &entry, const CallSizes &sizes,
                         ArrayRef<void *> inputs,
                         function_ref<ExgStatus(const CallSizes &)> attempt) {
  return Retries(*this, entry, sizes, inputs).run(attempt);
}

ExgStatus Program::runUntilItFits(const Entry &entry, const CallSizes &sizes,
                                  ArrayRef<void *> inputs,
                                  std::vector<Array> &results) {
  return retry(entry, sizes, inputs, [&](const CallSizes &tried) {
    llvm::Expected<std::vector<Array>> outputs = entry.createOutputs(tried);
    if (!outputs)
      return fail(ExgStatusError, toString(outputs.takeError()));
    ExgStatus status = run(entry, tried, inputs, getAddresses(*outputs));
    if (status == ExgStatusValid)
      results = entry.unpack(std::move(*outputs));
    return status;
  });
}
