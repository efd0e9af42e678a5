//===- Model.cpp - The buffers of a draft ---------------------------------===//

#include "Transforms/Bufferize/Model.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Locations.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/Ops.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Views and buffers
//===----------------------------------------------------------------------===//

Buffer &View::getBuffer() {
  Buffer *last = buffer;
  while (last->mergedInto)
    last = last->mergedInto;
  while (buffer != last)
    buffer = std::exchange(buffer->mergedInto, last);
  return *last;
}

bool View::isWhole() { return part.isAllOf(getBuffer().root->type); }

bool View::liesInReshape() const {
  for (const View *link = this; link->source; link = link->source)
    if (link->isReshaped || isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(
                                link->value.getDefiningOp()))
      return true;
  return false;
}

bool Access::replacesBuffer() const {
  return kind == Kind::Overwrite && isExact && !footprint.hole &&
         footprint.part.isAllOf(view->getBuffer().root->type);
}

bool Buffer::isReplaceable() const {
  return kind == Kind::Local && root->value.getDefiningOp<memref::AllocOp>();
}

bool Buffer::isArgument() const {
  return isa<BlockArgument>(root->value) &&
         isa<FunctionOpInterface>(root->value.getParentBlock()->getParentOp());
}

bool Buffer::hasLastingSizes() const {
  return root->part.getBound() || root->isFloating || isArgument();
}

bool Buffer::isVariable() const {
  return kind == Kind::Lasting &&
         root->value.getDefiningOp<memref::GetGlobalOp>();
}

Buffer *Buffer::getAnchor() {
  if (rotation)
    return rotation->anchor;
  return isReturned || kind == Kind::Lasting ? this : nullptr;
}

LogicalResult exg::deriveView(View &view) {
  auto type = cast<BaseMemRefType>(view.value.getType());
  Operation *op = view.value.getDefiningOp();
  View *source = view.source;
  view.needs.clear();
  if (!source) {
    view.type = type;
    view.part = BufferPart::getWhole(type);
    if (!view.isFloating)
      view.needs = {view.value};
    return success();
  }

  view.needs = source->needs;
  if (isa<memref::AllocOp>(op)) {
    auto place = dyn_cast<MemRefType>(source->type);
    bool keepsShape =
        !view.isReshaped || haveSameShape(source->value, view.value);
    view.type = !place ? nullptr
                : keepsShape && place.getShape() == type.getShape()
                    ? place
                    : inferReshapedType(place, type.getShape());
    std::optional<BufferPart> part = source->part;
    if (view.type && place.getShape() != type.getShape())
      part = part->reshape(type.getShape());
    view.part = part.value_or(source->part);
    return success(view.type && part);
  }
  view.type = inferViewType(op, source->type);
  view.part = source->part.apply(op);
  if (view.isFloating)
    llvm::append_range(view.needs, op->getOperands().drop_front());
  else
    view.needs = {view.value};
  return success(view.type != nullptr);
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// Returns the indices at which `op` loads or stores one element, if it does.
static std::optional<ValueRange> getElementIndices(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return load.getIndices();
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return store.getIndices();
  return std::nullopt;
}

static void deriveFootprint(Access &access) {
  const BufferPart &whole = access.view->part;
  Operation *op = access.step->op;
  std::optional<BufferPart> part = whole;
  std::shared_ptr<const BufferPart> hole;
  if (access.operand && access.operand->getOwner() != op) {
    access.footprint = {whole.widen(op)};
    access.isExact = false;
    return;
  }
  std::optional<DraftCopy> copy = DraftCopy::get(op);
  if (access.region) {
    part = whole.locate(*access.region);
  } else if (std::optional<ValueRange> indices = getElementIndices(op);
             indices && access.operand) {
    part = whole.slice(getAsOpFoldResult(*indices),
                       SmallVector<int64_t>(indices->size(), 1));
  } else if (std::optional<Hole> box = copy ? copy->getHole() : std::nullopt;
             box && access.operand) {
    if (std::optional<BufferPart> left = whole.slice(
            getAsIndexOpFoldResult(op->getContext(), box->offsets), box->sizes))
      hole = std::make_shared<BufferPart>(*left);
    else
      part.reset();
  }
  access.isExact = part.has_value();
  access.footprint = {part.value_or(whole), hole};
}

static void enlist(Access &access) {
  Buffer &buffer = access.view->getBuffer();
  buffer.accesses.insert(&access);
  if (access.writes())
    buffer.writes.insert(&access);
  else if (access.changes())
    buffer.releases.insert(&access);
}

static void delist(Access &access) {
  Buffer &buffer = access.view->getBuffer();
  buffer.accesses.erase(&access);
  if (access.writes())
    buffer.writes.erase(&access);
  else if (access.changes())
    buffer.releases.erase(&access);
}

Access &Model::addAccess(Step &step, View &view, OpOperand *operand,
                         Access::Kind kind, Layout layout,
                         const StridedRegion *region) {
  auto id = static_cast<unsigned>(accesses.size());
  Access &access = accesses.emplace_back(
      Access{&step, &view, operand, kind, layout, id, region});
  deriveFootprint(access);
  step.accesses.push_back(&access);
  enlist(access);
  return access;
}

void Model::removeAccess(Access &access) {
  delist(access);
  llvm::erase(access.step->accesses, &access);
}

bool Model::isElementwise(const Access &write, const Access &read) const {
  Operation *op = write.step->op;
  if (!write.operand || !read.operand || read.operand->getOwner() != op ||
      write.operand->getOwner() != op ||
      write.view->type.getShape() != read.view->type.getShape() ||
      write.view->type.getElementType() != read.view->type.getElementType())
    return false;
  int64_t input = read.operand->getOperandNumber();
  if (auto kernel = dyn_cast<KernelOp>(op))
    return llvm::is_contained(kernel.getInPlace(), input);
  if (const Summary *summary = summaries.lookupCallee(op))
    return llvm::is_contained(
        summary->arguments[write.operand->getOperandNumber()].sharers, input);
  return !write.twin &&
         notes.elementwise.contains({write.view->value, read.view->value});
}

std::string Model::describe(const Step &step) const {
  OperationName name = notes.origins.lookup_or(step.op, step.op->getName());
  return describeOp(name, step.op->getLoc());
}

//===----------------------------------------------------------------------===//
// Changes
//===----------------------------------------------------------------------===//

static bool hasAcceptedLayout(const Access &access) {
  BaseMemRefType type = access.view->type;
  // A call passes only an address.
  if (isa<CallOp>(access.step->op) && hasOpenLayout(type))
    return false;
  if (auto ranked = dyn_cast<MemRefType>(type);
      ranked && !ranked.isStrided() && getCalleeName(access.step->op))
    return type == access.view->value.getType();
  return access.layout == Layout::Any || type == access.view->value.getType() ||
         (access.layout == Layout::Contiguous && isContiguous(type));
}

Operation *Model::relocate(Buffer &buffer, View *place) {
  buffer.root->source = place;
  buffer.accesses.footprintsChanged();
  buffer.writes.footprintsChanged();
  buffer.releases.footprintsChanged();
  SmallVector<View *> pending = {buffer.root};
  while (!pending.empty()) {
    View *view = pending.pop_back_val();
    if (failed(deriveView(*view)))
      return view->value.getDefiningOp();
    llvm::append_range(pending, view->derived);
  }
  for (Access *access : buffer.accesses) {
    if (!hasAcceptedLayout(*access))
      return access->step->op;
    deriveFootprint(*access);
  }
  return nullptr;
}

void Model::joinRotations(Buffer &a, Buffer &b) {
  for (Buffer *buffer : {&a, &b})
    if (!buffer->rotation)
      buffer->rotation =
          &rotations.emplace_back(Rotation{{buffer}, buffer->getAnchor()});
  Rotation *large = a.rotation, *small = b.rotation;
  if (large == small)
    return;
  if (large->members.size() < small->members.size())
    std::swap(large, small);
  for (Buffer *member : small->members)
    member->rotation = large;
  llvm::append_range(large->members, small->members);
  large->anchor = large->anchor ? large->anchor : small->anchor;
}

void Model::expose(Buffer &buffer) {
  for (Access *access : buffer.accesses)
    if (access->reads() || access->writes())
      addAccess(*access->step, *world->root, nullptr,
                access->writes() ? Access::Kind::Write : Access::Kind::Read);
}

void Model::remove(Copy &copy) {
  for (Access *access : copy.getStep().accesses)
    delist(*access);
  timeline->erase(copy.getStep());
  copy.fate = Copy::Fate::Removed;
}

void Model::merge(Buffer &buffer, View &place) {
  Buffer &host = place.getBuffer();
  AccessIndex &fewer = buffer.accesses.size() < host.accesses.size()
                           ? buffer.accesses
                           : host.accesses;
  Buffer *other = &fewer == &host.accesses ? &buffer : &host;
  SmallVector<Copy *> idle;
  for (Access *access : fewer)
    if (access->twin && &access->twin->view->getBuffer() == other &&
        access->view->part.isSameView(access->twin->view->part))
      idle.push_back(copyOf.at(access->step));
  for (Copy *copy : idle)
    remove(*copy);
  if (host.isExposed())
    expose(buffer);

  if (buffer.rotation || (host.rotation && buffer.isReturned)) {
    joinRotations(buffer, host);
    llvm::erase(host.rotation->members, &buffer);
    if (host.rotation->anchor == &buffer)
      host.rotation->anchor = &host;
  }
  buffer.root->source = &place;
  place.derived.push_back(buffer.root);
  buffer.mergedInto = &host;
  host.accesses.absorb(buffer.accesses);
  host.writes.absorb(buffer.writes);
  host.releases.absorb(buffer.releases);
  host.scope = getCommonBlock(host.scope, buffer.scope);
  host.home = dominance.findNearestCommonDominator(host.home, buffer.home);
  host.isReturned |= buffer.isReturned;
}

void Model::trade(Copy &copy) {
  copy.fate = Copy::Fate::Traded;
  copy.read->twin = copy.write->twin = nullptr;
  View &source = *copy.read->view;
  addAccess(copy.getStep(), source, nullptr, Access::Kind::Overwrite);
  joinRotations(source.getBuffer(), copy.write->view->getBuffer());
}

void Model::moveBefore(Step &step, Operation *next) {
  timeline->walk(step, [](Step &nested) {
    for (Access *access : nested.accesses)
      delist(*access);
  });
  timeline->moveBefore(step, next);
  timeline->walk(step, [](Step &nested) {
    for (Access *access : nested.accesses)
      enlist(*access);
  });
}

Model::~Model() { floating.dropAllDefinedValueUses(); }
