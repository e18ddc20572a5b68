//! The text that says what goes into a field: a list of numbers, or a pattern.

use fastrand::Rng;

use crate::reflect::{Field, Number, Scalar, Site};

/// Each pattern with its meaning.
pub const PATTERNS: [(&str, &str); 6] = [
    ("index", "0, 1, 2 and so on through all the components"),
    ("random", "floats from 0 to 1, integers below 16"),
    ("random -1 1", "from the first number up to, but not including, the second"),
    ("identity", "ones on the diagonal of each matrix"),
    ("uv", "the place in the picture, from 0 to 1, then 0 and 1"),
    ("xy", "the place in the picture, from -1 to 1, then 1 and 1"),
];

pub enum Pattern {
    /// Repeated as often as needed.
    Numbers(Vec<Number>),
    Index,
    Random(f64, f64),
    Identity,
    Uv,
    Xy,
}

/// Where each element of a field lies in the picture, from 0 to 1.
pub type Places<'a> = &'a dyn Fn(usize) -> [f64; 2];

impl Pattern {
    pub fn parse(text: &str, scalar: Scalar) -> Result<Self, String> {
        let words: Vec<&str> = text.split([',', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        let number = |word: &str| {
            let patterns = "index, random, random LOW HIGH, identity, uv or xy";
            Number::parse(word).ok_or_else(|| format!("`{word}` is neither a number nor a pattern: {patterns}"))
        };
        let value = |word: &&str| match number(word)? {
            number if scalar.can_hold(number) => Ok(number),
            _ => Err(format!("`{word}` does not fit the type {}", scalar.name())),
        };
        Ok(match words[..] {
            [] => return Err("the value is empty".into()),
            ["index"] => Pattern::Index,
            ["identity"] => Pattern::Identity,
            ["uv"] => Pattern::Uv,
            ["xy"] => Pattern::Xy,
            ["random"] => Pattern::Random(0.0, if scalar.is_float() { 1.0 } else { 16.0 }),
            ["random", low, high] => Pattern::Random(number(low)?.real(), number(high)?.real()),
            _ => Pattern::Numbers(words.iter().map(value).collect::<Result<_, _>>()?),
        })
    }

    /// Leaves out what lies beyond the bytes. Random values depend only on the seed and the field's name.
    pub fn fill(&self, field: &Field, bytes: &mut [u8], places: Places, seed: u64) {
        let mut rng = Rng::with_seed(field.name.bytes().fold(seed, |hash, byte| hash.rotate_left(7) ^ u64::from(byte)));
        for site in field.sites() {
            let room = bytes.get_mut(site.offset..).filter(|room| room.len() >= field.scalar.bytes() as usize);
            if let Some(room) = room {
                field.scalar.write(self.value(site, places, &mut rng), room);
            }
        }
    }

    fn value(&self, site: Site, places: Places, rng: &mut Rng) -> Number {
        Number::Real(match (self, site.row) {
            (Pattern::Numbers(numbers), _) => return numbers[site.index % numbers.len()],
            (Pattern::Index, _) => site.index as f64,
            // With only 24 bits, rounding to a float cannot reach the upper end.
            (Pattern::Random(low, high), _) => low + (high - low) * f64::from(rng.u32(..1 << 24)) / f64::from(1 << 24),
            (Pattern::Identity, row) => f64::from(row == site.column),
            (Pattern::Uv, row @ ..2) => places(site.element)[row],
            (Pattern::Xy, row @ ..2) => 2.0 * places(site.element)[row] - 1.0,
            (Pattern::Uv, 2) => 0.0,
            (Pattern::Uv | Pattern::Xy, _) => 1.0,
        })
    }
}

/// Lays elements out in a square, row by row.
pub fn in_a_square(count: u32) -> impl Fn(usize) -> [f64; 2] {
    let side = f64::from(count).sqrt().ceil().max(1.0) as usize;
    move |element| [element % side, element / side].map(|step| step as f64 / (side - 1).max(1) as f64)
}
