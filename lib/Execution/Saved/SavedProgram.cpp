//===- SavedProgram.cpp - A compiled program as a file --------------------===//
//
//   header | archive of the contents | blob | blob | ...
//
// Zeros align each blob like any storage, so a mapped file needs no copy. The
// header has the hash of the archive, and the archive that of each blob.
//
//===----------------------------------------------------------------------===//

#include "Execution/Saved/SavedProgram.h"

#include "Execution/JIT/CompiledProgram.h"
#include "Execution/Saved/Archive.h"
#include "IR/Sizes.h"
#include "Support/MappedFile.h"
#include "Target/Processor.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::exg;

using llvm::createStringError;

/// A transfer as text would change the first byte, or an end of line.
static constexpr StringLiteral kMagic = "\x89"
                                        "exg\r\n\x1a\n";
/// Must rise when a field below changes, or anything that the code relies on:
/// the ABI, and the functions and structures of the launcher.
static constexpr uint64_t kVersion = 1;
/// A smaller file is copied. To share it would save little memory, and its
/// calls are short enough to feel the checks of a mapping.
static constexpr uint64_t kLeastMappedBytes = 1 << 20;

namespace {
/// Follows the magic.
struct Header {
  llvm::support::ulittle64_t version, fileBytes, archiveBytes, archiveHash;
};

struct Contents {
  Executable &executable;
  /// Unless they are the initial ones.
  std::optional<VariableValues> values = std::nullopt;
  bool hasDefault = false;
};
} // namespace

static constexpr size_t kArchiveOffset = kMagic.size() + sizeof(Header);

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

namespace mlir::exg {
static void listFields(Archive &archive, OpenDim &dim) {
  archive(dim.name, dim.bound, dim.isCapacity);
}

static void listFields(Archive &archive, Result &result) {
  archive(result.type, result.output, result.isPacked);
}

static void listFields(Archive &archive, Entry &entry) {
  archive(entry.name, entry.inputTypes, entry.outputTypes, entry.results,
          entry.inputNames, entry.outputNames, entry.openDims, entry.dims,
          entry.mostOutputBytes, entry.type, entry.isDonated, entry.arenaBytes,
          entry.writtenVariables);
}

static void listFields(Archive &archive, Variable::Ring &ring) {
  archive(ring.layout.axis, ring.layout.rows, ring.layout.period,
          ring.layout.distance, ring.store, ring.slotOffset);
}

static void listFields(Archive &archive, Variable &variable) {
  archive(variable.name, variable.type, variable.offset, variable.lengthsOf,
          variable.ring);
}

static void listFields(Archive &archive, MemoryReport::Copy &copy) {
  archive(copy.bytes, copy.loopDepth, copy.location, copy.reason);
}

static void listFields(Archive &archive, MemoryReport &report) {
  archive(report.arenaBytes, report.peakLiveBytes, report.unsharedBytes,
          report.persistentBytes, report.constantBytes, report.inputBytes,
          report.outputBytes, report.stackBytes, report.heapAllocations,
          report.copies, report.isOpen, report.statedSizes, report.pageDetails);
}

static void listFields(Archive &archive, Compilation &compilation) {
  Machine &machine = compilation.machine;
  archive(compilation.target, machine.triple, machine.cpu, machine.features,
          compilation.threads, compilation.entries, compilation.variables,
          compilation.report);
}
} // namespace mlir::exg

static void listContents(Archive &archive, Contents &contents) {
  Executable &executable = contents.executable;
  archive(executable.compilation, executable.seal, executable.object,
          executable.constants, executable.initialValues, contents.values,
          contents.hasDefault);
}

//===----------------------------------------------------------------------===//
// Saving
//===----------------------------------------------------------------------===//

static void writeFile(const ArchiveWriter &archive, raw_ostream &os) {
  size_t archiveEnd = kArchiveOffset + archive.bytes.size(), end = archiveEnd;
  for (ArrayRef<char> blob : archive.blobs)
    end = llvm::alignTo(end, kStorageAlignment) + blob.size();
  Header header;
  header.version = kVersion;
  header.fileBytes = end;
  header.archiveBytes = archive.bytes.size();
  header.archiveHash = hashBytes({archive.bytes.data(), archive.bytes.size()});
  os << kMagic;
  os.write(reinterpret_cast<const char *>(&header), sizeof(header));
  os << archive.bytes;

  end = archiveEnd;
  for (ArrayRef<char> blob : archive.blobs) {
    size_t start = llvm::alignTo(end, kStorageAlignment);
    os.write_zeros(start - end).write(blob.data(), blob.size());
    end = start + blob.size();
  }
}

llvm::Error exg::saveProgram(Program &program, bool hasDefault,
                             raw_ostream &os) {
  CompiledProgram *compiled = program.getCompiled();
  if (!compiled)
    return createStringError("the interpreter has no code to save; compile for "
                             "another target, or save the module");
  if (llvm::Error error = compiled->checkShareable())
    return error;
  if (llvm::Error error = compiled->getExecutable().checkStorage())
    return error;
  VariableValues values;
  if (compiled->readAll(values))
    return createStringError(program.getFailure());

  Contents contents{const_cast<Executable &>(compiled->getExecutable())};
  contents.hasDefault = hasDefault;
  if (values != contents.executable.initialValues)
    contents.values = std::move(values);
  ArchiveWriter archive;
  listContents(archive, contents);
  writeFile(archive, os);
  return contents.executable.checkStorage();
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

bool exg::isSavedProgram(StringRef contents) {
  // The rest of the magic may be what is damaged.
  return contents.starts_with(kMagic.take_front(4));
}

static llvm::Error refuse(const Twine &cause) {
  return createStringError(
      "the saved program is " + cause +
      "; copy it again, as a binary file, or save it again");
}

/// Returns the archive of `file`.
static llvm::Expected<StringRef> checkHeader(StringRef file) {
  if (!isSavedProgram(file))
    return createStringError(
        "this is not a saved program; a model must be compiled first");
  if (file.size() < kArchiveOffset)
    return refuse("cut short");
  if (!file.starts_with(kMagic))
    return refuse("damaged");
  const auto &header =
      *reinterpret_cast<const Header *>(file.data() + kMagic.size());
  if (header.version > kVersion)
    return createStringError(
        "the saved program has format " + Twine(header.version) +
        ", but this exg reads only up to " + Twine(kVersion) +
        "; upgrade exg, or compile the model again");
  if (file.size() < header.fileBytes)
    return refuse("cut short, at " + Twine(file.size()) + " of " +
                  Twine(header.fileBytes) + " bytes");
  StringRef archive = file.substr(kArchiveOffset, header.archiveBytes);
  if (header.version != kVersion || file.size() != header.fileBytes ||
      archive.size() != header.archiveBytes ||
      hashBytes({archive.data(), archive.size()}) != header.archiveHash)
    return refuse("damaged");
  return archive;
}

static llvm::Error readFile(StringRef file, MLIRContext *context,
                            Contents &contents) {
  llvm::Expected<StringRef> bytes = checkHeader(file);
  if (!bytes)
    return bytes.takeError();
  size_t end = kArchiveOffset + bytes->size();
  auto takeBlob = [&](size_t size) -> ArrayRef<char> {
    size_t start = llvm::alignTo(end, kStorageAlignment);
    if (llvm::any_of(file.slice(end, start), llvm::identity()))
      return {};
    StringRef blob = file.substr(start, size);
    end = start + blob.size();
    return {blob.data(), blob.size()};
  };
  ArchiveReader archive(*bytes, takeBlob, context);
  listContents(archive, contents);
  return archive.isWhole() ? llvm::Error::success() : refuse("damaged");
}

/// `saved` is the storage of `executable`, whose other fields this fills in.
static llvm::Expected<LoadedProgram>
startSaved(const std::shared_ptr<Executable> &executable, StringRef saved,
           MLIRContext *context) {
  Contents contents{*executable};
  if (llvm::Error error = readFile(saved, context, contents))
    return error;
  if (llvm::Error error = checkRunsHere(executable->compilation.machine))
    return error;
  if (llvm::Error error = executable->link())
    return error;
  auto program = CompiledProgram::start(executable);
  if (!program)
    return program.takeError();
  if (contents.values && (*program)->writeAll(*contents.values))
    return createStringError((*program)->getFailure());
  // The code, and a GPU's constants, were read after their hashes.
  if (llvm::Error error = executable->checkStorage())
    return error;
  return LoadedProgram{std::move(*program), contents.hasDefault};
}

llvm::Expected<LoadedProgram> exg::loadProgram(StringRef saved,
                                               MLIRContext *context) {
  llvm::Expected<Memory> copy = allocate(saved.size(), "a saved program");
  if (!copy)
    return copy.takeError();
  StringRef aligned((*copy)->getBufferStart(), saved.size());
  llvm::copy(saved, (*copy)->getBufferStart());
  auto executable = std::make_shared<Executable>();
  executable->storage = std::move(*copy);
  return startSaved(executable, aligned, context);
}

llvm::Expected<LoadedProgram> exg::loadProgram(int descriptor,
                                               MLIRContext *context) {
  llvm::sys::fs::file_status status;
  if (std::error_code error = llvm::sys::fs::status(descriptor, status))
    return llvm::errorCodeToError(error);
  if (!is_regular_file(status) || status.getSize() < kLeastMappedBytes) {
    SmallString<0> saved;
    if (llvm::Error error =
            llvm::sys::fs::readNativeFileToEOF(descriptor, saved))
      return error;
    return loadProgram(saved, context);
  }
  llvm::Expected<std::unique_ptr<MappedFile>> file =
      MappedFile::map(descriptor);
  if (!file)
    return file.takeError();
  auto executable = std::make_shared<Executable>();
  executable->file = file->get();
  executable->storage = std::move(*file);
  return startSaved(executable, executable->file->getContents(), context);
}
