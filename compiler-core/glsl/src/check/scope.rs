//! What each name means at the present point. Look-up is one index; leaving a scope restores what it hid.

use super::Checker;
use crate::builtins::{functions, textures, variables};
use crate::keywords::{self, Keyword};
use crate::log::{Reported, Result, Span, fail};
use crate::names::{Name, Names};
use crate::suggest;
use crate::tree::{FunctionId, VariableId};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbol {
    Undeclared,
    /// Met in code that had an error, so perhaps meant to be declared there. Its uses fail without a message.
    Suspect,
    Keyword(Keyword),
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u16),
    Type(Type),
    /// The latest overload.
    Function(FunctionId),
}

#[derive(Clone, Copy)]
struct Binding {
    symbol: Symbol,
    depth: u16,
}

/// Depth 0 holds the built-in names.
const GLOBAL: u16 = 1;

pub struct Scopes {
    /// Indexed by name.
    bindings: Vec<Binding>,
    hidden: Vec<(Name, Binding)>,
    depth: u16,
}

impl Scopes {
    pub fn new(names: &Names) -> Self {
        let meaning = |text| keywords::keyword(text).map_or(Symbol::Undeclared, Symbol::Keyword);
        let bindings = names.iter().map(|(_, text)| Binding { symbol: meaning(text), depth: 0 }).collect();
        Scopes { bindings, hidden: Vec::with_capacity(32), depth: GLOBAL }
    }
}

impl Checker<'_> {
    pub fn symbol(&self, name: Name) -> Symbol {
        self.scopes.bindings[name.index()].symbol
    }

    /// What `name` means, if the innermost scope declared it.
    pub(super) fn symbol_in_this_scope(&self, name: Name) -> Option<Symbol> {
        let binding = self.scopes.bindings[name.index()];
        (binding.depth == self.scopes.depth).then_some(binding.symbol)
    }

    pub fn is_global_scope(&self) -> bool {
        self.scopes.depth == GLOBAL
    }

    /// Returns the mark to give to `leave_scope`.
    pub fn enter_scope(&mut self) -> usize {
        self.scopes.depth += 1;
        self.scopes.hidden.len()
    }

    pub fn leave_scope(&mut self, mark: usize) {
        self.scopes.depth -= 1;
        for (name, binding) in self.scopes.hidden.drain(mark..).rev() {
            self.scopes.bindings[name.index()] = binding;
        }
    }

    /// A name that the source need not contain.
    pub(super) fn intern(&mut self, text: &str) -> Name {
        let name = self.names.intern(text);
        self.scopes.bindings.resize(self.names.len(), Binding { symbol: Symbol::Undeclared, depth: 0 });
        name
    }

    /// Only code that the user did not write may declare a name that starts with `gl_`.
    pub(super) fn is_reserved(&self, name: Name, span: Span) -> bool {
        self.names[name].starts_with("gl_") && span != Span::default()
    }

    /// Fails unless a shader may use `name` for something of its own.
    pub fn require_free_name(&mut self, name: Name, span: Span) -> Result<()> {
        let text = &self.names[name];
        match self.symbol(name) {
            Symbol::Keyword(keyword) if !keywords::is_free(text, keyword, self.dialect) => {
                fail!(self.log, span, "`{text}` is a keyword, so it cannot be a name")
            }
            _ if self.is_reserved(name, span) => fail!(self.log, span, "names that start with `gl_` are reserved"),
            _ => Ok(()),
        }
    }

    pub(super) fn declare(&mut self, name: Name, symbol: Symbol, span: Span) -> Result<()> {
        self.require_free_name(name, span)?;
        if self.symbol_in_this_scope(name).is_some() {
            fail!(self.log, span, "`{}` is already declared in this scope", &self.names[name]);
        }
        self.bind(name, symbol);
        Ok(())
    }

    /// A prototype inside a function still declares the function that is defined later, outside it.
    pub(super) fn declare_function_name(&mut self, name: Name, function: FunctionId, span: Span) -> Result<()> {
        if self.is_global_scope() || self.symbol(name) != Symbol::Undeclared {
            return self.declare(name, Symbol::Function(function), span);
        }
        self.scopes.bindings[name.index()] = Binding { symbol: Symbol::Function(function), depth: GLOBAL };
        Ok(())
    }

    pub(super) fn bind(&mut self, name: Name, symbol: Symbol) {
        let old =
            std::mem::replace(&mut self.scopes.bindings[name.index()], Binding { symbol, depth: self.scopes.depth });
        if !self.is_global_scope() {
            self.scopes.hidden.push((name, old));
        }
    }

    /// Gives an undeclared name a meaning that outlives the present scope.
    pub(super) fn bind_built_in(&mut self, name: Name, symbol: Symbol) {
        self.scopes.bindings[name.index()].symbol = symbol;
    }

    pub fn suspect(&mut self, name: Name) {
        if self.symbol(name) == Symbol::Undeclared {
            self.bind_built_in(name, Symbol::Suspect);
        }
    }

    /// Reports, once, that `name` is not a known `what`.
    pub fn undeclared(&mut self, name: Name, what: &str, span: Span) -> Reported {
        if self.symbol(name) == Symbol::Suspect {
            return Reported;
        }
        let text = &self.names[name];
        let message = if let Some(reason) = suggest::explain_foreign_word(text) {
            format!("`{text}` {reason}")
        } else if variables::VARIABLES.iter().any(|variable| variable.name == text) {
            format!("`{text}` does not exist in {} shaders", self.stage.name())
        } else {
            let is_known = |name| !matches!(self.symbol(name), Symbol::Undeclared | Symbol::Suspect);
            let declared = self.names.iter().filter(|&(name, _)| is_known(name)).map(|(_, text)| text);
            let built_in =
                [keywords::COMMON_WORDS, functions::NAMES, textures::COMMON_NAMES].into_iter().flatten().copied();
            let variables = variables::VARIABLES.iter().filter(|it| it.exists_in(self.stage)).map(|it| it.name);
            format!(
                "there is no {what} named `{text}`{}",
                suggest::hint(text, declared.chain(built_in).chain(variables))
            )
        };
        self.suspect(name);
        self.log.error(span, message)
    }
}
