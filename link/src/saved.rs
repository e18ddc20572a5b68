//! One piece of work, as the page keeps it in the browser's storage.

use serde::{Deserialize, Serialize};

use crate::json::{self, Opened, is_default};
use crate::{Error, File, Link};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedWork {
    /// In milliseconds since 1970.
    pub saved_at: u64,
    /// All that a link to it would hold, without a link's limits on size.
    pub link: Link,
    /// The names of the open files that hold typed text.
    #[serde(skip_serializing_if = "is_default")]
    pub edited: Vec<String>,
    /// The names of the open files that began as examples.
    #[serde(skip_serializing_if = "is_default")]
    pub examples: Vec<String>,
    /// Closed files with typed text, oldest first. Their names may repeat.
    #[serde(skip_serializing_if = "is_default")]
    pub closed: Vec<File>,
}

impl SavedWork {
    /// Each piece has a key of its own, which starts with this. Another format would take other keys.
    pub const KEY_PREFIX: &str = "wavescope.work.v1.";

    pub fn to_json(&self) -> String {
        json::write(self)
    }

    pub fn from_json(json: &str) -> Result<Opened<Self>, Error> {
        let opened = json::read::<Self>(json)?;
        opened.content.link.check()?;
        Ok(opened)
    }
}
