//===- MachineCode.h - From the LLVM dialect to machine code ----*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_MACHINECODE_H
#define EXG_EXECUTION_PROGRAM_MACHINECODE_H

#include "Execution/Program/StackMeter.h"
#include "Target/Target.h"
#include "mlir/IR/Action.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::exg {

/// Stands for one of LLVM's passes. An action handler that skips it gives up
/// the compile.
struct CodeGenerationAction : tracing::ActionImpl<CodeGenerationAction> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CodeGenerationAction)
  using ActionImpl::ActionImpl;
  static constexpr StringLiteral tag = "exg-code-generation";
};

/// Puts LLVM's passes before the action handler of a context.
class CodeGenerationGate final : public llvm::OptPassGate {
public:
  explicit CodeGenerationGate(MLIRContext *context) : context(context) {}

  bool isEnabled() const override { return context->hasActionHandler(); }
  bool shouldRunPass(StringRef, StringRef) const override;

private:
  MLIRContext *context;
  mutable bool isOpen = true;
};

/// Returns the back end for code that `LinkedCode` is to load.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createLocalMachine(const Machine &host);

llvm::Expected<std::unique_ptr<llvm::Module>>
translate(ModuleOp module, llvm::LLVMContext &context,
          llvm::TargetMachine &machine);

/// Optimizes `module`, and returns its object file. Fails if the gate of its
/// context has closed.
llvm::Expected<SmallString<0>> emitObject(llvm::Module &module,
                                          llvm::TargetMachine &machine,
                                          StackMeter &stack);

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_MACHINECODE_H
