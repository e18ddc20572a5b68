//! Reads and writes the JSON of both formats, as leniently as is safe.

use std::collections::BTreeMap;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine, alphabet};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Error;

/// A warning names no more than this.
const MOST_NAMED_KEYS: usize = 10;

/// What was read, and what had to be passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opened<T> {
    pub content: T,
    /// The paths of the keys that this release does not know: a later release's, or misspelt ones.
    pub unknown_keys: Vec<String>,
}

impl<T> Opened<T> {
    /// What to tell the user, if anything was passed over.
    pub fn warning(&self) -> Option<String> {
        let keys = self.unknown_keys.get(..MOST_NAMED_KEYS).unwrap_or(&self.unknown_keys).join(", ");
        (!keys.is_empty())
            .then(|| format!("This version of Wavescope does not know these settings, and ignores them: {keys}."))
    }
}

pub(crate) fn read<T: DeserializeOwned>(json: &str) -> Result<Opened<T>, Error> {
    let invalid = |error: serde_json::Error| Error::Invalid(error.to_string());
    let mut value: Value = serde_json::from_str(json).map_err(invalid)?;
    remove_nulls(&mut value);
    let mut unknown_keys = Vec::new();
    // The path has a `?` for each optional value on the way.
    let note = |path: serde_ignored::Path| unknown_keys.push(path.to_string().replace("?.", ""));
    let content = serde_ignored::deserialize(value, note).map_err(invalid)?;
    Ok(Opened { content, unknown_keys })
}

pub(crate) fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the stored types have only strings for keys")
}

/// How many members and items the objects and arrays have, an empty one counting as one. It allocates nothing.
pub(crate) fn count_values(json: &str) -> usize {
    let (mut bytes, mut is_in_string, mut count) = (json.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b'{' | b'[' | b',' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Scripts write `null` for what they leave out.
fn remove_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

/// Keys with their default value are not written.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Values that the user types, by name. A script may write each as a string, a number or a Boolean.
pub(crate) fn read_typed_values<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
    let as_text = |(key, value)| match value {
        Value::String(text) => Ok((key, text)),
        Value::Number(_) | Value::Bool(_) => Ok((key, value.to_string())),
        _ => Err(D::Error::custom(format!("the value of `{key}` is no number, Boolean or string"))),
    };
    serde_json::Map::deserialize(from)?.into_iter().map(as_text).collect()
}

/// Takes either alphabet, with or without padding and line breaks.
pub(crate) fn decode_base64(text: impl Iterator<Item = u8>) -> Result<Vec<u8>, DecodeError> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let symbols = text.filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
        b'+' => b'-',
        b'/' => b'_',
        _ => byte,
    });
    GeneralPurpose::new(&alphabet::URL_SAFE, LENIENT).decode(symbols.collect::<Vec<_>>())
}
