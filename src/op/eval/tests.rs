//! The evaluator against the host's hardware, and against values worked out from the specification.

use super::*;
use crate::testing::{Rng, seeds};

const F16: Scalar = Scalar::float(16);
const F32: Scalar = Scalar::float(32);
const F64: Scalar = Scalar::float(64);
const I8: Scalar = Scalar::int(8);

fn same(op: Op, scalar: Scalar, args: &[u64]) -> Option<u64> {
    evaluate(op, scalar, scalar, args)
}

macro_rules! against_hardware {
    ($name:ident, $float:ty, $other:ty, $scalar:expr, $other_scalar:expr) => {
        #[test]
        fn $name() {
            let format = Format::new($scalar.bits);
            let bits = |value: $float| if value.is_nan() { format.nan() } else { value.to_bits() as u64 };
            for seed in seeds(60_000) {
                let rng = &mut Rng(seed);
                let mut args = [(); 3].map(|()| rng.value($scalar));
                let [x, y, _] = args.map(|arg| <$float>::from_bits(arg as _));
                if seed % 4 == 0 {
                    // Nearly all of the product cancels.
                    args[2] = bits(-x * y) ^ rng.below(4) as u64;
                }
                let z = <$float>::from_bits(args[2] as _);
                for (op, count, expected) in [
                    (Op::FAdd, 2, Some(x + y)),
                    (Op::FSub, 2, Some(x - y)),
                    (Op::FMul, 2, Some(x * y)),
                    (Op::FDiv, 2, Some(x / y)),
                    (Op::FRem, 2, (y != 0.0).then(|| x % y)),
                    (Op::Fma, 3, Some(x.mul_add(y, z))),
                    (Op::FMix, 3, Some(x * (1.0 - z) + y * z)),
                    (Op::Sqrt, 1, (x >= 0.0 || x.is_nan()).then(|| x.sqrt())),
                    (Op::Floor, 1, Some(x.floor())),
                    (Op::Ceil, 1, Some(x.ceil())),
                    (Op::Trunc, 1, Some(x.trunc())),
                    (Op::RoundEven, 1, Some(x.round_ties_even())),
                    (Op::Fract, 1, Some(x - x.floor())),
                    (Op::FNeg, 1, Some(-x)),
                    (Op::FAbs, 1, Some(x.abs())),
                ] {
                    assert_eq!(same(op, $scalar, &args[..count]), expected.map(bits), "{op:?} {x:e} {y:e} {z:e}");
                }
                let is_unordered = x.is_nan() || y.is_nan();
                for (ordered, unordered, holds) in [
                    (Op::FOrdEq, Op::FUnordEq, x == y),
                    (Op::FOrdNe, Op::FUnordNe, x != y && !is_unordered),
                    (Op::FOrdLt, Op::FUnordLt, x < y),
                    (Op::FOrdGt, Op::FUnordGt, x > y),
                    (Op::FOrdLe, Op::FUnordLe, x <= y),
                    (Op::FOrdGe, Op::FUnordGe, x >= y),
                ] {
                    let test = |op| evaluate(op, Scalar::BOOL, $scalar, &args[..2]) == Some(1);
                    assert_eq!((test(ordered), test(unordered)), (holds, holds || is_unordered), "{ordered:?}");
                }

                let (long, integer, other) = (Scalar::int(64), rng.value(Scalar::int(64)), rng.value($other_scalar));
                assert_eq!(evaluate(Op::UToF, $scalar, long, &[integer]), Some(bits(integer as $float)));
                assert_eq!(evaluate(Op::SToF, $scalar, long, &[integer]), Some(bits(integer as i64 as $float)));
                let converted = <$other>::from_bits(other as _) as $float;
                assert_eq!(evaluate(Op::FConvert, $scalar, $other_scalar, &[other]), Some(bits(converted)));
                let whole = (!x.is_nan()).then_some(x as i128);
                let unsigned = whole.and_then(|it| u64::try_from(it).ok());
                assert_eq!(evaluate(Op::FToU, long, $scalar, &args[..1]), unsigned);
                let signed = whole.and_then(|it| i32::try_from(it).ok()).map(|it| u64::from(it as u32));
                assert_eq!(evaluate(Op::FToS, Scalar::int(32), $scalar, &args[..1]), signed);
            }
        }
    };
}
against_hardware!(single_precision_matches_the_hardware, f32, f64, F32, F64);
against_hardware!(double_precision_matches_the_hardware, f64, f32, F64, F32);

fn half_to_double(half: u64) -> f64 {
    let (field, fraction) = ((half >> 10 & 31) as i32, (half & 1023) as f64);
    let magnitude = match field {
        0 => fraction * 2f64.powi(-24),
        31 => [f64::INFINITY, f64::NAN][usize::from(fraction != 0.0)],
        _ => (1024.0 + fraction) * 2f64.powi(field - 25),
    };
    if half >> 15 == 0 { magnitude } else { -magnitude }
}

/// A double holds sums and products of halves exactly, and the others closely enough to place them.
#[test]
fn halves_round_in_every_direction() {
    for seed in seeds(60_000) {
        let rng = &mut Rng(seed);
        let args = [rng.value(F16), rng.value(F16)];
        let [x, y] = args.map(half_to_double);
        for (op, exact) in [(Op::FAdd, x + y), (Op::FMul, x * y), (Op::FDiv, x / y), (Op::Sqrt, x.sqrt())] {
            if exact.is_nan() {
                continue;
            }
            let [down, up, inward, nearest] =
                [Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestEven]
                    .map(|rounding| evaluate_rounding(op, F16, F16, &args, rounding).unwrap());
            let (low, high) = (half_to_double(down), half_to_double(up));
            assert!(low == exact && high == exact || low < exact && exact < high && down.abs_diff(up) == 1, "{op:?}");
            assert_eq!(half_to_double(inward), if exact < 0.0 { high } else { low });
            let middle = (low.max(-65536.0) + high.min(65536.0)) / 2.0;
            let is_low = exact < middle || exact == middle && down & 1 == 0;
            assert_eq!(half_to_double(nearest), if is_low { low } else { high }, "{op:?} {x} {y}");
        }
    }
}

#[test]
fn bytes_match_the_hardware() {
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let (x, y) = (a as i8, b as i8);
        let floored = x.checked_rem(y).map(|_| f64::from(x) - f64::from(y) * (f64::from(x) / f64::from(y)).floor());
        for (op, expected) in [
            (Op::IAdd, Some(a.wrapping_add(b))),
            (Op::ISub, Some(a.wrapping_sub(b))),
            (Op::IMul, Some(a.wrapping_mul(b))),
            (Op::UDiv, a.checked_div(b)),
            (Op::UMod, a.checked_rem(b)),
            (Op::SDiv, x.checked_div(y).map(|it| it as u8)),
            (Op::SRem, x.checked_rem(y).map(|it| it as u8)),
            (Op::SMod, floored.map(|it| it as i8 as u8)),
            (Op::Shl, a.checked_shl(b.into())),
            (Op::UShr, a.checked_shr(b.into())),
            (Op::SShr, x.checked_shr(b.into()).map(|it| it as u8)),
            (Op::SMin, Some(x.min(y) as u8)),
            (Op::SAbs, Some(x.wrapping_abs() as u8)),
            (Op::BitReverse, Some(a.reverse_bits())),
            (Op::FindLsb, Some(if a == 0 { 255 } else { a.trailing_zeros() as u8 })),
            (Op::SFindMsb, Some(7u8.wrapping_sub(x.leading_zeros().max(x.leading_ones()) as u8))),
        ] {
            assert_eq!(same(op, I8, &[a.into(), b.into()]), expected.map(u64::from), "{op:?} {a} {b}");
        }
        let pair = |op| evaluate_pair(op, I8, a.into(), b.into()).map(|[low, high]| (high << 8 | low) as u16);
        assert_eq!(pair(Op::IAddCarry), Some(u16::from(a) + u16::from(b)));
        assert_eq!(pair(Op::ISubBorrow), Some(u16::from(a).wrapping_sub(b.into()) & 0x1FF));
        assert_eq!(pair(Op::UMulExtended), Some(u16::from(a) * u16::from(b)));
        assert_eq!(pair(Op::SMulExtended), Some((i16::from(x) * i16::from(y)) as u16));
    }
}

#[test]
fn bit_fields_and_clamps_at_their_edges() {
    let long = Scalar::int(64);
    assert_eq!(same(Op::BitInsert, I8, &[0xFF, 0x12, 2, 4]), Some(0b1100_1011));
    assert_eq!(same(Op::BitInsert, long, &[5, 9, 64, 0]), Some(5));
    assert_eq!(same(Op::BitInsert, long, &[5, 9, 0, 64]), Some(9));
    assert_eq!(same(Op::UBitExtract, I8, &[0xB4, 4, 4]), Some(0xB));
    assert_eq!(same(Op::SBitExtract, I8, &[0xB4, 4, 4]), Some(0xFB));
    assert_eq!(same(Op::SBitExtract, long, &[u64::MAX, 64, 0]), Some(0));
    assert_eq!(same(Op::UBitExtract, I8, &[1, 5, 4]), None);
    assert_eq!(same(Op::UBitExtract, I8, &[1, u64::MAX, 2]), None);
    assert_eq!(same(Op::SClamp, I8, &[0x80, 0xFE, 3]), Some(0xFE));
    assert_eq!(same(Op::UClamp, I8, &[0x80, 0xFE, 3]), None);
    assert_eq!(same(Op::SDiv, long, &[1 << 63, u64::MAX]), None);
}

#[test]
fn every_component_wise_operation_has_a_result_that_fits_its_type() {
    let transcendental = [Op::InverseSqrt, Op::Exp, Op::Exp2, Op::Log, Op::Log2, Op::Pow, Op::Sin, Op::Cos];
    for &op in Op::ALL {
        let mut has_result = false;
        for seed in seeds(400) {
            let rng = &mut Rng(seed);
            let (int, float) = (Scalar::int(1 + rng.below(64) as u8), rng.pick(&[F16, F32, F64]));
            let Some((result, operands)) = crate::testing::typed(op, int, float, rng) else { break };
            let args: std::vec::Vec<u64> = operands.iter().map(|&scalar| rng.value(scalar)).collect();
            let value = evaluate(op, result, operands[0], &args);
            assert!(value.is_none_or(|value| value <= result.mask()), "{op:?} {args:?}");
            assert!(evaluate_portably(op, result, operands[0], &args, true).is_none_or(|it| Some(it) == value));
            has_result |= value.is_some();
        }
        let is_component_wise =
            op.is_arithmetic() && !matches!(op.signature(), Signature::Pair | Signature::Reduce(..));
        assert_eq!(has_result, is_component_wise && !transcendental.contains(&op), "{op:?}");
    }
}

#[test]
fn portable_results_leave_out_what_devices_do_differently() {
    let fold = |op, args: &[f32], nearest_even| {
        let args: std::vec::Vec<u64> = args.iter().map(|arg| arg.to_bits().into()).collect();
        evaluate_portably(op, F32, F32, &args, nearest_even).map(|bits| f32::from_bits(bits as u32))
    };
    assert_eq!(fold(Op::FAdd, &[0.5, 0.25], false), Some(0.75));
    assert_eq!(fold(Op::FDiv, &[1.0, 3.0], false), None);
    assert_eq!(fold(Op::FDiv, &[1.0, 3.0], true), Some(1.0 / 3.0));
    assert_eq!(fold(Op::FMul, &[1e30, 1e30], false), None);
    assert_eq!(fold(Op::FMul, &[1e-20, 1e-20], true), None);
    assert_eq!(fold(Op::FMul, &[1e-40, 1e20], true), None);
    assert_eq!(fold(Op::Round, &[2.5], true), None);
    assert_eq!(fold(Op::Round, &[2.75], false), Some(3.0));
    assert_eq!(fold(Op::FMin, &[0.0, -0.0], true), None);
    assert_eq!(fold(Op::FMin, &[f32::NAN, 1.0], true), None);
    assert_eq!(fold(Op::NMin, &[f32::NAN, 1.0], true), Some(1.0));
    assert_eq!(fold(Op::FMod, &[-1.0, 4.0], false), Some(3.0));
    assert_eq!(fold(Op::Step, &[1.0, 0.5], false), Some(0.0));
    assert_eq!(fold(Op::SmoothStep, &[1.0, 5.0, 2.0], false), Some(0.15625));
    assert_eq!(fold(Op::QuantizeToF16, &[2049.0], true), Some(2048.0));
    assert_eq!(evaluate_portably(Op::Bitcast, Scalar::int(32), F32, &[1], false), Some(1));
}
