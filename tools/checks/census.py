"""Counts what a module holds, in terms that reading and writing it must preserve.

A writer may renumber ids, reorder blocks, drop unreachable code, expand decoration groups, say a repeated
thing once and place line and scope instructions anew. None of that lowers a count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from meaning.module import Instruction, statements

# Two of these with equal operands and decorations are the same thing. Structs are told apart by id.
INTERCHANGEABLE = re.compile("Type(?!Struct)|Constant|Undef|String|ExtInstImport")
ANNOTATION = re.compile("(Member)?(Name|Decorate)")
POSITIONS = "Line", "NoLine", "DebugLine", "DebugNoLine", "DebugScope", "DebugNoScope"
# These name blocks or functions without leading to them.
MENTIONS = re.compile("Phi|LoopMerge|SelectionMerge|Debug(?!Printf)")
# These compute nothing at the line that they stand under.
PLACELESS = re.compile("Label|Variable|Undef|Branch|Return$|Unreachable|FunctionEnd|" + MENTIONS.pattern)


def name(instruction: Instruction) -> str:
    """The opcode, or the inner name of an extended instruction."""
    return instruction.args[1] if instruction.op.startswith("ExtInst") and instruction.type else instruction.op


def sections(text: str) -> tuple[list[Instruction], dict[str, list[Instruction]], dict[str, str]]:
    """The module-level instructions, those of each function header and block, and each function's first block."""
    head: list[Instruction] = []
    parts: dict[str, list[Instruction]] = {}
    first_blocks: dict[str, str] = {}
    part, function = head, ""
    for instruction in statements(text):
        if instruction.op in ("Function", "Label"):
            part = parts[instruction.result] = []
        if instruction.op == "Function":
            function = instruction.result
        elif instruction.op == "Label":
            first_blocks.setdefault(function, instruction.result)
        if instruction.op == "FunctionEnd":
            part = head
        else:
            (head if instruction.op == "Undef" else part).append(instruction)
    return head, parts, first_blocks


def reachable(head: list[Instruction], parts: dict[str, list[Instruction]], first_blocks: dict[str, str]) -> set[str]:
    """The functions and blocks that an entry point or an exported function can lead to."""
    work = [i.args[1] for i in head if i.op == "EntryPoint"]
    work += [i.args[0] for i in head if i.op == "Decorate" and i.args[-1] in ("Export", "LinkOnceODR")]
    found: set[str] = set()
    while work:
        if (part := work.pop()) in parts and part not in found:
            found.add(part)
            work.append(first_blocks.get(part, ""))
            work += [word for i in parts[part] if not MENTIONS.match(name(i)) for word in i.args]
    return found


def without_groups(head: list[Instruction]) -> Iterator[Instruction]:
    """The module-level instructions, with the decorations of each group given to its targets."""
    groups = {i.result for i in head if i.op == "DecorationGroup"}
    for instruction in head:
        op, result, _, args = instruction
        if op in ("GroupDecorate", "GroupMemberDecorate"):
            step, prefix = (1, "") if op == "GroupDecorate" else (2, "Member")
            for held in (i for i in head if i.op.startswith("Decorate") and i.args[0] == args[0]):
                for at in range(1, len(args), step):
                    yield Instruction(prefix + held.op, "", "", args[at : at + step] + held.args[1:])
        elif result not in groups and not (ANNOTATION.match(op) and args[0] in groups):
            yield instruction


def declarations(head: list[Instruction], dropped: set[str]) -> Counter[str]:
    """Each distinct module-level instruction, apart from the names and decorations of `dropped` ids."""
    decorations: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for instruction in head:
        if instruction.op.startswith("Decorate"):
            decorations[instruction.args[0]].add(tuple(instruction.args[1:]))
    originals: dict[object, str] = {}
    same: dict[str, str] = {}
    for op, result, kind, args in head:
        if result and INTERCHANGEABLE.match(op):
            key = op, frozenset(decorations[result]), *(same.get(word, word) for word in (kind, *args))
            same[result] = originals.setdefault(key, result)
    distinct = set()
    for instruction in head:
        op, result, _, args = instruction
        what = name(instruction)
        if what in POSITIONS or (ANNOTATION.match(op) and args[0] in dropped):
            continue
        if "Decorate" in op:
            what += " " + args[2 if op.startswith("Member") else 1]
        distinct.add((what, *(same.get(word, word) for word in ([result] if result else args))))
    return Counter(what for what, *_ in distinct)


def positions(block: list[Instruction], constants: dict[str, str]) -> Iterator[str]:
    """The source lines that the block's work stands under, and whether any of it has a scope."""
    current: dict[str, str] = {}
    for instruction in block:
        what, args = name(instruction), instruction.args
        if what == "Line":
            current[what] = f"Line {args[1]}"
        elif what == "DebugLine":
            current[what] = f"DebugLine {constants[args[3]]}"
        elif what == "DebugScope":
            current[what] = what
        elif what in POSITIONS:
            current.pop(what.replace("No", ""), None)
        elif not PLACELESS.match(what):
            yield from current.values()


def census(text: str) -> Counter[str]:
    """The counts for a module given as `spirv-dis --raw-id` text."""
    head, parts, first_blocks = sections(text)
    live = reachable(head, parts, first_blocks)
    dropped = {i.result for part in parts.keys() - live for i in parts[part]}
    constants = {i.result: i.args[0] for i in head if i.op == "Constant"}
    counts = declarations(list(without_groups(head)), dropped)
    counts.update(name(i) for part in live for i in parts[part] if name(i) not in POSITIONS)
    counts.update({position for part in live for position in positions(parts[part], constants)})
    return counts
