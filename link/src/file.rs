//! A stored file, with the choices that belong to it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wavescope_core::input::{Content, decode_text, identify};

use crate::json::{decode_base64, is_default, read_typed_values};
use crate::options::Stage;

/// It has either `text` or `base64`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct File {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The bytes of a binary file.
    #[serde(skip_serializing_if = "is_default", serialize_with = "write_bytes", deserialize_with = "read_bytes")]
    pub base64: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<Stage>,
    #[serde(skip_serializing_if = "is_default")]
    pub entry_point: Option<String>,
    /// The values of specialisation constants, by id or name.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "read_typed_values")]
    pub constants: BTreeMap<String, String>,
}

impl File {
    /// Text is stored as text, however it was encoded.
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        let (text, base64) = match identify(bytes) {
            Content::Spirv | Content::Elf => (None, Some(bytes.to_vec())),
            _ => (Some(decode_text(bytes).into_owned()), None),
        };
        File { name: name.into(), text, base64, ..File::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.text.as_deref().map(str::as_bytes).or(self.base64.as_deref()).unwrap_or_default()
    }
}

fn write_bytes<S: Serializer>(bytes: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.as_ref().map(|bytes| STANDARD.encode(bytes)).serialize(serializer)
}

fn read_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<u8>>, D::Error> {
    let text = String::deserialize(deserializer)?;
    decode_base64(text.bytes()).map(Some).map_err(|_| D::Error::custom("a file's `base64` is not base64"))
}
