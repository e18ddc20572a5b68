//! Refuses the qualifiers that do not suit a kind of declaration, naming the first.

use super::{Checker, Declarator};
use crate::log::{Result, fail};
use crate::qualifiers::{Flags, Key, Qualifiers};
use crate::types::{ImageKind, Type};

/// The qualifiers that some kind of declaration takes.
#[derive(Clone, Copy)]
pub(super) struct Allowed {
    pub flags: Flags,
    pub keys: &'static [Key],
    pub what: &'static str,
}

impl Checker<'_> {
    pub(super) fn require_allowed(
        &mut self,
        qualifiers: &Qualifiers,
        allowed: Allowed,
        declarator: Declarator,
    ) -> Result<()> {
        let mut extra = qualifiers.flags - allowed.flags - (Flags::PRECISE | Flags::PRECISION | Flags::LAYOUT);
        if extra.is_empty() && !qualifiers.has(Flags::LAYOUT) {
            return Ok(());
        }
        let element = self.program.types.innermost(declarator.ty);
        if let Type::Reference(_) = element {
            extra -= Flags::MEMORY;
        }
        let is_image = matches!(element, Type::Image(image) if image.kind == ImageKind::Storage);
        let is_extra = |&&(key, _): &&(Key, &str)| qualifiers.get(key).is_some() && !allowed.keys.contains(&key);
        let culprit = match extra.iter_names().next() {
            Some((_, flag)) if Flags::SHADER_WIDE.contains(flag) => "a layout qualifier of the whole shader".to_owned(),
            Some((flag, _)) => format!("`{}`", crate::qualifiers::spelling(flag)),
            None if let Some((_, key)) = Key::SPELLED.iter().find(is_extra) => format!("`{key}`"),
            None if qualifiers.format.is_some() && !is_image => "an image format".to_owned(),
            None if qualifiers.packing.is_some() && !allowed.keys.contains(&Key::Align) => {
                "a packing such as `std140`".to_owned()
            }
            None => return Ok(()),
        };
        fail!(self.log, declarator.span, "{culprit} does not apply to {}", allowed.what)
    }
}
