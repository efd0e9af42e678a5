//===- Progress.cpp - Showing on a terminal that a compile goes on --------===//

#include "Driver/Progress.h"

#include "mlir/Pass/Pass.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::exg;

Progress::Progress(MLIRContext *context) : context(context) {
  if (!llvm::sys::Process::StandardErrIsDisplayed())
    return;
  context->registerActionHandler(
      [this](function_ref<void()> perform, const tracing::Action &action) {
        const auto *execution = dyn_cast<PassExecutionAction>(&action);
        if (execution)
          setStep(execution->getPass().getArgument());
        perform();
        if (execution)
          setStep("generating code");
      });
  // Failing passes the diagnostic on to the handler that prints it.
  eraser.emplace(context, [this](Diagnostic &) {
    std::scoped_lock lock(mutex);
    erase();
    return failure();
  });
  shower = std::thread(&Progress::show, this);
}

Progress::~Progress() {
  if (!shower.joinable())
    return;
  context->registerActionHandler(nullptr);
  {
    std::scoped_lock lock(mutex);
    hasEnded = true;
    erase();
  }
  ended.notify_one();
  shower.join();
}

void Progress::setStep(StringRef name) {
  std::scoped_lock lock(mutex);
  step = name;
}

void Progress::erase() {
  if (std::exchange(isShown, false))
    llvm::errs() << "\r\033[K";
}

void Progress::show() {
  std::unique_lock lock(mutex);
  for (int seconds = 1;
       !ended.wait_for(lock, std::chrono::seconds(1), [&] { return hasEnded; });
       ++seconds) {
    erase();
    llvm::errs() << "compiling, " << seconds << " s: " << step;
    isShown = true;
  }
}
