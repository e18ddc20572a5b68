//! Small changes that keep most of an input's structure, and so get further than changes to random bytes.

use fastrand::Rng;

use crate::Target;

const EDGE_NUMBERS: [u32; 14] = [0, 1, 2, 3, 4, 31, 32, 33, 64, 255, 1025, 65_536, 1 << 31, u32::MAX];

impl Target {
    pub fn mutate(self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        match self {
            Target::SpirvBinary | Target::IsaWords => mutate_words(input, random),
            _ => mutate_text(&String::from_utf8_lossy(input), random).into_bytes(),
        }
    }
}

/// Names, numbers and single marks, each with the space that follows it.
pub fn tokens(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut start, mut previous) = (Vec::new(), 0, None);
    for (at, letter) in text.char_indices() {
        let continues = letter.is_whitespace() || previous.is_none_or(|previous| is_word(previous) && is_word(letter));
        if !continues {
            tokens.push(&text[std::mem::replace(&mut start, at)..at]);
        }
        previous = Some(letter);
    }
    tokens.push(&text[start..]);
    tokens
}

fn mutate_text(text: &str, random: &mut Rng) -> String {
    let number = format!("{} ", EDGE_NUMBERS[random.usize(..EDGE_NUMBERS.len())]);
    let mut pieces = if random.u8(..4) == 0 { text.split_inclusive('\n').collect() } else { tokens(text) };
    if pieces.is_empty() {
        return number;
    }
    let kind = |piece: &str| piece.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric()));
    let at = random.usize(..pieces.len());
    // A piece of the same kind is the likeliest to leave something that parses.
    let others = std::iter::repeat_with(|| pieces[random.usize(..pieces.len())]).take(8);
    let other =
        others.reduce(|best, next| if kind(best) == kind(pieces[at]) { best } else { next }).unwrap_or_default();
    match random.u8(..10) {
        0 => pieces.truncate(at + 1),
        1 => pieces[at] = "",
        2 => pieces.insert(at, other),
        3..6 if kind(pieces[at]) == Some((false, true)) => pieces[at] = &number,
        _ => pieces[at] = other,
    }
    pieces.concat()
}

/// Words are counted from the end, which passes over an odd byte at the start.
fn mutate_words(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let (head, words) = input.as_rchunks();
    let mut words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    if words.is_empty() {
        words.push(random.u32(..));
    }
    let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
    words[at] = match random.u8(..5) {
        0 => words[at] ^ 1 << random.u8(..32),
        1 => words[at].wrapping_add_signed(random.i32(-4..=4)),
        2 => EDGE_NUMBERS[random.usize(..EDGE_NUMBERS.len())],
        3 => words[at] & 0xffff_0000 | other & 0xffff,
        _ => other,
    };
    head.iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect()
}
