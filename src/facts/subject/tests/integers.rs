//! What the header says of each operation on integers. The host's fuzz target shares this file.

use super::*;

/// Each source is its width and its bits. The result is not yet cut to its width, and `None` stands for any value.
pub fn of_integers(value: &tepui_host_value, sources: &[(u32, u64)]) -> Option<i128> {
    let signed = |value: i128, bits: i128| value << (128 - bits) >> (128 - bits);
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| sources.get(at).map_or(0, |it| it.1 as i128));
    let [x, y, z] = [0, 1, 2].map(|at| sources.get(at).map_or(0, |it| signed(it.1.into(), it.0.into())));
    let (bits, is_masked) = (i128::from(value.bits), value.flags & TEPUI_HOST_MASKED != 0);
    let count = |count: i128| if is_masked { Some(count % bits) } else { (count < bits).then_some(count) };
    let highest = |it: i128| 127 - i128::from(it.leading_zeros());
    Some(match value.op {
        TEPUI_OP_COPY | TEPUI_OP_UCONVERT => a,
        TEPUI_OP_SCONVERT => x,
        TEPUI_OP_SELECT => [c, b][usize::from(a != 0)],
        TEPUI_OP_IADD => a + b,
        TEPUI_OP_ISUB => a - b,
        TEPUI_OP_IMUL => a.wrapping_mul(b),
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
            if value.op == TEPUI_OP_SBIT_EXTRACT && c != 0 { signed(field, c) } else { field }
        }
        TEPUI_OP_BIT_INSERT => (c + d <= bits).then(|| a ^ (a ^ b << c) & ((1 << d) - 1) << c)?,
        TEPUI_OP_BIT_REVERSE => a.reverse_bits() >> (128 - bits),
        TEPUI_OP_BIT_COUNT => a.count_ones().into(),
        TEPUI_OP_FIND_LSB => highest(a & -a),
        TEPUI_OP_UFIND_MSB => highest(a),
        TEPUI_OP_SFIND_MSB => highest(x.max(!x)),
        TEPUI_OP_ALL => -i128::from(sources.iter().all(|it| it.1 != 0)),
        TEPUI_OP_ANY => -i128::from(sources.iter().any(|it| it.1 != 0)),
        op => {
            let tests = [a == b, a != b, a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y];
            -i128::from(tests[(op - TEPUI_OP_IEQ) as usize])
        }
    })
}
