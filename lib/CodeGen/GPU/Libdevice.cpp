//===- Libdevice.cpp - Finding the CUDA toolkit's math library ------------===//

#include "CodeGen/GPU/Libdevice.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

static std::optional<std::string> lookIn(const Twine &toolkit) {
  std::string path = (toolkit + "/nvvm/libdevice/libdevice.10.bc").str();
  return sys::fs::is_regular_file(path) ? std::optional(path) : std::nullopt;
}

Expected<std::string> mlir::exg::findLibdevice() {
  for (StringRef variable : {"CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"}) {
    std::optional<std::string> toolkit = sys::Process::GetEnv(variable);
    if (!toolkit || toolkit->empty())
      continue;
    if (std::optional<std::string> path = lookIn(*toolkit))
      return *path;
    return createStringError(variable + " is '" + *toolkit +
                             "', which has no nvvm/libdevice/libdevice.10.bc; "
                             "set it to the folder of a CUDA toolkit");
  }

  SmallVector<std::string> toolkits = {"/usr/local/cuda", "/usr/lib/cuda",
                                       "/opt/cuda"};
  SmallString<128> compiler;
  if (ErrorOr<std::string> link = sys::findProgramByName("nvcc");
      link && !sys::fs::real_path(*link, compiler))
    toolkits.insert(
        toolkits.begin(),
        sys::path::parent_path(sys::path::parent_path(compiler)).str());
  for (const std::string &toolkit : toolkits)
    if (std::optional<std::string> path = lookIn(toolkit))
      return *path;
  return createStringError("no CUDA toolkit was found; install one, or set "
                           "CUDA_ROOT to its folder");
}
