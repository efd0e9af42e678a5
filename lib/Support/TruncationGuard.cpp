//===- TruncationGuard.cpp - Survives the loss of a mapped file -----------===//

#include "Support/TruncationGuard.h"

#include "llvm/ADT/simple_ilist.h"

#include <mutex>
#include <pthread.h>
#include <sys/mman.h>

using namespace llvm;
using namespace mlir::exg;

namespace {
struct Registry {
  /// The handler may take it: a thread that holds it reads no mapping, and so
  /// is never the one that faults.
  std::mutex mutex;
  simple_ilist<TruncationGuard> guards;
  struct sigaction previous = {};
};
} // namespace

static Registry &getRegistry() {
  static Registry registry;
  return registry;
}

static void forward(const struct sigaction &action, int signal, siginfo_t *info,
                    void *context) {
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

bool TruncationGuard::tripGuardOf(const void *address) {
  std::scoped_lock lock(getRegistry().mutex);
  for (TruncationGuard &guard : getRegistry().guards) {
    StringRef mapping = guard.mapping;
    if (address < mapping.begin() || address >= mapping.end())
      continue;
    guard.isTripped = true;
    return mmap(const_cast<char *>(mapping.data()), mapping.size(), PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }
  return false;
}

void TruncationGuard::handleBusError(int signal, siginfo_t *info,
                                     void *context) {
  if (info->si_code != BUS_ADRERR || !tripGuardOf(info->si_addr))
    forward(getRegistry().previous, signal, info, context);
}

TruncationGuard::TruncationGuard(StringRef mapping) : mapping(mapping) {
  static std::once_flag isInstalled;
  std::call_once(isInstalled, [] {
    struct sigaction action = {};
    action.sa_sigaction = handleBusError;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGBUS, &action, &getRegistry().previous);
    auto unlock = [] { getRegistry().mutex.unlock(); };
    pthread_atfork([] { getRegistry().mutex.lock(); }, unlock, unlock);
  });
  std::scoped_lock lock(getRegistry().mutex);
  getRegistry().guards.push_back(*this);
}

TruncationGuard::~TruncationGuard() {
  std::scoped_lock lock(getRegistry().mutex);
  getRegistry().guards.remove(*this);
}
