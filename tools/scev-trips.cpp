// Prints ScalarEvolution's count for each loop of an LLVM module, in the form of examples/llvm/trips.c.
//
// These are the counts of `opt -passes='print<scalar-evolution>'`. That prints them as signed numbers with no width,
// so its -1 may be 255 or 2^64 - 1.
#include <llvm/ADT/Triple.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

// ScalarEvolution may count in modular arithmetic past a wrap flag, where Tepui takes the flag as the bound.
static bool breaks_flag(ScalarEvolution &evolution, const Loop *loop, PHINode &phi, const APInt &trips)
{
    const auto *step = dyn_cast<OverflowingBinaryOperator>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
    if (!step || !step->hasNoSignedWrap() || !phi.getType()->isIntegerTy())
        return false;
    const auto *counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    if (!counter || !counter->isAffine() || counter->getLoop() != loop)
        return false;
    const unsigned wide = 512;
    auto range = [&](const SCEV *value) { return evolution.getSignedRange(value).signExtend(wide); };
    ConstantRange last = range(counter->getStart()).add(range(counter->getOperand(1)).multiply(trips.zext(wide)));
    ConstantRange type = ConstantRange::getFull(phi.getType()->getIntegerBitWidth()).signExtend(wide);
    return last.intersectWith(type).isEmptySet();
}

// In such code ScalarEvolution proves any guard, and counts accordingly.
static bool is_dead(ScalarEvolution &evolution, const DominatorTree &dominators, const Loop *loop)
{
    for (const Loop *outer = loop->getParentLoop(); outer; outer = outer->getParentLoop()) {
        SmallVector<BasicBlock *> exits;
        outer->getExitingBlocks(exits);
        for (const BasicBlock *exit : exits) {
            if (dominators.properlyDominates(exit, loop->getHeader()) && evolution.getExitCount(outer, exit)->isZero())
                return true;
        }
    }
    return false;
}

static void print_count(ScalarEvolution &evolution, const Loop *loop)
{
    const SCEV *count = evolution.getBackedgeTakenCount(loop);
    const auto *exact = dyn_cast<SCEVConstant>(count);
    const auto *most = exact ? exact : dyn_cast<SCEVConstant>(evolution.getConstantMaxBackedgeTakenCount(loop));
    outs() << (exact ? "exact " : most ? "max " : "unknown");
    if (most)
        most->getAPInt().print(outs(), false);
    if (most && !isa<SCEVCouldNotCompute>(count)) {
        APInt least = evolution.getUnsignedRangeMin(count);
        outs() << ", at least ";
        least.print(outs(), false);
        auto is_broken = [&](PHINode &phi) { return breaks_flag(evolution, loop, phi, least); };
        outs() << (any_of(loop->getHeader()->phis(), is_broken) ? ", void" : "");
    }
}

int main(int argc, char **argv)
{
    LLVMContext context;
    SMDiagnostic error;
    auto module = parseIRFile(argc > 1 ? argv[1] : "-", error, context);
    if (!module) {
        error.print(argv[0], errs());
        return 1;
    }
    TargetLibraryInfoImpl target_library{Triple(module->getTargetTriple())};
    for (Function &function : *module) {
        if (function.isDeclaration())
            continue;
        TargetLibraryInfo library(target_library);
        AssumptionCache assumptions(function);
        DominatorTree dominators(function);
        LoopInfo loops(dominators);
        ScalarEvolution evolution(function, library, assumptions, dominators, loops);
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            outs() << function.getName() << " %" << loop->getHeader()->getName() << ": ";
            if (is_dead(evolution, dominators, loop))
                outs() << "dead";
            else
                print_count(evolution, loop);
            outs() << "\n";
        }
    }
}
