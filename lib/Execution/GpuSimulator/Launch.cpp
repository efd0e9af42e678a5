//===- Launch.cpp - Running a kernel on the simulated GPU -----------------===//
//
// Each warp runs as far ahead as the barriers let it. So if one is missing,
// some warp comes too early in one of the two orders.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Launch.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::exg::sim;

namespace {
class GridRunner {
public:
  GridRunner(const Launch &launch, Memory &memory, bool isFalling,
             RequestLog *log)
      : launch(launch), isFalling(isFalling),
        // What a kernel reads before writing it differs between the orders.
        block{memory, isFalling ? '\x55' : '\xff', log},
        threads(launch.threads) {}

  /// Returns the fault, if there is one.
  std::string run();

private:
  uint32_t pick(uint32_t turn, uint32_t count) const {
    return isFalling ? count - 1 - turn : turn;
  }
  bool areTogether(ArrayRef<Thread> some);
  void runToBarrier(MutableArrayRef<Thread> warp);
  void runBlock();

  const Launch &launch;
  bool isFalling;
  BlockState block;
  std::vector<Thread> threads;
};
} // namespace

bool GridRunner::areTogether(ArrayRef<Thread> some) {
  const Thread *stray = find_if(
      some, [&](const Thread &thread) { return thread.site != some[0].site; });
  if (stray != some.end() && block.fault.empty())
    block.fault =
        formatv("threads {0} and {1} of block {2} do not reach the same "
                "barrier or shuffle",
                some[0].number, stray->number, block.number);
  return block.fault.empty();
}

void GridRunner::runToBarrier(MutableArrayRef<Thread> warp) {
  while (true) {
    for (uint32_t turn : seq<uint32_t>(warp.size())) {
      Thread &thread = warp[pick(turn, warp.size())];
      if (thread.coroutine)
        launch.kernel->resume(thread.coroutine);
      else
        thread.coroutine =
            launch.kernel->start(&thread, launch.parameters.data());
    }
    if (block.log)
      block.log->flush();
    if (!areTogether(warp) || !warp[0].awaited)
      return;
    if (warp.size() != kWarpSize) {
      block.fault = "part of a warp shuffles alone";
      return;
    }
    warp[0].awaited(warp.data());
  }
}

void GridRunner::runBlock() {
  block.shared.assign(launch.sharedBytes, block.garbage);
  block.frames.Reset();
  for (auto [number, thread] : enumerate(threads)) {
    thread.block = &block;
    thread.number = number;
    thread.coroutine = nullptr;
    thread.pendingCopies.clear();
  }
  uint32_t warps = divideCeil(launch.threads, kWarpSize);
  do {
    for (uint32_t turn = 0; turn < warps && block.fault.empty(); ++turn)
      runToBarrier(MutableArrayRef(threads)
                       .drop_front(size_t{pick(turn, warps)} * kWarpSize)
                       .take_front(kWarpSize));
  } while (areTogether(threads) && threads[0].site != 0);
}

std::string GridRunner::run() {
  for (uint32_t turn = 0; turn < launch.blocks && block.fault.empty(); ++turn) {
    block.number = pick(turn, launch.blocks);
    runBlock();
  }
  return block.fault;
}

Error Launch::run(Memory &memory) const {
  auto fail = [&](const Twine &fault) {
    return createStringError("in " + kernel->signature.name + ", " + fault);
  };
  std::optional<RequestLog> log;
  if (Counts *counts = Counts::getCurrent()) {
    KernelCounts &own = counts->kernels[kernel->signature.name];
    ++own.runs;
    own.blocks = blocks;
    own.threads = threads;
    log.emplace(own);
  }
  std::array<Memory::Chunks, 2> outcomes;
  for (auto [order, outcome] : enumerate(outcomes)) {
    std::string fault = GridRunner(*this, memory, /*isFalling=*/order,
                                   log && order == 0 ? &*log : nullptr)
                            .run();
    outcome = memory.undoWrites();
    if (!fault.empty())
      return fail(fault);
  }
  if (outcomes[0] != outcomes[1])
    return fail("the results depend on the order of the threads; a barrier may "
                "be missing");
  memory.write(outcomes[0]);
  return Error::success();
}
