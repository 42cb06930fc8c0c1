/* Tepui: the middle of a GPU shader compiler. SPDX-License-Identifier: MIT
 * Generated from ffi/ by `make generate`.
 *
 * Conventions
 *
 * - A call that can fail returns a tepui_status, and tepui_context_message says why it did. Outputs are
 *   written only on success, except for needed sizes.
 * - A context is used by one thread at a time. Contexts share nothing.
 * - Modules and analyses are handles, passed with their context. A zeroed, destroyed or stale one gives
 *   TEPUI_ERROR_HANDLE, and a null pointer TEPUI_ERROR_ARGUMENT unless it is said to be allowed.
 * - A struct that begins with `size` may grow in later versions. Zero it and set `size` to its sizeof,
 *   whether it is an input or an output. A zero field means the default, and so do null options. An older
 *   library lowers the `size` of an output to what it has filled in.
 * - A string that Tepui returns ends with a zero. One from a module lasts until that changes.
 * - Sets of constants only grow, so expect values that this header lacks.
 */

#ifndef TEPUI_H
#define TEPUI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The version of this header: the major version times 10,000, the minor times 100, and the patch.
 */
#define TEPUI_VERSION 100

/**
 * Without `entry_name`, take only the first entry point and what it uses, if there is one.
 */
#define TEPUI_MODULE_FIRST_ENTRY 1

/**
 * Take only the first entry point of `execution_model` that has `entry_name`, or any name if that is null.
 */
#define TEPUI_MODULE_ONE_STAGE 2

/**
 * 64-bit integers are not native, so "optimize" narrows them.
 */
#define TEPUI_TARGET_EMULATES_INT64 1

/**
 * No bound is known, and the loop may never end.
 */
#define TEPUI_TRIPS_UNKNOWN 0

/**
 * The back edge is always taken `trip_count` times.
 */
#define TEPUI_TRIPS_EXACT 1

/**
 * The back edge is taken at most `trip_count` times.
 */
#define TEPUI_TRIPS_MAX 2

/**
 * The code never runs, so no value occurs.
 */
#define TEPUI_RANGE_EMPTY 0

/**
 * An integer, or a boolean as an integer of one bit.
 */
#define TEPUI_RANGE_INTEGER 1

/**
 * A float.
 */
#define TEPUI_RANGE_FLOAT 2

/**
 * As a block: wherever the value is defined.
 */
#define TEPUI_ANY_BLOCK 4294967295

/**
 * In place of a block: there is none.
 */
#define TEPUI_NO_BLOCK 4294967295

/**
 * The block ends in a switch. One with more than two successors does so without this flag.
 */
#define TEPUI_CFG_BLOCK_SWITCH 1

/**
 * There is no `TEPUI_STEP_CONTINUE_CONSTRUCT`. A given continue block ends the loop's body instead.
 */
#define TEPUI_PLAN_NO_CONTINUE_CONSTRUCTS 1

/**
 * There is no `TEPUI_STEP_SWITCH`. Each switch becomes a chain of `TEPUI_STEP_IF_EDGE`, with the default last.
 */
#define TEPUI_PLAN_NO_SWITCHES 2

/**
 * The code of `block`, without its terminator. If it has no successors, end it with its return, kill or the like:
 * control must not run on. Otherwise no other block runs until one of its `EDGE` steps has.
 */
#define TEPUI_STEP_BLOCK 0

/**
 * Edge number `successor` of `block`, to `target`. It runs exactly when that edge is taken, and the next block to
 * run is `target`. Put the copies for the target's phis here. It builds no jump: any that is needed follows.
 */
#define TEPUI_STEP_EDGE 1

/**
 * Opens an if, whose condition is that `block` takes its edge number `successor`, to `target`. It always has an
 * `ELSE`. For a two-way branch `successor` is 0, so this is the branch's own condition. For a switch, which gets
 * here only with `TEPUI_PLAN_NO_SWITCHES`, it is never the default. No code or copy runs between the block and
 * this step, so the condition can be computed here.
 */
#define TEPUI_STEP_IF_EDGE 2

/**
 * Opens an if, whose condition is that `variable` compares with `value` as `comparison` says. It has no `ELSE`.
 */
#define TEPUI_STEP_IF_VARIABLE 3

/**
 * Ends the then arm of the open if, and begins its else arm.
 */
#define TEPUI_STEP_ELSE 4

/**
 * Closes an if.
 */
#define TEPUI_STEP_END_IF 5

/**
 * Opens the switch that ends `block`, right after that block's step. A `CASE` follows for each of its successors, in
 * any order. A switch with one successor gets this step only if it has a merge block and heads no loop.
 */
#define TEPUI_STEP_SWITCH 6

/**
 * Begins the arm for edge number `successor` of `block`, to `target`. The arm before it goes to `END_SWITCH`, and
 * never falls through. Parallel edges have an arm each, and their target then follows the switch, behind a routing
 * variable. So if several values share a case and its copies, list it as one successor.
 */
#define TEPUI_STEP_CASE 7

/**
 * Closes a switch.
 */
#define TEPUI_STEP_END_SWITCH 8

/**
 * Opens an endless loop. `block` is its header, whose step is next. For a cycle with several entries it is
 * `TEPUI_NO_BLOCK`, and a `COPY` is next.
 */
#define TEPUI_STEP_LOOP 9

/**
 * Ends the body of the open loop, and begins the code that each `CONTINUE` goes to. That may hold a `BREAK`, but no
 * `CONTINUE` of this loop. Unless the continue block was given it is one block, with its branch. A loop that has no
 * such code lacks this step.
 */
#define TEPUI_STEP_CONTINUE_CONSTRUCT 10

/**
 * Closes a loop. Control that gets here goes back to the `LOOP`.
 */
#define TEPUI_STEP_END_LOOP 11

/**
 * Jumps past the `END_LOOP` of the innermost loop, from inside a switch too.
 */
#define TEPUI_STEP_BREAK 12

/**
 * Jumps to the `CONTINUE_CONSTRUCT` of the innermost loop, or to its start if it has none.
 */
#define TEPUI_STEP_CONTINUE 13

/**
 * Jumps past the `END_SWITCH` of the innermost switch. It never leaves a loop.
 */
#define TEPUI_STEP_BREAK_SWITCH 14

/**
 * Stores `value` in `variable`.
 */
#define TEPUI_STEP_SET 15

/**
 * Stores the variable `source` in `variable`.
 */
#define TEPUI_STEP_COPY 16

/**
 * `variable == value`.
 */
#define TEPUI_ROUTE_EQUAL 0

/**
 * `variable <= value`, unsigned.
 */
#define TEPUI_ROUTE_AT_MOST 1

/**
 * `variable > value`, unsigned.
 */
#define TEPUI_ROUTE_ABOVE 2

/**
 * As a set: the push constants.
 */
#define TEPUI_PUSH_CONSTANTS 4294967295

/**
 * It is an error that a branch, an address or a buffer depends on an undefined value. Otherwise that is zero.
 */
#define TEPUI_RUN_STRICT 1

/**
 * As a count of levels or layers: all from the first on, like `VK_REMAINING_ARRAY_LAYERS`.
 */
#define TEPUI_REMAINING 4294967295

/**
 * Owns modules and analyses, and the memory that they use.
 */
typedef struct tepui_context tepui_context;

/**
 * For each (mip level, layer) slice of a depth surface, the operation that is pending.
 *
 * It lives in the caller's memory, which must not move, and needs no context and no destroying. A slice or a range
 * that the surface lacks gives `TEPUI_ERROR_ARGUMENT`. Any number of threads may read a map that none changes.
 */
typedef struct tepui_resolve_map tepui_resolve_map;

/**
 * `TEPUI_OK`, or one of the `TEPUI_ERROR_` constants.
 */
typedef uint32_t tepui_status;

/**
 * How a context gets its memory: from a buffer, from the caller's allocator, from both, or by default from `malloc`.
 */
typedef struct tepui_context_options {
  /**
   * `sizeof(tepui_context_options)`.
   */
  size_t size;
  /**
   * If not null, the context lives here, and uses no other memory but that of `allocate`. Any alignment will do.
   */
  void *buffer;
  /**
   * The size of `buffer` in bytes. About 1 KiB of it goes to the context itself.
   */
  size_t buffer_size;
  /**
   * The most bytes that the context takes from `allocate`. On the default heap, the most that are in use: it asks
   * `malloc` for up to four times as much, and touches only what it uses. Zero means no limit.
   */
  size_t memory_limit;
  /**
   * Passed to `allocate` and `release`.
   */
  void *user;
  /**
   * If not null, it supplies memory in few, large pieces, once `buffer` is full. It is called only within a call
   * with the context, and must make none itself. `alignment` is a power of two that `malloc` satisfies. A null
   * result gives `TEPUI_ERROR_OUT_OF_MEMORY`, and a misaligned one is released and gives `TEPUI_ERROR_ARGUMENT`.
   */
  void *(*allocate)(void *user, size_t size, size_t alignment);
  /**
   * Takes back each piece, with the size that was asked for, when the context is destroyed. It may be null.
   */
  void (*release)(void *user, void *memory, size_t size);
} tepui_context_options;

/**
 * Which part of a module to take. By default, all of it.
 */
typedef struct tepui_module_options {
  /**
   * `sizeof(tepui_module_options)`.
   */
  size_t size;
  /**
   * Take only the entry point, or else the exported function, of this name, and what it uses.
   */
  const char *entry_name;
  /**
   * `TEPUI_MODULE_` flags.
   */
  uint32_t flags;
  /**
   * With `TEPUI_MODULE_ONE_STAGE`, SPIR-V's number for the stage, such as 4 for Fragment.
   */
  uint32_t execution_model;
} tepui_module_options;

/**
 * A shader, a kernel or a library. Its fields mean nothing to the caller.
 */
typedef struct tepui_module {
  uint32_t index;
  uint32_t generation;
} tepui_module;

/**
 * The hardware that a module is compiled for. Fill it in with `tepui_target_get_preset`, and change any field.
 *
 * A zero field means what "generic" has. The limits on sizes are promises: ranges rest on them, and so does the code
 * that passes remove.
 */
typedef struct tepui_target {
  /**
   * `sizeof(tepui_target)`.
   */
  size_t size;
  /**
   * `TEPUI_TARGET_` flags.
   */
  uint32_t flags;
  /**
   * The least `SubgroupSize` of a shader. A kernel's last subgroup may be smaller. By default there is no limit.
   */
  uint32_t min_subgroup_size;
  /**
   * The most invocations in a subgroup. By default there is no limit but the API's.
   */
  uint32_t max_subgroup_size;
  /**
   * The most invocations in a workgroup whose size the module leaves open. By default there is no limit.
   */
  uint32_t max_invocations;
  /**
   * In each dimension, the most workgroups that a compute shader is dispatched with, its base included. Kernels,
   * task shaders and mesh shaders are not held to it. By default there is no limit.
   */
  uint32_t max_workgroups[3];
  /**
   * The most trips of a loop that is unrolled without a hint. The default is 32.
   */
  uint32_t unroll_trips;
  /**
   * The most that such a loop's instructions times its trips may come to. The default is 832, and 1 all but turns
   * unrolling off.
   */
  uint32_t unroll_cost;
  /**
   * The storage classes whose indirect indices are lowered if they choose from few elements: bit n stands for the
   * class that SPIR-V numbers n. The default is Private and Function.
   */
  uint32_t indirect_storage;
  /**
   * The most elements that count as few. The default is 16, and 1 all but turns this lowering off.
   */
  uint32_t indirect_elements;
  /**
   * The stages that cannot index their inputs indirectly at any size, as Vulkan's `VkShaderStageFlags`.
   */
  uint32_t direct_input_stages;
  /**
   * The same for outputs.
   */
  uint32_t direct_output_stages;
  /**
   * Zero.
   */
  uint32_t reserved;
} tepui_target;

/**
 * What can be proved of one function. It goes stale when its module changes. Its fields mean nothing to the caller.
 */
typedef struct tepui_analysis {
  uint32_t index;
  uint32_t generation;
} tepui_analysis;

/**
 * A loop whose back edge can be reached.
 */
typedef struct tepui_loop {
  /**
   * `sizeof(tepui_loop)`.
   */
  size_t size;
  /**
   * The source file, or null if the module does not say.
   */
  const char *file;
  /**
   * The line in `file`, or zero.
   */
  uint32_t line;
  /**
   * The block that its back edges go to.
   */
  uint32_t header;
  /**
   * How often it takes them each time it is entered. A `do` loop runs its body once more than that.
   */
  uint64_t trip_count;
  /**
   * One of the `TEPUI_TRIPS_` constants.
   */
  uint32_t trip_kind;
  /**
   * Zero.
   */
  uint32_t reserved;
} tepui_loop;

/**
 * An index that is no constant, into an array, a matrix or a vector whose length is known.
 */
typedef struct tepui_index {
  /**
   * `sizeof(tepui_index)`.
   */
  size_t size;
  /**
   * The source file, or null if the module does not say.
   */
  const char *file;
  /**
   * The line in `file`, or zero.
   */
  uint32_t line;
  /**
   * 1 if it is proved to be neither negative nor as large as `length`, and otherwise 0.
   */
  uint32_t is_in_bounds;
  /**
   * How many elements there are.
   */
  uint64_t length;
  /**
   * The index, for `tepui_analysis_get_range`.
   */
  uint32_t value;
  /**
   * The block that uses it.
   */
  uint32_t block;
  /**
   * The variable or the struct member that is indexed, or null if the module does not say.
   */
  const char *name;
} tepui_index;

/**
 * A scalar or a vector that an arithmetic instruction uses.
 */
typedef struct tepui_operand {
  /**
   * `sizeof(tepui_operand)`.
   */
  size_t size;
  /**
   * The operand, for `tepui_analysis_get_range`.
   */
  uint32_t value;
  /**
   * The block that uses it.
   */
  uint32_t block;
  /**
   * The instruction that uses it, by the value that it defines.
   */
  uint32_t user;
  /**
   * Zero.
   */
  uint32_t reserved;
} tepui_operand;

/**
 * The values that a scalar may have. The fields of the other kind are zero.
 */
typedef struct tepui_range {
  /**
   * `sizeof(tepui_range)`.
   */
  size_t size;
  /**
   * One of the `TEPUI_RANGE_` constants.
   */
  uint32_t kind;
  /**
   * The width of the type.
   */
  uint32_t bits;
  /**
   * The bounds of an integer that is read as unsigned.
   */
  uint64_t unsigned_min;
  uint64_t unsigned_max;
  /**
   * The bounds of an integer that is read as signed.
   */
  int64_t signed_min;
  int64_t signed_max;
  /**
   * The bits of an integer that are always clear.
   */
  uint64_t known_zeros;
  /**
   * The bits of an integer that are always set.
   */
  uint64_t known_ones;
  /**
   * The bounds of a float that is no NaN. They may be infinite, and a negative zero counts as less than zero.
   */
  double float_min;
  double float_max;
  /**
   * 1 if a float may be a NaN, and otherwise 0.
   */
  uint32_t may_be_nan;
  /**
   * 1 if a float may be finite and yet no whole number, and otherwise 0.
   */
  uint32_t may_have_fraction;
} tepui_range;

/**
 * The control-flow graph of one function of a driver's own IR. Tepui copies what it needs during the call.
 *
 * Blocks are numbered from zero, in any order: renumbering them changes no result but for those numbers. The order
 * of a block's successors does matter. Any graph is allowed, with unreachable blocks, parallel edges, edges to the
 * entry, cycles with several entries, and any number of exits, which are the blocks without successors. It may
 * have 16,777,216 blocks and as many edges.
 */
typedef struct tepui_cfg {
  /**
   * `sizeof(tepui_cfg)`.
   */
  size_t size;
  /**
   * At least 1.
   */
  uint32_t block_count;
  /**
   * The block that runs first.
   */
  uint32_t entry;
  /**
   * `block_count + 1` numbers that start at zero and never fall. The successors of block `b` are those from
   * `successors[successor_offsets[b]]` up to, and without, `successors[successor_offsets[b + 1]]`.
   */
  const uint32_t *successor_offsets;
  /**
   * The targets of the edges. A two-way branch has its true edge first, and a switch its default.
   * It may be null if there are no edges.
   */
  const uint32_t *successors;
  /**
   * Null, or the `TEPUI_CFG_BLOCK_` flags of each block.
   */
  const uint32_t *block_flags;
  /**
   * Null, or for each block `TEPUI_NO_BLOCK` or the block that follows the loop, if or switch that it heads.
   * `tepui_plan` says what this and the next mean to a plan.
   */
  const uint32_t *merge_blocks;
  /**
   * Null, or for each block `TEPUI_NO_BLOCK` or the continue block of the loop that it heads.
   */
  const uint32_t *continue_blocks;
} tepui_cfg;

/**
 * Where `tepui_cfg_analyze` puts its results. Each pointer may be null. Each array has room for `block_count` items,
 * and all but `order` are indexed by block.
 *
 * A loop here is a natural one, named by its header: a block that dominates the source of an edge into it. The loop
 * holds the header and every block that reaches such an edge without passing the header. So code on the way to a
 * `break` lies outside it, and a cycle with several entries is no loop. Merge and continue blocks play no part.
 */
typedef struct tepui_cfg_tables {
  /**
   * `sizeof(tepui_cfg_tables)`.
   */
  size_t size;
  /**
   * The reachable blocks in reverse postorder, then `TEPUI_NO_BLOCK` to the end.
   */
  uint32_t *order;
  /**
   * The nearest other block that lies on every path from the entry. The entry and unreachable blocks have
   * `TEPUI_NO_BLOCK`.
   */
  uint32_t *immediate_dominators;
  /**
   * The block's place in a preorder of the dominator tree, or 0xFFFFFFFF if it is unreachable.
   */
  uint32_t *subtree_starts;
  /**
   * The place after its subtree, or 0xFFFFFFFF. `a` dominates `b`, which may be `a`, exactly if
   * `subtree_starts[a] <= subtree_starts[b] && subtree_starts[b] < subtree_ends[a]`.
   */
  uint32_t *subtree_ends;
  /**
   * The header of the innermost loop that holds the block, or `TEPUI_NO_BLOCK`. A header has itself.
   */
  uint32_t *loop_headers;
  /**
   * For a header, the header of the next loop out. Otherwise, or if there is none, `TEPUI_NO_BLOCK`.
   */
  uint32_t *loop_parents;
  /**
   * How many loops hold the block.
   */
  uint32_t *loop_depths;
  /**
   * One number: 1 if every reachable cycle lies in a loop whose header is on it, and otherwise 0.
   */
  uint32_t *is_reducible;
} tepui_cfg_tables;

/**
 * What the driver's IR cannot express.
 */
typedef struct tepui_plan_options {
  /**
   * `sizeof(tepui_plan_options)`.
   */
  size_t size;
  /**
   * `TEPUI_PLAN_` flags. With both, a plan needs only if, else, loop, break and continue.
   */
  uint32_t flags;
  /**
   * Zero.
   */
  uint32_t reserved;
} tepui_plan_options;

/**
 * A graph as nested ifs, switches and loops: a flat list of steps that the driver replays, in order, with its own
 * builder. The `TEPUI_STEP_` constants say what to build for each. Its fields mean nothing to the caller.
 *
 *     0 -> 1       BLOCK 0; EDGE 0>1
 *     1 -> 2, 3    LOOP; BLOCK 1
 *     2 -> 1         IF_EDGE 1>2; EDGE 1>2; ELSE; EDGE 1>3; BREAK; END_IF
 *     3              BLOCK 2; EDGE 2>1; CONTINUE
 *                  END_LOOP; BLOCK 3
 *
 * What every plan keeps to:
 *
 * - It runs the same blocks and edges as the graph, in the same order. Each reachable block has one `BLOCK` step and
 *   each of its edges one `EDGE` step, parallel edges too. Unreachable blocks have none, and nothing is copied.
 * - Nothing follows a jump, a block without successors, or a construct whose end cannot be reached. The next step
 *   is then `ELSE`, `CASE`, `CONTINUE_CONSTRUCT` or an `END_`, or there is none.
 * - A loop's body ends in a jump on every path, and control never runs off the end of the plan.
 * - A jump that nesting cannot express goes by *routing variables*: at most two 32-bit unsigned locals, which the
 *   driver makes. They need no initial value, since each run sets one before it reads it.
 *
 * Phis: give each a variable or register, load it where its `BLOCK` begins, and store its source at each `EDGE`.
 * Afterwards, repair SSA form if `tepui_plan_info` says so, and turn all these variables into SSA values.
 *
 * Merge and continue blocks may be given for all headers, some or none. Each is obeyed, or `tepui_plan_create`
 * gives `TEPUI_ERROR_INVALID` and a message that names the header. Those of valid Vulkan SPIR-V can be obeyed.
 * Take a header as having edges to both of them, if they are reachable. It must then be their immediate dominator,
 * and its *construct* is what it dominates, less what its merge block leads to without passing the header.
 *
 * - A header heads a loop if an edge goes back to it, or if it has a continue block. Otherwise its merge block is
 *   that of its branch or switch. What an unreachable block names is ignored, and a named block may be unreachable.
 * - The merge block comes after the whole construct, outside the header's if, switch or loop, and in no other that
 *   began after the header but for an `IF_VARIABLE`. So invocations that parted at the header meet there.
 * - A loop holds exactly its construct, the code on the way to a `break` included. Its merge block must not lie on
 *   a cycle that the header begins.
 * - An arm of an if or switch holds all blocks of the construct that only its edge leads to. A block that several
 *   arms lead to, as in a fall-through, comes between the end of the if or switch and the merge block.
 * - A continue block, with the part of the loop that it dominates, comes last in the loop. It must dominate the
 *   sources of all back edges, and lead to no other part of the loop. A header may name itself, to have none.
 */
typedef struct tepui_plan {
  uint32_t index;
  uint32_t generation;
} tepui_plan;

/**
 * What a driver needs to know before it replays a plan, and after.
 */
typedef struct tepui_plan_info {
  /**
   * `sizeof(tepui_plan_info)`.
   */
  size_t size;
  uint32_t step_count;
  /**
   * The routing variables are numbered below this. It is 0, 1 or 2.
   */
  uint32_t variable_count;
  /**
   * The most ifs, switches and loops that are open at once, which sizes the builder's stack.
   */
  uint32_t depth;
  /**
   * 0 if each block still dominates all that it did: the blocks, their edges and their conditions. Otherwise 1,
   * and a value may no longer dominate its uses, although it is still computed before them on every run.
   */
  uint32_t needs_repair;
} tepui_plan_info;

/**
 * One step of a `tepui_plan`. A field that its kind does not name is `TEPUI_NO_BLOCK` for a block, and otherwise zero.
 */
typedef struct tepui_step {
  /**
   * `sizeof(tepui_step)`.
   */
  size_t size;
  /**
   * One of the `TEPUI_STEP_` constants. A later version gives a new kind or comparison only for a new option.
   */
  uint32_t kind;
  /**
   * A block of the graph. For an edge, its source.
   */
  uint32_t block;
  /**
   * The edge's place among the successors of `block`, from zero.
   */
  uint32_t successor;
  /**
   * The block that the edge goes to.
   */
  uint32_t target;
  /**
   * A routing variable.
   */
  uint32_t variable;
  /**
   * One of the `TEPUI_ROUTE_` constants.
   */
  uint32_t comparison;
  /**
   * A constant below 2^31.
   */
  uint32_t value;
  /**
   * Another routing variable.
   */
  uint32_t source;
} tepui_step;

/**
 * Words that a shader reads and writes in place. Several at one binding are the elements of an array.
 */
typedef struct tepui_buffer {
  /**
   * The descriptor set, or `TEPUI_PUSH_CONSTANTS`.
   */
  uint32_t set;
  uint32_t binding;
  /**
   * They may overlap no other buffer's.
   */
  uint32_t *words;
  size_t word_count;
} tepui_buffer;

/**
 * How a shader is run.
 */
typedef struct tepui_run_options {
  /**
   * `sizeof(tepui_run_options)`.
   */
  size_t size;
  /**
   * A power of two up to 128. The default is 8.
   */
  uint32_t subgroup_size;
  /**
   * `TEPUI_RUN_` flags.
   */
  uint32_t flags;
  /**
   * The work after which the run fails with `TEPUI_ERROR_LIMIT`. The default is 500 million.
   */
  uint64_t step_limit;
} tepui_run_options;

/**
 * One of the `TEPUI_RESOLVE_` operations.
 */
typedef uint32_t tepui_resolve;

/**
 * A slice and what is pending on it. Where a search finds none, it is all zeros.
 */
typedef struct tepui_pending_slice {
  uint32_t level;
  uint32_t layer;
  tepui_resolve operation;
} tepui_pending_slice;

/**
 * The call did its work.
 */
#define TEPUI_OK 0

/**
 * The context's memory is full. Destroy something, or reset the context, and it can be used again.
 */
#define TEPUI_ERROR_OUT_OF_MEMORY 1

/**
 * The input breaks a rule.
 */
#define TEPUI_ERROR_INVALID 2

/**
 * The input may be valid, but uses something that this version does not know.
 */
#define TEPUI_ERROR_UNSUPPORTED 3

/**
 * The input or the result passes a stated limit.
 */
#define TEPUI_ERROR_LIMIT 4

/**
 * An argument is wrong: a null pointer, an unknown name, a number out of range.
 */
#define TEPUI_ERROR_ARGUMENT 5

/**
 * A handle is zeroed, destroyed or stale.
 */
#define TEPUI_ERROR_HANDLE 6

/**
 * An output buffer is too short. The call has said how much it needs.
 */
#define TEPUI_ERROR_SHORT_BUFFER 7

/**
 * A fault in Tepui.
 */
#define TEPUI_ERROR_INTERNAL 8

/**
 * Nothing is pending.
 */
#define TEPUI_RESOLVE_NONE 0

/**
 * Bring the depth buffer up to date from the HiZ buffer.
 */
#define TEPUI_RESOLVE_DEPTH 1

/**
 * Bring the HiZ buffer up to date from the depth buffer.
 */
#define TEPUI_RESOLVE_HIZ 2

/**
 * Clear the depth buffer.
 */
#define TEPUI_RESOLVE_DEPTH_CLEAR 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The version of the library, in the form of `TEPUI_VERSION`.
 */
uint32_t tepui_version(void);

/**
 * Makes a context. `options` may be null.
 */
tepui_status tepui_context_create(const struct tepui_context_options *options,
                                  struct tepui_context **context);

/**
 * Frees a context and all that is in it. It must not be used again. Null is allowed.
 */
void tepui_context_destroy(struct tepui_context *context);

/**
 * Destroys every module and analysis, and keeps their memory for the next ones.
 */
tepui_status tepui_context_reset(struct tepui_context *context);

/**
 * The most bytes that were in use at once since the context was made, without the context itself. Zero for null.
 */
size_t tepui_context_peak_memory(const struct tepui_context *context);

/**
 * The bytes that are in use now, without the context itself. Zero for null.
 */
size_t tepui_context_used_memory(const struct tepui_context *context);

/**
 * The cause and the place of the last failure in this context, in English, or "" if there was none.
 *
 * It is never null, and lasts until the next call with the context.
 */
const char *tepui_context_message(struct tepui_context *context);

/**
 * Reads and checks SPIR-V of either byte order. The module does not keep `words`. `options` may be null.
 */
tepui_status tepui_module_read(struct tepui_context *context,
                               const uint32_t *words,
                               size_t word_count,
                               const struct tepui_module_options *options,
                               struct tepui_module *module);

/**
 * Copies a module, or with `options` one function and what it uses, into `target`, which may be `context` itself.
 *
 * `options` may be null, and its `entry_name` may be any function's. `copy` is a handle of `target`, which also has
 * the message of a failure. No other thread may use either context meanwhile.
 */
tepui_status tepui_module_clone(struct tepui_context *context,
                                struct tepui_module module,
                                const struct tepui_module_options *options,
                                struct tepui_context *target,
                                struct tepui_module *copy);

/**
 * Gives back the memory of what passes have removed from a module, unless a newer module lies above it.
 *
 * It needs room for one copy meanwhile, and leaves the module as it was if there is none. The module's analyses
 * go stale.
 */
tepui_status tepui_module_compact(struct tepui_context *context,
                                  struct tepui_module module);

/**
 * Frees a module and its analyses. Memory is reused once what was made after it has gone too.
 */
tepui_status tepui_module_destroy(struct tepui_context *context, struct tepui_module module);

/**
 * Gives the specialization constant `id` these bits, as `VkSpecializationInfo` would.
 *
 * An id that the module lacks is ignored, as in Vulkan. The module's analyses go stale.
 */
tepui_status tepui_module_specialize(struct tepui_context *context,
                                     struct tepui_module module,
                                     uint32_t id,
                                     uint64_t bits);

/**
 * Gives every remaining specialization constant its default. The module's analyses go stale.
 */
tepui_status tepui_module_freeze_specializations(struct tepui_context *context, struct tepui_module module);

/**
 * Runs a pass or a pipeline by the name that `tepui opt --passes` takes, such as "prepare".
 *
 * `changed` may be null. The module's analyses go stale. If the pass itself fails, the module can
 * only be destroyed.
 */
tepui_status tepui_module_run_pass(struct tepui_context *context,
                                   struct tepui_module module,
                                   const char *name,
                                   bool *changed);

/**
 * Writes a module as SPIR-V in the host's byte order, and sets `word_count` to its length.
 *
 * If `capacity` words are too few, it sets only `word_count` and gives `TEPUI_ERROR_SHORT_BUFFER`. `words` may be
 * null where `capacity` is zero.
 */
tepui_status tepui_module_write(struct tepui_context *context,
                                struct tepui_module module,
                                uint32_t *words,
                                size_t capacity,
                                size_t *word_count);

/**
 * Counts the functions that have a body. After "prepare", a shader usually has one for each entry point.
 */
tepui_status tepui_module_count_functions(struct tepui_context *context,
                                          struct tepui_module module,
                                          uint32_t *count);

/**
 * Fills in the preset "generic", "gen9", "gen11", "gen12" or "xe-hpg". Another name gives `TEPUI_ERROR_ARGUMENT`.
 */
tepui_status tepui_target_get_preset(const char *name,
                                     struct tepui_target *target);

/**
 * Says what hardware the later passes and analyses of a module, and of its later clones, are for.
 *
 * Null means "generic", which a new module has. The module's analyses go stale.
 */
tepui_status tepui_module_set_target(struct tepui_context *context,
                                     struct tepui_module module,
                                     const struct tepui_target *target);

/**
 * Starts to analyze a function, by a number below `tepui_module_count_functions`. Run "prepare" first.
 *
 * Each answer is worked out when it is first asked for, so a query can run out of memory.
 */
tepui_status tepui_analysis_create(struct tepui_context *context,
                                   struct tepui_module module,
                                   uint32_t function,
                                   struct tepui_analysis *analysis);

/**
 * Frees an analysis.
 */
tepui_status tepui_analysis_destroy(struct tepui_context *context, struct tepui_analysis analysis);

/**
 * Gives the function's name as an entry point, in the source or for linking, or null if it has none.
 */
tepui_status tepui_analysis_get_name(struct tepui_context *context,
                                     struct tepui_analysis analysis,
                                     const char **name);

/**
 * Counts the function's loops.
 */
tepui_status tepui_analysis_count_loops(struct tepui_context *context,
                                        struct tepui_analysis analysis,
                                        uint32_t *count);

/**
 * Describes a loop. Each comes before those inside it.
 */
tepui_status tepui_analysis_get_loop(struct tepui_context *context,
                                     struct tepui_analysis analysis,
                                     uint32_t number,
                                     struct tepui_loop *result);

/**
 * Counts the function's dynamic indices.
 */
tepui_status tepui_analysis_count_indices(struct tepui_context *context,
                                          struct tepui_analysis analysis,
                                          uint32_t *count);

/**
 * Describes a dynamic index. They are in the order of the code.
 */
tepui_status tepui_analysis_get_index(struct tepui_context *context,
                                      struct tepui_analysis analysis,
                                      uint32_t number,
                                      struct tepui_index *result);

/**
 * Counts the operands of the function's arithmetic instructions.
 */
tepui_status tepui_analysis_count_operands(struct tepui_context *context,
                                           struct tepui_analysis analysis,
                                           uint32_t *count);

/**
 * Describes an operand. They are in the order of the code.
 */
tepui_status tepui_analysis_get_operand(struct tepui_context *context,
                                        struct tepui_analysis analysis,
                                        uint32_t number,
                                        struct tepui_operand *result);

/**
 * Gives the range of one component of a value in a block that its definition dominates, given the conditions that
 * lead there.
 */
tepui_status tepui_analysis_get_range(struct tepui_context *context,
                                      struct tepui_analysis analysis,
                                      uint32_t value,
                                      uint32_t component,
                                      uint32_t block,
                                      struct tepui_range *result);

/**
 * Finds the dominator tree and the loop forest, in O(edges log blocks). It keeps no memory.
 */
tepui_status tepui_cfg_analyze(struct tepui_context *context,
                               const struct tepui_cfg *cfg,
                               const struct tepui_cfg_tables *tables);

/**
 * Makes the plan of a graph, in O(edges log blocks). `options` may be null.
 */
tepui_status tepui_plan_create(struct tepui_context *context,
                               const struct tepui_cfg *cfg,
                               const struct tepui_plan_options *options,
                               struct tepui_plan *plan);

/**
 * Frees a plan.
 */
tepui_status tepui_plan_destroy(struct tepui_context *context, struct tepui_plan plan);

/**
 * Describes a plan as a whole.
 */
tepui_status tepui_plan_get_info(struct tepui_context *context,
                                 struct tepui_plan plan,
                                 struct tepui_plan_info *result);

/**
 * Gives a step, by a number below `step_count`, in constant time.
 */
tepui_status tepui_plan_get_step(struct tepui_context *context,
                                 struct tepui_plan plan,
                                 uint32_t number,
                                 struct tepui_step *result);

/**
 * Runs one workgroup of the first entry point, with specialization constants at their defaults.
 *
 * `options` may be null. Undefined behaviour, such as an access out of range, gives `TEPUI_ERROR_INVALID`, and an
 * instruction that the interpreter does not know `TEPUI_ERROR_UNSUPPORTED`. The buffers then hold what was written
 * until that point.
 */
tepui_status tepui_module_interpret(struct tepui_context *context,
                                    struct tepui_module module,
                                    const struct tepui_buffer *buffers,
                                    size_t buffer_count,
                                    const struct tepui_run_options *options);

/**
 * Gives the bytes that a map needs: two bits a slice, and a few dozen more.
 */
tepui_status tepui_resolve_map_size(uint32_t levels, uint32_t layers, size_t *size);

/**
 * Makes a map with nothing pending in `memory`, which may have any alignment.
 *
 * With fewer bytes than `tepui_resolve_map_size` gives, the status is `TEPUI_ERROR_OUT_OF_MEMORY`.
 */
tepui_status tepui_resolve_map_create(void *memory,
                                      size_t size,
                                      uint32_t levels,
                                      uint32_t layers,
                                      struct tepui_resolve_map **map);

/**
 * Makes `operation` the one that is pending on a slice, in place of any other, in constant time.
 */
tepui_status tepui_resolve_map_set(struct tepui_resolve_map *map,
                                   uint32_t level,
                                   uint32_t layer,
                                   tepui_resolve operation);

/**
 * Gives what is pending on a slice, or `TEPUI_RESOLVE_NONE`, in constant time.
 */
tepui_status tepui_resolve_map_get(const struct tepui_resolve_map *map,
                                   uint32_t level,
                                   uint32_t layer,
                                   tepui_resolve *operation);

/**
 * Leaves nothing pending on a slice, whether or not something was.
 */
tepui_status tepui_resolve_map_remove(struct tepui_resolve_map *map, uint32_t level, uint32_t layer);

/**
 * Leaves nothing pending on any slice.
 */
tepui_status tepui_resolve_map_clear(struct tepui_resolve_map *map);

/**
 * Of the pending slices in a range of levels and layers, finds the one with the lowest level, and then the lowest
 * layer. If there is none, its operation is `TEPUI_RESOLVE_NONE`. A count may be `TEPUI_REMAINING`.
 */
tepui_status tepui_resolve_map_find(const struct tepui_resolve_map *map,
                                    uint32_t first_level,
                                    uint32_t level_count,
                                    uint32_t first_layer,
                                    uint32_t layer_count,
                                    struct tepui_pending_slice *slice);

/**
 * Moves `slice` on to the next one that is pending, by level and then by layer. The map may change between calls.
 *
 * A slice whose operation is `TEPUI_RESOLVE_NONE` stands before the first and after the last, so start from zeros.
 */
tepui_status tepui_resolve_map_next(const struct tepui_resolve_map *map,
                                    struct tepui_pending_slice *slice);

/**
 * Not defined by Tepui: the host may define it. It is called on a fault in Tepui that no status can report,
 * with the place in Tepui's source (`file` has `file_length` bytes and no zero). If the host has none, or it
 * returns, the process aborts. On bare metal it spins.
 */
extern void tepui_fault_report(const char *file, size_t file_length, uint32_t line);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TEPUI_H */


