//! Qualifiers, types, and declarations of variables, blocks and functions.

use smallvec::SmallVec;
use spirv::ExecutionMode;
use wavescope_source::Stage;

use super::Parser;
use crate::check::{Declarator, Field, Symbol};
use crate::keywords::Keyword;
use crate::log::{Result, fail};
use crate::names::Names;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::token::{Kind, Token};
use crate::tree::Statement;
use crate::types::{Length, Type};

impl Parser<'_> {
    /// Reads a declaration of any kind. What initialises local variables is appended to the open block.
    #[inline(never)]
    pub(super) fn declaration(&mut self) -> Result<()> {
        if self.eat_keyword(Keyword::Precision) {
            return self.default_precision();
        }
        let start = self.position;
        self.function_attributes()?;
        let qualifiers = self.qualifiers()?;
        if self.position > start && self.typeless_declaration(qualifiers)? {
            return Ok(());
        }
        if self.eat_keyword(Keyword::Counter) {
            return self.counters(qualifiers);
        }
        let ty = self.type_specifier()?;
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        if self.peek_ahead(1).kind == Kind::LeftParen {
            return self.function(ty, qualifiers);
        }
        loop {
            self.variable(ty, qualifiers)?;
            if !self.eat(Kind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn variable(&mut self, ty: Type, qualifiers: Qualifiers) -> Result<()> {
        let declarator = self.declarator(ty)?;
        let initializer = if self.eat(Kind::Assign) { Some(self.initializer(declarator.ty)?) } else { None };
        if let Some(initialization) = self.check.declare_variable(declarator, qualifiers, initializer)? {
            self.append(Statement::Expression(initialization));
        }
        Ok(())
    }

    fn counters(&mut self, qualifiers: Qualifiers) -> Result<()> {
        while self.at(Kind::Word) {
            let counter = self.declarator(Type::UINT)?;
            self.check.declare_counter(counter, qualifiers)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.semicolon()
    }

    fn default_precision(&mut self) -> Result<()> {
        if !self.eat_keyword(Keyword::Flag(Flags::PRECISION)) {
            return Err(self.unexpected("`lowp`, `mediump` or `highp`"));
        }
        if self.eat_keyword(Keyword::Counter) {
            return self.semicolon();
        }
        let span = self.peek().span;
        let ty = self.type_specifier()?;
        if !matches!(ty, Type::FLOAT | Type::INT | Type::Image(_) | Type::Sampler { .. }) {
            fail!(self.check.log, span, "a default precision is for `float`, `int`, samplers and images");
        }
        self.semicolon()
    }

    /// Reads the declarations in which no type follows the qualifiers, and says whether this was one.
    fn typeless_declaration(&mut self, qualifiers: Qualifiers) -> Result<bool> {
        let Token { kind, name, span, .. } = self.peek();
        let names_type = matches!(self.symbol(), Some(Symbol::Type(_) | Symbol::Keyword(_)));
        match (kind, self.peek_ahead(1).kind) {
            (Kind::Semicolon, _) => self.check.default_qualifiers(qualifiers, span)?,
            (Kind::Word, Kind::LeftBrace) if self.keyword() != Some(Keyword::Struct) => self.block(qualifiers)?,
            (Kind::Word, Kind::Semicolon) if qualifiers.has(Flags::BUFFER_REFERENCE) => {
                self.take();
                self.check.declare_reference(name, qualifiers, span)?;
            }
            (Kind::Word, Kind::Semicolon | Kind::Comma) if !names_type => loop {
                let Token { name, span, .. } = self.expect(Kind::Word)?;
                self.check.requalify(qualifiers, name, span)?;
                if !self.eat(Kind::Comma) {
                    break;
                }
            },
            _ => return Ok(false),
        }
        self.semicolon().map(|()| true)
    }

    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while let Some(keyword) = self.keyword() {
            let is_vertex = self.check.stage == Stage::Vertex;
            let storage = match keyword {
                Keyword::Layout => {
                    self.layout(&mut qualifiers)?;
                    continue;
                }
                Keyword::Flag(flag) => {
                    let groups = [Flags::INTERPOLATION, Flags::SAMPLING | Flags::PATCH];
                    let rivals = groups.into_iter().find(|group| group.contains(flag)).unwrap_or(flag - Flags::MEMORY);
                    self.take_qualifier(qualifiers.has(rivals))?;
                    qualifiers.flags |= flag;
                    continue;
                }
                Keyword::Storage(side)
                    if side.is_varying() && qualifiers.storage.is_varying() && side != qualifiers.storage =>
                {
                    qualifiers.storage = Storage::None;
                    Storage::InOut
                }
                Keyword::Storage(storage) => storage,
                Keyword::Attribute if !is_vertex => {
                    fail!(self.check.log, self.peek().span, "only vertex shaders have attributes")
                }
                Keyword::Varying if is_vertex => Storage::Out,
                Keyword::Attribute | Keyword::Varying => Storage::In,
                _ => break,
            };
            self.take_qualifier(qualifiers.storage != Storage::None)?;
            qualifiers.storage = storage;
        }
        Ok(qualifiers)
    }

    fn take_qualifier(&mut self, conflicts: bool) -> Result<()> {
        let Token { name, span, .. } = self.take();
        if conflicts {
            fail!(self.check.log, span, "`{}` repeats or contradicts an earlier qualifier", &self.check.names[name]);
        }
        Ok(())
    }

    fn layout(&mut self, qualifiers: &mut Qualifiers) -> Result<()> {
        self.take();
        self.expect(Kind::LeftParen)?;
        qualifiers.flags |= Flags::LAYOUT;
        loop {
            let Token { name, span, .. } = self.expect(Kind::Word)?;
            if self.eat(Kind::Assign) {
                let value = self.assignment()?;
                self.check.layout_number(qualifiers, name, value, span)?;
            } else {
                self.check.layout_flag(qualifiers, name, span)?;
            }
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::RightParen).map(|_| ());
            }
        }
    }

    pub(super) fn type_specifier(&mut self) -> Result<Type> {
        let Token { name, span, .. } = self.peek();
        let ty = match self.symbol() {
            Some(Symbol::Keyword(Keyword::Type(ty)) | Symbol::Type(ty)) => {
                self.take();
                ty
            }
            Some(Symbol::Keyword(Keyword::Struct)) => self.nested(Self::structure)?,
            Some(Symbol::Undeclared | Symbol::Suspect | Symbol::Keyword(Keyword::Reserved)) => {
                return Err(self.check.undeclared(name, "type", span));
            }
            _ => return Err(self.unexpected("a type")),
        };
        self.array_dimensions(ty)
    }

    /// Applies any `[size]` that follow. The first is the outermost.
    #[inline]
    fn array_dimensions(&mut self, element: Type) -> Result<Type> {
        if self.at(Kind::LeftBracket) { self.nested(|parser| parser.array_of(element)) } else { Ok(element) }
    }

    fn array_of(&mut self, element: Type) -> Result<Type> {
        let span = self.take().span;
        let length = if self.at(Kind::RightBracket) {
            Length::Open
        } else {
            let size = self.assignment()?;
            self.check.array_length(size)?
        };
        self.expect(Kind::RightBracket)?;
        let element = self.array_dimensions(element)?;
        self.check.array_type(element, length, span)
    }

    pub(super) fn declarator(&mut self, ty: Type) -> Result<Declarator> {
        let Token { name, span, .. } = self.expect(Kind::Word)?;
        Ok(Declarator { name, span, ty: self.array_dimensions(ty)? })
    }

    /// A declarator whose name may be left out.
    fn optional_declarator(&mut self, ty: Type) -> Result<Declarator> {
        if self.at(Kind::Word) {
            self.declarator(ty)
        } else {
            Ok(Declarator { name: Names::NONE, ty, span: self.peek().span })
        }
    }

    fn structure(&mut self) -> Result<Type> {
        let keyword = self.take();
        let Token { name, span, .. } =
            if self.at(Kind::Word) { self.take() } else { Token { name: Names::NONE, ..keyword } };
        let fields = self.fields()?;
        fields.iter().try_for_each(|(field, _)| self.check.require_free_name(field.name, field.span))?;
        self.check.declare_struct(name, &fields, span)
    }

    fn fields(&mut self) -> Result<Vec<Field>> {
        self.expect(Kind::LeftBrace)?;
        let mut fields = Vec::with_capacity(8);
        while fields.is_empty() || !self.eat(Kind::RightBrace) {
            let qualifiers = self.qualifiers()?;
            let ty = self.type_specifier()?;
            fields.push((self.declarator(ty)?, qualifiers));
            while self.eat(Kind::Comma) {
                fields.push((self.declarator(ty)?, qualifiers));
            }
            self.semicolon()?;
        }
        Ok(fields)
    }

    fn block(&mut self, qualifiers: Qualifiers) -> Result<()> {
        let Token { name, span, .. } = self.take();
        if !self.check.is_global_scope() {
            fail!(self.check.log, span, "a block must be declared outside functions");
        }
        let block = self.check.begin_block(name, qualifiers, span)?;
        let fields = self.fields()?;
        self.check.define_block(block, &fields)?;
        let instance = self.optional_declarator(Type::Struct(block))?;
        self.check.instantiate_block(block, instance, &fields)
    }

    fn function(&mut self, result: Type, qualifiers: Qualifiers) -> Result<()> {
        let header = self.declarator(result)?;
        let parameters = self.parameters()?;
        self.function_attributes()?;
        let function = self.check.declare_function(header, qualifiers, &parameters)?;
        if !self.at(Kind::LeftBrace) {
            return self.semicolon();
        }
        if !self.check.is_global_scope() {
            fail!(self.check.log, header.span, "a function cannot be defined inside another; is a `}}` missing above?");
        }
        let body = self.scoped(|parser| {
            parser.check.branches = 0;
            parser.check.begin_body(function, header.span)?;
            // Only in ES 100 may a local hide a parameter.
            let has_own_scope = parser.check.dialect.version == Some(100);
            parser.collect(|parser| if has_own_scope { parser.scoped(Self::braced) } else { parser.braced() })
        })?;
        self.check.end_body(function, body);
        Ok(())
    }

    fn parameters(&mut self) -> Result<SmallVec<[Field; 2]>> {
        self.expect(Kind::LeftParen)?;
        let mut parameters = SmallVec::new();
        self.eat_lone_void();
        while !self.eat(Kind::RightParen) {
            if !parameters.is_empty() && !self.eat(Kind::Comma) {
                return Err(self.unexpected("`,` or `)`"));
            }
            let qualifiers = self.qualifiers()?;
            let ty = self.type_specifier()?;
            parameters.push((self.optional_declarator(ty)?, qualifiers));
        }
        Ok(parameters)
    }

    fn function_attributes(&mut self) -> Result<()> {
        for name in self.attributes()? {
            match &self.check.names[name] {
                "maximally_reconverges" => self.check.add_mode(ExecutionMode::MaximallyReconvergesKHR),
                "subgroup_uniform_control_flow" => self.check.add_mode(ExecutionMode::SubgroupUniformControlFlowKHR),
                _ => {}
            }
        }
        Ok(())
    }
}
