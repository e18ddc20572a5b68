//! Samplers and images in structs, which Vulkan does not have.
//!
//! Each becomes a variable of its own, named by its path: `lights[i].shadow` is `lights.shadow[i]`. A function with such
//! a struct among its parameters takes one more for each, after those that it declares.

use smallvec::SmallVec;

use super::{Checker, Declarator, Symbol};
use crate::limits;
use crate::log::{Result, Span, fail};
use crate::names::Names;
use crate::qualifiers::{Qualifiers, Storage};
use crate::tree::{ExprId, ExprKind, Home, Traits, VariableId};
use crate::types::Type;

/// A sampler or an image in a struct: the members that lead to it, each after a dot, and its type with every array on
/// the way.
type Leaf = (String, Type);

impl Checker<'_> {
    /// The member of `base` that is a sampler or an image.
    pub(super) fn opaque_member(&mut self, base: ExprId, index: u32, span: Span) -> Result<ExprId> {
        let whole = self.type_of(base);
        self.reach(base, (self.member_path(whole, index), self.program.types.part(whole, index)), span)
    }

    /// The parameters that follow the declared ones.
    pub(super) fn opaque_parameters(&mut self, declared: &[VariableId]) -> Result<Vec<VariableId>> {
        let mut added = Vec::new();
        for &parameter in declared {
            let parameter = &self.program.variables[parameter];
            let (whole, ty, span) = (parameter.name, parameter.ty, parameter.span);
            for (path, ty) in self.leaves_in_struct(ty, span)? {
                let name =
                    if whole == Names::NONE { whole } else { self.intern(&(self.names[whole].to_owned() + &path)) };
                let qualifiers = Qualifiers::stored(Storage::In);
                added.push(self.add_variable(Declarator { name, ty, span }, Home::Parameter, qualifiers));
            }
        }
        Ok(added)
    }

    /// The arguments for [`Self::opaque_parameters`].
    pub(super) fn opaque_arguments(&mut self, given: &[ExprId]) -> Result<Vec<ExprId>> {
        let mut added = Vec::new();
        for &argument in given {
            let span = self.span_of(argument);
            for leaf in self.leaves_in_struct(self.type_of(argument), span)? {
                if self.program.expressions[argument].traits.contains(Traits::EFFECTS) {
                    fail!(self.log, span, "an argument that holds a sampler cannot have side effects");
                }
                added.push(self.reach(argument, leaf, span)?);
            }
        }
        Ok(added)
    }

    fn leaves_in_struct(&mut self, ty: Type, span: Span) -> Result<Vec<Leaf>> {
        if self.program.types.is_opaque(ty) { Ok(Vec::new()) } else { self.leaves(ty, span) }
    }

    fn leaves(&mut self, ty: Type, span: Span) -> Result<Vec<Leaf>> {
        let mut leaves = Vec::new();
        match ty {
            _ if !self.program.types.summary(ty).has_opaque => {}
            Type::Array(id) => {
                for (path, leaf) in self.leaves(self.program.types.arrays[id].element, span)? {
                    leaves.push((path, self.array_type(leaf, self.program.types.arrays[id].length, span)?));
                }
            }
            Type::Struct(_) => {
                self.count_opaque_steps(self.program.types.part_count(ty) as usize, span)?;
                for index in 0..self.program.types.part_count(ty) {
                    let inner = self.leaves(self.program.types.part(ty, index), span)?;
                    leaves.extend(inner.into_iter().map(|(path, leaf)| (self.member_path(ty, index) + &path, leaf)));
                    if leaves.len() > limits::PARAMETERS {
                        fail!(self.log, span, "a parameter holds at most {} samplers and images", limits::PARAMETERS);
                    }
                }
            }
            _ => leaves.push((String::new(), ty)),
        }
        self.count_opaque_steps(leaves.iter().map(|(path, _)| path.len()).sum(), span)?;
        Ok(leaves)
    }

    fn count_opaque_steps(&mut self, steps: usize, span: Span) -> Result<()> {
        self.opaque_steps += steps;
        if self.opaque_steps > limits::OPAQUE_STEPS {
            let message = format!("finding the samplers in structs takes more than {} steps", limits::OPAQUE_STEPS);
            return Err(self.log.fatal(span, message));
        }
        Ok(())
    }

    fn member_path(&self, whole: Type, index: u32) -> String {
        let Type::Struct(id) = whole else { unreachable!("only a struct has members") };
        format!(".{}", &self.names[self.program.types.structs[id].members[index as usize].name])
    }

    /// The expression for a leaf of `base`.
    fn reach(&mut self, base: ExprId, (mut path, mut ty): Leaf, span: Span) -> Result<ExprId> {
        let (mut step, mut elements) = (self.program.expressions[base].kind, SmallVec::<[ExprKind; 2]>::new());
        while let ExprKind::Part(outer, _) | ExprKind::Index(outer, _) = step {
            if let Type::Array(id) = self.type_of(outer) {
                ty = self.array_type(ty, self.program.types.arrays[id].length, span)?;
                elements.push(step);
            } else if let ExprKind::Part(_, index) = step {
                path = self.member_path(self.type_of(outer), index) + &path;
            }
            step = self.program.expressions[outer].kind;
        }
        let ExprKind::Variable(root) = step else {
            fail!(self.log, span, "a sampler in a struct can be reached only through a uniform or a parameter");
        };
        self.count_opaque_steps(path.len() + elements.len(), span)?;
        // A uniform's path starts with a dot, since its block has no name. So no parameter can hide it.
        let root = &self.program.variables[root];
        let name =
            self.intern(&(if root.name == Names::NONE { "" } else { &self.names[root.name] }.to_owned() + &path));
        if self.symbol(name) == Symbol::Undeclared {
            let declarator = Declarator { name: self.intern(&path[1..]), ty, span };
            let variable = self.add_variable(declarator, Home::Global, Qualifiers::stored(Storage::Uniform));
            self.bind_built_in(name, Symbol::Variable(variable));
        }
        let variable = self.name(name, span)?;
        elements.into_iter().rev().try_fold(variable, |array, element| match element {
            ExprKind::Index(_, index) => self.index(array, index, span),
            ExprKind::Part(_, index) => self.part(array, index, span),
            _ => unreachable!("an element is chosen by a constant or an index"),
        })
    }
}
