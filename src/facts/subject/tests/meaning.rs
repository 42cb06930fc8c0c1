//! What the header says of each operation, written out apart from the way that the library spells it.

use crate::host::abi::*;
use crate::op::{Format, Op, Scalar, evaluate};

const HALF: Scalar = Scalar::float(16);
const ONE: u64 = 0x3C00;

/// Each source is its width and its bits. `any` stands where the header allows any value.
pub fn meaning(value: &tepui_host_value, sources: &[(u32, u64)], any: u64) -> u64 {
    let result = match value.op {
        TEPUI_OP_UNKNOWN if value.flags & TEPUI_HOST_UNSIGNED_BOUNDS != 0 => Some(any.clamp(value.min, value.max)),
        TEPUI_OP_UNKNOWN | TEPUI_OP_UNDEFINED => None,
        TEPUI_OP_CONSTANT => Some(value.constant),
        TEPUI_OP_FEQ..TEPUI_OP_UCONVERT | TEPUI_OP_FCONVERT.. => of_floats(value, sources, any),
        _ => of_integers(value, sources).map(|it| it as u64),
    };
    result.unwrap_or(any) & Scalar::int(value.bits as u8).mask()
}

fn of_integers(value: &tepui_host_value, sources: &[(u32, u64)]) -> Option<i64> {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| sources.get(at).map_or(0, |it| it.1 as i64));
    let [x, y, z] = [0, 1, 2].map(|at| sources.get(at).map_or(0, |it| Scalar::int(it.0 as u8).signed(it.1)));
    let (bits, is_masked) = (i64::from(value.bits), value.flags & TEPUI_HOST_MASKED != 0);
    let count = |count: i64| if is_masked { Some(count % bits) } else { (count < bits).then_some(count) };
    let highest = |it: i64| 63 - i64::from(it.leading_zeros());
    Some(match value.op {
        TEPUI_OP_COPY | TEPUI_OP_UCONVERT => a,
        TEPUI_OP_SCONVERT => x,
        TEPUI_OP_SELECT => [c, b][usize::from(a != 0)],
        TEPUI_OP_IADD => a + b,
        TEPUI_OP_ISUB => a - b,
        TEPUI_OP_IMUL => a * b,
        TEPUI_OP_INEG => -a,
        TEPUI_OP_SABS => x.abs(),
        TEPUI_OP_SSIGN => x.signum(),
        TEPUI_OP_UDIV..=TEPUI_OP_SMOD if b == 0 => {
            (value.flags & TEPUI_HOST_ZERO_DIVISOR_GIVES_ZERO != 0).then_some(0)?
        }
        TEPUI_OP_UDIV => a / b,
        TEPUI_OP_UMOD => a % b,
        TEPUI_OP_SDIV..=TEPUI_OP_SMOD if (x, y) == (-1 << (bits - 1), -1) => return None,
        TEPUI_OP_SDIV => x / y,
        TEPUI_OP_SREM => x % y,
        TEPUI_OP_SMOD => (x % y + y) % y,
        TEPUI_OP_UMIN => a.min(b),
        TEPUI_OP_UMAX => a.max(b),
        TEPUI_OP_SMIN => x.min(y),
        TEPUI_OP_SMAX => x.max(y),
        TEPUI_OP_UCLAMP => (b <= c).then(|| a.clamp(b, c))?,
        TEPUI_OP_SCLAMP => (y <= z).then(|| x.clamp(y, z))?,
        TEPUI_OP_AND => a & b,
        TEPUI_OP_OR => a | b,
        TEPUI_OP_XOR => a ^ b,
        TEPUI_OP_NOT => !a,
        TEPUI_OP_SHL => a << count(b)?,
        TEPUI_OP_USHR => a >> count(b)?,
        TEPUI_OP_SSHR => x >> count(b)?,
        TEPUI_OP_UBIT_EXTRACT | TEPUI_OP_SBIT_EXTRACT => {
            let (b, c) = if is_masked { (b % bits, (c % bits).min(bits - b % bits)) } else { (b, c) };
            let field = (b + c <= bits).then(|| a >> b & ((1 << c) - 1))?;
            if value.op == TEPUI_OP_SBIT_EXTRACT && c != 0 { Scalar::int(c as u8).signed(field as u64) } else { field }
        }
        TEPUI_OP_BIT_INSERT => (c + d <= bits).then(|| a ^ (a ^ b << c) & ((1 << d) - 1) << c)?,
        TEPUI_OP_BIT_REVERSE => a.reverse_bits() >> (64 - bits),
        TEPUI_OP_BIT_COUNT => a.count_ones().into(),
        TEPUI_OP_FIND_LSB => highest(a & -a),
        TEPUI_OP_UFIND_MSB => highest(a),
        TEPUI_OP_SFIND_MSB => highest(x.max(!x)),
        TEPUI_OP_ALL => -i64::from(sources.iter().all(|it| it.1 != 0)),
        TEPUI_OP_ANY => -i64::from(sources.iter().any(|it| it.1 != 0)),
        op => {
            let tests = [a == b, a != b, a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y];
            -i64::from(tests[(op - TEPUI_OP_IEQ) as usize])
        }
    })
}

/// Rounding is left to the evaluator.
fn of_floats(value: &tepui_host_value, sources: &[(u32, u64)], any: u64) -> Option<u64> {
    let (args, has): (std::vec::Vec<u64>, _) =
        (sources.iter().map(|it| it.1).collect(), |flag| value.flags & flag != 0);
    let apply = |op, args: &[u64]| evaluate(op, HALF, HALF, args);
    let number = |bits| f64::from_bits(evaluate(Op::FConvert, Scalar::float(64), HALF, &[bits]).unwrap());
    let (a, b) = (number(args[0]), number(args[args.len() - 1]));
    let (int, source) = (Scalar::int(value.bits as u8), Scalar::int(sources[0].0 as u8));
    let truth = |truth: bool| Some(u64::from(truth).wrapping_neg());
    let is_nan_kept = args.iter().any(|&it| Format::HALF.is_nan(it)) && !has(TEPUI_HOST_DROP_NAN) && any & 1 == 0;
    let extreme = |op| apply(op, &args).map(|it| if is_nan_kept { Format::HALF.nan() } else { it });
    let result = match value.op {
        TEPUI_OP_FEQ..=TEPUI_OP_FGE if a.is_nan() || b.is_nan() => return truth(has(TEPUI_HOST_UNORDERED)),
        op @ TEPUI_OP_FEQ..=TEPUI_OP_FGE => {
            return truth([a == b, a != b, a < b, a <= b, a > b, a >= b][(op - TEPUI_OP_FEQ) as usize]);
        }
        TEPUI_OP_IS_NAN => return truth(a.is_nan()),
        TEPUI_OP_IS_INF => return truth(a.is_infinite()),
        TEPUI_OP_F_TO_U => return evaluate(Op::FToU, int, HALF, &args),
        TEPUI_OP_F_TO_S => return evaluate(Op::FToS, int, HALF, &args),
        TEPUI_OP_U_TO_F => evaluate(Op::UToF, HALF, source, &args),
        TEPUI_OP_S_TO_F => evaluate(Op::SToF, HALF, source, &args),
        TEPUI_OP_FDOT => {
            args.chunks(2).map(|it| apply(Op::FMul, it)).reduce(|sum, it| apply(Op::FAdd, &[sum?, it?]))?
        }
        TEPUI_OP_FMIN => extreme(Op::NMin),
        TEPUI_OP_FMAX => extreme(Op::NMax),
        TEPUI_OP_FCLAMP => extreme(Op::NClamp),
        TEPUI_OP_FSATURATE | TEPUI_OP_FCONVERT => Some(args[0]),
        op @ ..=TEPUI_OP_FMOD => {
            let ops = [Op::FNeg, Op::FAbs, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::Fma, Op::FRem, Op::FMod];
            apply(ops[(op - TEPUI_OP_FNEG) as usize], &args)
        }
        op => {
            use Op::*;
            let ops = [FSign, FMix, Step, SmoothStep, Trunc, Floor, Ceil, Round, RoundEven, Fract, Sqrt];
            let is_defined = op == TEPUI_OP_FSIGN || op == TEPUI_OP_FSMOOTH_STEP && a < number(args[1]);
            apply(ops[(op - TEPUI_OP_FSIGN) as usize], &args).or(is_defined.then_some(Format::HALF.nan()))
        }
    };
    let (result, is_saturated) = (result.unwrap_or(any), has(TEPUI_HOST_SATURATE) || value.op == TEPUI_OP_FSATURATE);
    Some(match number(result) {
        number if is_saturated && number > 1.0 => ONE,
        number if is_saturated && (number.is_nan() || number < 0.0) => 0,
        _ => result,
    })
}
