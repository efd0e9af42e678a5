//===- DeviceCalls.h - Calls on arrays that are on a GPU --------*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_DEVICECALLS_H
#define EXG_EXECUTION_JIT_DEVICECALLS_H

#include "Execution/JIT/DeviceMemory.h"
#include "Execution/Program/Entry.h"

namespace mlir::exg {

/// What a program for a GPU offers besides calls on the host's arrays.
class DeviceCalls {
public:
  struct Input {
    void *address;
    bool isOnDevice;
  };

  virtual ~DeviceCalls() = default;

  /// Runs `entry` after the earlier work of `stream`, and waits for it. `sizes`
  /// are those that `Program::measure` gives. No input is overwritten.
  virtual ExgStatus runOnDevice(const Entry &entry, const CallSizes &sizes,
                                ArrayRef<Input> inputs, void *stream,
                                std::vector<DeviceArray> &results) = 0;
  virtual DeviceMemory &getMemory() = 0;
  virtual bool isSimulated() const = 0;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_DEVICECALLS_H
