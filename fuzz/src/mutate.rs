//! Changes to an input that keep its form, so that many get past the reader. libFuzzer's own make up the rest.
//!
//! Both forms are lists of lines, which are lists of tokens: SPIR-V's instructions and words, or those of a text.

use libfuzzer_sys::fuzzer_mutate;

use crate::choices::{Choices, Seeded};
use crate::modules::SEED_BYTES;

const HEADER_WORDS: usize = 5;
/// The opcodes of SPIR-V 1.6 lie below this, and those of extensions in the range.
const CORE_OPCODES: usize = 404;
const EXTENSION_OPCODES: std::ops::Range<usize> = 4400..6500;

pub fn spirv(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let (words, choices) = (crate::words(&bytes[..size]), &mut Seeded(seed.into()));
    let Some((mut header, mut lines)) = instructions(&words).filter(|_| !choices.one_in(16)) else {
        return fuzzer_mutate(bytes, size, most);
    };
    let bound = header[3].clamp(1, 1 << 12);
    if choices.one_in(2) {
        header[2] = choices.below(1 << 30) as u32;
    }
    for _ in 0..choices.pick(&[0, 1, 1, 1, 1, 2, 2, 4]) {
        let place = place(&lines, choices);
        let (line, operand) = (&mut lines[place], choices.below(1 << 16));
        let operand = operand % line.len();
        match choices.below(16) {
            0 => line[0] = line[0].wrapping_add(choices.below(13) as u32).wrapping_sub(6),
            1 if choices.one_in(4) => {
                line[0] = (EXTENSION_OPCODES.start + choices.below(EXTENSION_OPCODES.len())) as u32
            }
            1 => line[0] = choices.below(CORE_OPCODES) as u32,
            2 => line[operand] = choices.below(bound as usize) as u32,
            3 => line[operand] = line[operand].wrapping_add(choices.pick(&[1, 2, u32::MAX, u32::MAX - 1])),
            4 => *line.last_mut().unwrap() = choices.number() as u32,
            // A copy that defines a new id, which the next instruction may use.
            5 | 6 if line.len() > 2 => {
                let (mut copy, result) = (line.clone(), choices.pick(&[1, 2, 2, 2]));
                let old = std::mem::replace(&mut copy[result], header[3]);
                let users = lines[place + 1..].iter_mut().flat_map(|line| line.iter_mut().skip(1));
                users.filter(|word| **word == old).take(choices.below(3)).for_each(|word| *word = header[3]);
                header[3] = header[3].wrapping_add(1);
                lines.insert(place + 1, copy);
            }
            _ => rearrange(&mut lines, place, choices, |line| line[0]),
        }
    }
    lines.iter_mut().for_each(|line| line[0] = line[0] & 0xFFFF | (line.len() as u32) << 16);
    store(header.iter().chain(lines.iter().flatten()).flat_map(|word| word.to_le_bytes()), &mut bytes[..most])
}

/// The header, and each instruction with a bare opcode. There is at least one.
fn instructions(words: &[u32]) -> Option<([u32; HEADER_WORDS], Vec<Vec<u32>>)> {
    let ((header, mut rest), mut lines) = (words.split_first_chunk()?, Vec::new());
    while let Some(&first) = rest.first() {
        let mut line = rest.split_off(..first as usize >> 16)?.to_vec();
        *line.first_mut()? &= 0xFFFF;
        lines.push(line);
    }
    (!lines.is_empty()).then_some((*header, lines))
}

/// What a token of a text may become, beside the others that it has.
const TOKENS: &str = "bool u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64 void undef null true false 0 1 2 3 4 7 16 31 32 \
    63 255 65536 2147483647 2147483648 4294967295 -1 1.0 -0.0 1e38 inf nan Function Private Workgroup Input Output \
    StorageBuffer PhysicalStorageBuffer Uniform Kernel Shader Fragment return unreachable";

pub fn text(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let choices = &mut Seeded(seed.into());
    if size <= SEED_BYTES || choices.one_in(8) {
        return fuzzer_mutate(bytes, size, most);
    }
    let (text, others): (_, Vec<_>) = (bytes[..size].to_vec(), TOKENS.split(' ').map(str::as_bytes).collect());
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%@.-".contains(byte);
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| line.first().is_some_and(|&it| it != b';'));
    let mut lines: Vec<Vec<_>> =
        lines.map(|line| line.chunk_by(|a, b| is_in_word(a) && is_in_word(b)).collect()).collect();
    for _ in 0..choices.pick(&[0, 1, 1, 1, 1, 2, 2, 4]).min(lines.len()) {
        let (place, other) = (place(&lines, choices), place(&lines, choices));
        let words = (0..lines[place].len()).filter(|&at| is_in_word(&lines[place][at][0])).collect::<Vec<_>>();
        let Some(&at) = words.get(choices.below(words.len().max(1))) else { continue };
        // Values, globals, numbers and the rest.
        let class = |token: &[u8]| (token[0].is_ascii_digit(), token[0].is_ascii_alphabetic(), token[0] == b'%');
        let from_other = lines[other..].iter().flatten().filter(|token| is_in_word(&token[0]));
        let like = from_other.copied().filter(|token| class(token) == class(lines[place][at])).nth(choices.below(3));
        match choices.below(8) {
            0 => lines[place][at] = choices.pick(&others),
            1 => {
                let (old, new) = (lines[place][at], choices.pick(&others));
                lines.iter_mut().flatten().filter(|token| **token == old).for_each(|token| *token = new);
            }
            2..5 => lines[place][at] = like.unwrap_or(lines[place][at]),
            _ => rearrange(&mut lines, place, choices, Vec::len),
        }
    }
    let mut seed = *text.last_chunk::<SEED_BYTES>().unwrap();
    if choices.one_in(2) || !seed.iter().all(u8::is_ascii_graphic) {
        seed.fill_with(|| b'!' + choices.below(94) as u8);
    }
    let lines = lines.iter().flat_map(|line| line.iter().copied().flatten().chain(b"\n"));
    store(lines.chain(b";").chain(&seed).copied(), &mut bytes[..most])
}

/// It favours the later lines, where the code is.
fn place<T>(lines: &[T], choices: &mut Seeded) -> usize {
    choices.below(lines.len()).max(choices.below(lines.len()))
}

/// Changes a line with the help of another. It leaves at least one line, and a token in each.
fn rearrange<T: Copy, K: PartialEq>(
    lines: &mut Vec<Vec<T>>,
    place: usize,
    choices: &mut Seeded,
    kind: impl Fn(&Vec<T>) -> K,
) {
    let near = (place + choices.below(17)).saturating_sub(12).min(lines.len() - 1);
    let alike: Vec<_> = (0..lines.len()).filter(|&other| kind(&lines[other]) == kind(&lines[place])).collect();
    let (alike, any) = (choices.pick(&alike), choices.below(lines.len()));
    let (other, at) = (choices.pick(&[near, near, any]), choices.below(lines[place].len()));
    match choices.below(14) {
        0 | 1 if lines.len() > 1 => drop(lines.remove(place)),
        2 => lines.insert(place, lines[other].clone()),
        3 => {
            let line = lines.remove(place);
            lines.insert(other, line);
        }
        4 => lines.swap(place, alike),
        5 if at != 0 => drop(lines[place].remove(at)),
        6 => {
            let token = choices.pick(&lines[other]);
            lines[place].insert(at + 1, token);
        }
        7 => {
            let second = choices.below(lines[place].len());
            lines[place].swap(at, second);
        }
        8 | 9 => lines[place][at] = choices.pick(&lines[other]),
        10 => lines[place] = lines[any].clone(),
        _ => lines[place][at] = *lines[alike].get(at).unwrap_or(&lines[place][at]),
    }
}

fn store(from: impl Iterator<Item = u8>, into: &mut [u8]) -> usize {
    into.iter_mut().zip(from).map(|(place, byte)| *place = byte).count()
}
