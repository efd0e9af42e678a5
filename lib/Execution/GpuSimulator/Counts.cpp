//===- Counts.cpp - What decides speed, without a clock -------------------===//

#include "Execution/GpuSimulator/Counts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <array>

using namespace llvm;
using namespace mlir::exg::sim;

static constexpr uint64_t kSectorBytes = 32, kBanks = 32, kBankBytes = 4,
                          kWidestAccess = 16;

Counts *&Counts::getCurrent() {
  thread_local Counts *current = nullptr;
  return current;
}

void RequestLog::note(uint64_t request, uint32_t lane, uint64_t address,
                      uint64_t bytes, uint64_t alignment, bool isShared) {
  auto [position, isNew] =
      positions.try_emplace({request, isShared}, requests.size());
  if (isNew)
    requests.push_back({bytes, alignment, isShared, {}});
  requests[position->second].accesses.push_back({address, lane});
}

/// `accesses` must be sorted.
void RequestLog::countSectors(const Request &request, uint64_t offset,
                              uint64_t bytes) {
  uint64_t distinctBytes = 0, last = UINT64_MAX;
  for (const Access &access : request.accesses) {
    uint64_t address = access.address + offset;
    distinctBytes += address != last ? bytes : 0;
    counts.sectors += address / kSectorBytes != last / kSectorBytes;
    last = address;
  }
  ++counts.requests;
  counts.bytes += bytes * request.accesses.size();
  counts.neededSectors += divideCeil(distinctBytes, kSectorBytes);
}

/// Wide accesses go in phases, each for as many lanes as fill the banks once.
/// `accesses` must be sorted.
void RequestLog::countConflicts(const Request &request, uint64_t offset,
                                uint64_t bytes) {
  constexpr uint64_t kMaxPhases = kWidestAccess / kBankBytes;
  uint64_t words = divideCeil(bytes, kBankBytes);
  std::array<std::array<uint8_t, kBanks>, kMaxPhases> turns{};
  std::array<uint64_t, kMaxPhases> last;
  last.fill(UINT64_MAX);
  for (const Access &access : request.accesses) {
    uint64_t phase = access.lane * words / kBanks;
    uint64_t word = (access.address + offset) / kBankBytes;
    if (std::exchange(last[phase], word) != word)
      ++turns[phase][word % kBanks];
  }
  ++counts.sharedRequests;
  for (const auto &banks : turns)
    counts.bankConflicts += std::max(*max_element(banks) - 1, 0);
}

void RequestLog::flush() {
  for (Request &request : requests) {
    sort(request.accesses, [](const Access &a, const Access &b) {
      return a.address < b.address;
    });
    // PTX has no access that is wider than it is aligned.
    uint64_t piece = std::min({request.alignment, kWidestAccess,
                               MinAlign(request.bytes, kWidestAccess)});
    for (uint64_t offset = 0; offset < request.bytes; offset += piece) {
      counts.participants += request.accesses.size();
      if (request.isShared)
        countConflicts(request, offset, piece);
      else
        countSectors(request, offset, piece);
    }
  }
  requests.clear();
  positions.clear();
}
