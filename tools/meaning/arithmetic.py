"""Tables of the operations that are modelled. Raising ArithmeticError or ValueError makes a result undefined."""

import math
import operator
import re
import struct
from collections.abc import Callable, Iterable, Sequence

from .values import Value

Table = dict[str, Callable[..., Value]]


def only_if(defined: bool, value: Value) -> Value:
    if not defined:
        raise ValueError
    return value


def signed(value: Value, width: int) -> Value:
    if type(value) is tuple:
        return tuple(signed(part, width) for part in value)
    return value - (value >> (width - 1) << width) if type(value) is int else value


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def clamp(x: Value, low: Value, high: Value) -> Value:
    return only_if(low <= high, min(max(x, low), high))


def smooth_step(low: float, high: float, x: float) -> Value:
    t = clamp((x - low) / (high - low), 0, 1)
    return only_if(low < high, t * t * (3 - 2 * t))


def field(width: int, base: int, offset: int, count: int) -> Value:
    return only_if(offset + count <= width, base >> offset & (1 << count) - 1)


def dot(a: Iterable[Value], b: Iterable[Value]) -> Value:
    return sum(x * y for x, y in zip(a, b, strict=True))


def scaled(vector: Sequence[Value], factor: Value) -> Value:
    return tuple(x * factor for x in vector)


def minus(a: Sequence[Value], b: Sequence[Value]) -> Value:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def transform(matrix: Sequence[Value], vector: Sequence[Value]) -> Value:
    return tuple(dot(row, vector) for row in zip(*matrix, strict=True))


def refract(incident: Value, normal: Value, eta: Value) -> Value:
    cosine = dot(normal, incident)
    k = 1 - eta[0] ** 2 * (1 - cosine**2)
    if k < 0:
        return scaled(incident, 0)
    return minus(scaled(incident, eta[0]), scaled(normal, eta[0] * cosine + math.sqrt(k)))


def cofactor(matrix: Value, column: int, row: int) -> Value:
    minor = [c[:row] + c[row + 1 :] for c in matrix[:column] + matrix[column + 1 :]]
    return (-1) ** (column + row) * determinant(minor)


def determinant(matrix: Value) -> Value:
    return sum(x * cofactor(matrix, 0, row) for row, x in enumerate(matrix[0])) if matrix else 1


def inverse(matrix: Value) -> Value:
    size, factor = range(len(matrix)), 1 / determinant(matrix)
    return tuple(tuple(cofactor(matrix, row, column) * factor for row in size) for column in size)


def pack_norm(vector: Value, is_signed: bool) -> int:
    bits = 32 // len(vector)
    top = (1 << bits - is_signed) - 1
    return sum(round(clamp(x, -is_signed, 1) * top) % (1 << bits) << bits * i for i, x in enumerate(vector))


def unpack_norm(word: int, bits: int, is_signed: bool) -> Value:
    parts = tuple(field(32, word, at, bits) for at in range(0, 32, bits))
    return tuple(max(x / ((1 << bits - is_signed) - 1), -1) for x in (signed(parts, bits) if is_signed else parts))


def each(names: str, function: Callable[..., Value]) -> Table:
    return dict.fromkeys(names.split(), function)


COMPARISONS: Table = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
FROM_MATH = "Ceil Floor Trunc Sqrt Exp Log Log2 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh"

# Applied to each component.
LANEWISE: Table = {
    **{p + name: f for p in ("I", "U", "S", "FOrd", "FUnord", "Logical") for name, f in COMPARISONS.items()},
    **{name: getattr(math, name.lower()) for name in FROM_MATH.split()},
    **each("IAdd FAdd", operator.add),
    **each("ISub FSub", operator.sub),
    **each("IMul FMul VectorTimesScalar MatrixTimesScalar", operator.mul),
    **each("UMod SMod FMod", operator.mod),
    **each("SNegate FNegate", operator.neg),
    **each("BitwiseAnd LogicalAnd", operator.and_),
    **each("BitwiseOr LogicalOr", operator.or_),
    **each("FAbs SAbs", abs),
    **each("FSign SSign", lambda x: (x > 0) - (x < 0)),
    **each("FMin NMin UMin SMin FMin3AMD UMin3AMD SMin3AMD", min),
    **each("FMax NMax UMax SMax FMax3AMD UMax3AMD SMax3AMD", max),
    **each("FClamp NClamp UClamp SClamp", clamp),
    **each("ConvertSToF ConvertUToF UConvert SConvert FConvert", lambda x: x),
    **each("FindUMsb FindSMsb", lambda x: max(x, ~x).bit_length() - 1),
    "FindILsb": lambda x: (x & -x).bit_length() - 1,
    "BitCount": lambda x: x.bit_count(),
    "BitwiseXor": operator.xor,
    "Not": operator.inv,
    "LogicalNot": operator.not_,
    "UDiv": operator.floordiv,
    "SDiv": quotient,
    "SRem": lambda a, b: a - b * quotient(a, b),
    "FDiv": operator.truediv,
    "FRem": math.fmod,
    "IsNan": math.isnan,
    "IsInf": math.isinf,
    "Round": lambda x: only_if(x % 1 != 0.5, round(x)),
    "RoundEven": round,
    "Fract": lambda x: x - math.floor(x),
    "Radians": math.radians,
    "Degrees": math.degrees,
    "Atan2": lambda y, x: only_if(bool(x or y), math.atan2(y + 0.0, x)),
    "Exp2": lambda x: 2.0**x,
    "Pow": lambda x, y: only_if(x > 0 or x == 0 < y, math.pow(x, y)),
    "InverseSqrt": lambda x: 1 / math.sqrt(x),
    "Ldexp": lambda x, power: math.ldexp(x, signed(power, 32)),
    "Fma": lambda a, b, c: a * b + c,
    "FMix": lambda a, b, t: a * (1 - t) + b * t,
    "Step": lambda edge, x: x >= edge,
    "SmoothStep": smooth_step,
    "QuantizeToF16": lambda x: struct.unpack("e", struct.pack("e", x))[0] * (abs(x) >= 2**-14),
}

# Applied to each component, after the width of the result.
SIZED: Table = {
    "ShiftLeftLogical": lambda width, x, by: x << only_if(by < width, by),
    **each("ShiftRightLogical ShiftRightArithmetic", lambda width, x, by: x >> only_if(0 <= by < width, by)),
    "ConvertFToU": lambda width, x: only_if(-1 < x < 2**width, x),
    "ConvertFToS": lambda width, x: only_if(-(2 ** (width - 1)) <= x < 2 ** (width - 1), x),
    "BitReverse": lambda width, x: int(f"{x:0{width}b}"[::-1], 2),
    "BitFieldUExtract": field,
    "BitFieldSExtract": lambda width, x, at, count: count and signed(field(width, x, at, count), count),
    "BitFieldInsert": lambda width, x, y, at, count: x ^ field(width, x ^ y << at, at, count) << at,
}

# Applied to each component likewise, giving a struct of two results.
PAIRED: Table = {
    "IAddCarry": lambda width, a, b: (a + b, a + b >> width),
    "ISubBorrow": lambda width, a, b: (a - b, a < b),
    **each("UMulExtended SMulExtended", lambda width, a, b: (a * b, a * b >> width)),
    "ModfStruct": lambda _, x: math.modf(x),
    "FrexpStruct": lambda _, x: math.frexp(x),
}

# Applied to whole operands. A scalar is given as a vector of one.
WHOLE: Table = {
    "Any": any,
    "All": all,
    "Dot": dot,
    "MatrixTimesVector": transform,
    "VectorTimesMatrix": lambda v, m: tuple(dot(v, column) for column in m),
    "MatrixTimesMatrix": lambda a, b: tuple(transform(a, column) for column in b),
    "OuterProduct": lambda a, b: tuple(scaled(a, y) for y in b),
    "Transpose": lambda m: tuple(zip(*m, strict=True)),
    "Determinant": determinant,
    "MatrixInverse": inverse,
    "Length": lambda v: math.hypot(*v),
    "Distance": math.dist,
    "Normalize": lambda v: scaled(v, 1 / math.hypot(*v)),
    "Cross": lambda a, b: tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)),
    "Reflect": lambda i, n: minus(i, scaled(n, 2 * dot(n, i))),
    "Refract": refract,
    "FaceForward": lambda n, i, reference: scaled(n, 1 if dot(reference, i) < 0 else -1),
    "PackHalf2x16": lambda v: struct.unpack("<I", struct.pack("<2e", *v)),
    "UnpackHalf2x16": lambda x: struct.unpack("<2e", struct.pack("<I", *x)),
    **each("PackUnorm4x8 PackUnorm2x16", lambda v: pack_norm(v, False)),
    **each("PackSnorm4x8 PackSnorm2x16", lambda v: pack_norm(v, True)),
    "UnpackUnorm4x8": lambda x: unpack_norm(x[0], 8, False),
    "UnpackSnorm4x8": lambda x: unpack_norm(x[0], 8, True),
    "UnpackUnorm2x16": lambda x: unpack_norm(x[0], 16, False),
    "UnpackSnorm2x16": lambda x: unpack_norm(x[0], 16, True),
}

SIGNED = re.compile("S[A-Z]|ConvertSToF|ShiftRightArithmetic|FindSMsb")

FLOAT_FORMATS = {16: "e", 32: "f", 64: "d"}


def rounded(x: float, width: int) -> float:
    try:
        return float(struct.unpack("<" + FLOAT_FORMATS[width], struct.pack("<" + FLOAT_FORMATS[width], x))[0])
    except OverflowError:
        return math.copysign(math.inf, x)
