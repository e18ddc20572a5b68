//! The IR as text, for people and for snapshot tests. Constants are written where they are used.

use std::fmt::{self, Display, Formatter};

use crate::{Access, Body, Op, Shader, Type, Value};

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "; {} shader", self.stage.name())?;
        for (index, binding) in self.bindings.iter().enumerate() {
            writeln!(
                f,
                "; binding {index}: {}.{} {:?}[{}]",
                binding.set, binding.binding, binding.kind, binding.count
            )?;
        }
        for (index, bytes) in self.locals.iter().enumerate() {
            writeln!(f, "; local {index}: {bytes} bytes")?;
        }
        let constant_bytes = 4 * self.constant_data.len() as u32;
        for (name, bytes) in
            [("scratch", self.scratch_bytes), ("shared", self.shared_bytes), ("constant", constant_bytes)]
        {
            if bytes != 0 {
                writeln!(f, "; {name}: {bytes} bytes")?;
            }
        }
        self.body.fmt(f)
    }
}

impl Display for Body {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut depth = 0usize;
        for value in self.values().filter(|&value| self.constant(value).is_none()) {
            let op = self[value].op;
            depth = depth.saturating_sub(matches!(op, Op::Else { .. } | Op::End { .. }).into());
            writeln!(f, "{:indent$}{}", "", self.display(value), indent = 2 * depth)?;
            depth += usize::from(matches!(op, Op::If { .. } | Op::Else { .. } | Op::Block { .. } | Op::Loop { .. }));
        }
        Ok(())
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl Body {
    /// One instruction as text.
    pub fn display(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let inst = self[value];
            if inst.ty != Type::Void {
                write!(f, "{value}: {:?} = {}", inst.ty, if inst.exact { "exact " } else { "" })?;
            }
            write_op(f, value, inst.op)?;
            for (position, &arg) in self.args(value).iter().enumerate() {
                f.write_str(if position == 0 { " " } else { ", " })?;
                self.write_arg(f, arg)?;
            }
            Ok(())
        })
    }

    fn write_arg(&self, f: &mut Formatter, arg: Value) -> fmt::Result {
        match (arg < self.end()).then(|| self.constant(arg)).flatten() {
            None => arg.fmt(f),
            Some(bits) if self[arg].ty == Type::Bool => (bits != 0).fmt(f),
            Some(bits @ ..0x1000) => bits.fmt(f),
            Some(bits) => write!(f, "{bits:#x}"),
        }
    }
}

fn write_op(f: &mut Formatter, value: Value, op: Op) -> fmt::Result {
    let unless = |reached: bool| if reached { "" } else { " (not reached)" };
    match op {
        Op::Alu(alu) => write!(f, "{alu:?}"),
        Op::If { .. } => write!(f, "if"),
        Op::Else { reached, .. } => write!(f, "else{}", unless(reached)),
        Op::Block { .. } => write!(f, "block @{}", value.0),
        Op::Loop { .. } => write!(f, "loop @{}", value.0),
        Op::End { reached, .. } => write!(f, "end{}", unless(reached)),
        Op::Break { target } => write!(f, "break @{}", target.0),
        Op::Phi { .. } => write!(f, "phi"),
        Op::BuiltIn(built_in) => write!(f, "{built_in:?}"),
        Op::Subgroup(subgroup) => write!(f, "{subgroup:?}"),
        Op::Load(access) => write!(f, "Load {access}"),
        Op::Store(access) => write!(f, "Store {access}"),
        Op::Atomic(atomic, access) => write!(f, "Atomic{atomic:?} {access}"),
        Op::Image(image) => write!(f, "Image{:?} {:?} slots={:#x}", image.action, image.dimension, image.slots),
        _ => write!(f, "{op:?}"),
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:?}[{} bytes at +{}", self.space, self.bytes, self.offset)?;
        self.flags.iter_names().try_for_each(|(name, _)| write!(f, " {name}"))?;
        write!(f, "]")
    }
}
