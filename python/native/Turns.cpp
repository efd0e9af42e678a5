//===- Turns.cpp - Long native work, one thread at a time -----------------===//

#include "Turns.h"

#include "Bindings.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/thread.h"

#include <pthread.h>

using namespace mlir::exg::python;

/// Taking the GIL may cost a wait, so this is as long as feels prompt.
static constexpr std::chrono::milliseconds kSignalPeriod(100);

static unsigned long mainThread;
static unsigned numForks;
static std::atomic<unsigned> numWorkers;

void Signals::initialize() {
  mainThread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] {
    mainThread = PyThread_get_thread_ident();
    ++numForks;
    numWorkers = 0;
  });
}

bool Signals::poll() {
  if (hasRaised || std::this_thread::get_id() != caller ||
      PyThread_get_thread_ident() != mainThread)
    return hasRaised;
  auto now = std::chrono::steady_clock::now();
  if (now < due)
    return false;
  // The first poll only starts the clock, so short work never takes the GIL.
  if (std::exchange(due, now + kSignalPeriod) != decltype(due)()) {
    nb::gil_scoped_acquire acquired;
    hasRaised = PyErr_CheckSignals() != 0;
  }
  return hasRaised;
}

void Turns::forgetThreadsOfParent() {
  if (std::exchange(generation, numForks) == numForks)
    return;
  new (&mutex) std::timed_mutex;
  new (&running) std::future<void>;
  owner = std::thread::id();
}

/// Returns false if a signal handler has raised first.
static bool await(const std::future<void> &work, Signals &signals) {
  while (work.valid() && !signals.poll())
    if (work.wait_for(kSignalPeriod) == std::future_status::ready)
      return true;
  return !work.valid();
}

/// LLVM's globals must outlive a worker.
static void awaitWorkersAtExit() {
  std::atexit([] {
    while (numWorkers != 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

void Turns::take(llvm::function_ref<void(Signals &)> action) {
  forgetThreadsOfParent();
  Signals signals;
  if (owner == signals.caller)
    throw Error("a signal handler cannot use the program or module that it has "
                "interrupted");
  {
    nb::gil_scoped_release released;
    std::unique_lock lock(mutex, std::try_to_lock);
    while (!lock && !signals.poll())
      std::ignore = lock.try_lock_for(kSignalPeriod);
    if (lock) {
      owner = signals.caller;
      llvm::scope_exit leave([&] { owner = std::thread::id(); });
      if (await(running, signals)) {
        running = {};
        action(signals);
      }
    }
  }
  if (signals.hasRaised)
    throw nb::python_error();
}

void Turns::takeAside(std::function<void(const std::atomic<bool> &)> work) {
  take([&](Signals &signals) {
    auto isAbandoned = std::make_shared<std::atomic<bool>>(false);
    std::promise<void> promise;
    std::future<void> done = promise.get_future();
    // The default depends on the process's limit, and may be too small.
    constexpr std::optional<unsigned> kStackBytes = 16 << 20;
    ++numWorkers;
    llvm::thread(kStackBytes, [work = std::move(work),
                               promise = std::move(promise),
                               isAbandoned]() mutable {
      try {
        std::exchange(work, nullptr)(*isAbandoned);
        promise.set_value();
      } catch (...) {
        promise.set_exception(std::current_exception());
      }
      --numWorkers;
    }).detach();
    if (await(done, signals))
      return done.get();
    *isAbandoned = true;
    running = std::move(done);
    awaitWorkersAtExit();
  });
}
