//! A link's fragment: `v1=`, then unpadded base64url of the raw DEFLATE of its JSON.

use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use base64::{DecodeError, Engine};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use percent_encoding::percent_decode_str;
use wavescope_core::input::decode_text;

use crate::json::{self, Opened};
use crate::{Error, Link};

/// The most JSON that a link may unpack to.
pub const MAX_UNPACKED_BYTES: usize = 16 << 20;
/// The most files that a link may hold. What it pins may have as many again.
pub const MAX_FILES: usize = 256;
/// The most keys and list items that a link may hold. A few bytes of JSON for each take hundreds once they are read.
pub const MAX_VALUES: usize = 100_000;

/// The best that DEFLATE has, since a link is made once and passed on often.
const COMPRESSION_LEVEL: u8 = 9;

impl Link {
    /// What follows the `#` of a link. It fails for whatever [`Link::from_address`] would refuse.
    pub fn to_fragment(&self) -> Result<String, Error> {
        self.check_with_limits()?;
        let json = self.to_json();
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(Error::TooLarge);
        }
        check_values(&json)?;
        Ok(format!("v1={}", URL_SAFE_NO_PAD.encode(compress_to_vec(json.as_bytes(), COMPRESSION_LEVEL))))
    }

    /// Opens a whole address or its fragment. Whatever follows an `&` is not part of the link.
    pub fn from_address(address: &str) -> Result<Opened<Link>, Error> {
        let fragment = address.split_once('#').map_or(address, |(_, fragment)| fragment).trim();
        let fragment = percent_decode_str(fragment.split('&').next().unwrap_or_default()).decode_utf8_lossy();
        let (version, payload) = fragment.split_once('=').unwrap_or((&fragment, ""));
        match version.strip_prefix('v').and_then(|number| number.parse().ok()) {
            Some(1) => Link::from_json(&unpack(payload)?),
            Some(version @ 2..) => Err(Error::Newer(version)),
            _ => Err(Error::NoLink),
        }
    }

    pub fn to_json(&self) -> String {
        json::write(self)
    }

    /// The JS API hands over its files in this form, so it may be larger than a link can unpack to.
    pub fn from_json(json: &[u8]) -> Result<Opened<Link>, Error> {
        let json = decode_text(json);
        check_values(&json)?;
        let opened = json::read::<Link>(&json)?;
        opened.content.check_with_limits()?;
        Ok(opened)
    }

    fn check_with_limits(&self) -> Result<(), Error> {
        if self.with_pinned().any(|link| link.files.len() > MAX_FILES) {
            return Err(Error::TooManyFiles);
        }
        self.check()
    }
}

fn check_values(json: &str) -> Result<(), Error> {
    if json::count_values(json) > MAX_VALUES { Err(Error::TooManyValues) } else { Ok(()) }
}

fn unpack(payload: &str) -> Result<Vec<u8>, Error> {
    let packed = json::decode_base64(payload.bytes()).map_err(|error| match error {
        DecodeError::InvalidLength(_) => Error::CutOff,
        _ => Error::Damaged,
    })?;
    decompress_to_vec_with_limit(&packed, MAX_UNPACKED_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => Error::CutOff,
        TINFLStatus::HasMoreOutput => Error::TooLarge,
        _ => Error::Damaged,
    })
}
