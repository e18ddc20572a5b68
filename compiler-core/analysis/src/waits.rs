//! Which memory operations each wait is for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub row: u32,
    /// The rows of the loads, stores and exports that may be in flight before it and are done after it.
    pub waits_for: Vec<u32>,
}
