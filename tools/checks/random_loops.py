"""Seeded C functions with loops, in every integer type and near the ends of each.

A function may overflow or never end on some arguments. Every iteration calls `use`, so a run can be stopped.
"""

import random

TYPES = {
    "signed char": (-(2**7), 2**7 - 1),
    "unsigned char": (0, 2**8 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**63), 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
}
COMMON_TYPES = [*TYPES, "int", "int", "int", "unsigned"]


class Function:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters = 0

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def constant(self, kind: str) -> str:
        (least, most), small = TYPES[kind], self.random.randrange(100)
        value = self.random.choice([0, 1, small, small, 10 * small, -small, least + small, most - small, most])
        return f"({kind}){value % 2**64}ul"

    def value(self, kind: str, outer: list[str]) -> str:
        name, small = self.pick("a", "b", "c", *outer, *outer), self.random.randrange(1, 60)
        variable = f"({kind}){name}"
        bounded = self.pick(
            f"({variable} & {small})",
            f"({variable} % {small})",
            f"({variable} < {small} ? {variable} : {small})",
            f"(unsigned char){name}",
            f"({variable} + {small})",
        )
        return self.pick(self.constant(kind), self.constant(kind), variable, bounded)

    def step(self, counter: str, is_up: bool) -> str:
        sign, size = "+" if is_up else "-", self.random.choice([1, 1, 1, 2, 3, 4, 7, 16])
        unusual = self.pick(
            f"{counter} {sign}= (c & 3) + 1",
            f"{counter} {sign}= next() & 1 ? 1 : 2",
            f"{counter} {sign}= (int)c",
            f"{counter} {'-' if is_up else '+'}= {size}",
            f"{counter} {self.pick('*= 3', '<<= 1') if is_up else self.pick('/= 3', '>>= 1')}",
        )
        return unusual if self.random.random() < 0.25 else f"{counter} {sign}= {size}"

    def test(self, counter: str, kind: str, is_up: bool, outer: list[str]) -> str:
        side = self.pick(*[counter] * 9, f"{counter} + 2", f"2 * {counter}", f"({self.pick(*TYPES)}){counter}")
        order = "<" if is_up else ">"
        relation = self.pick(order, order, order, order + "=", "!=", self.pick("<", ">", "=="))
        return f"{side} {relation} {self.value(self.pick(kind, kind, kind, *COMMON_TYPES[-2:]), outer)}"

    def loop(self, outer: list[str]) -> str:
        self.counters += 1
        counter, other = f"i{self.counters}", f"j{self.counters}"
        kind, is_up = self.pick(*COMMON_TYPES), self.random.random() < 0.65
        start = f"{kind} {counter} = {self.value(kind, outer)}, {other} = {self.value(kind, outer)};"
        test, step = self.test(counter, kind, is_up, outer), self.step(counter, is_up)
        second_test = self.test(self.pick(counter, other), kind, is_up, outer)
        test = self.pick(
            *[test] * 9, f"{test} && {second_test}", f"{test} || {second_test}", f"{counter} {'><'[is_up]} {other}"
        )
        step += ", " + self.step(other, self.random.random() < 0.5)
        leave = self.pick("break", "return")
        extra = self.pick(
            *[""] * 6,
            f"if (!({second_test})) {leave};",
            f"if (next() & 1) {{ if (!({second_test})) {leave}; }}",
            f"switch ({counter}) {{ case 5: use(0); break; case {self.random.randrange(6, 90)}: return; }}",
            "if (next() & 1) continue;",
        )
        inner = self.loop([*outer, counter]) if len(outer) < 2 and self.random.random() < 0.2 else ""
        body = f"use({counter}); {extra} {inner}"
        loop = self.pick(*[f"for (; {test}; {step}) {{ {body} }}"] * 3, f"do {{ {body} }} while ({step}, {test});")
        guard = self.pick("", "", "", "if (a > 0 && a < 100)", "if ((unsigned)b < 1000)", "if (a < b)")
        return f"{guard} {{ {start} {loop} }}"


def source(seeds: range) -> str:
    """Defines `fSEED(long, long, long)` for each seed, and `functions`, a list of them that ends with null."""
    lines = ["void use(long);", "long next(void);"]
    lines += [f"static void f{seed}(long a, long b, long c) {{ {Function(seed).loop([])} }}" for seed in seeds]
    names = "".join(f"f{seed}, " for seed in seeds)
    return "\n".join([*lines, f"void (*const functions[])(long, long, long) = {{{names}0}};", ""])
