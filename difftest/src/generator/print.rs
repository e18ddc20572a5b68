//! Writes a program as GLSL, with only the declarations and extensions that it uses.

use std::fmt::{self, Display, Write};

use wavescope_core::Stage;

use super::environment::{DECLARATIONS, FRAGMENT_INTERFACE, INITIAL_WORD};
use super::operations::integer::{self, COMMUTATIVE_ATOMICS};
use super::operations::{Operation, sized, subgroup};
use super::tree::{
    Argument, Call, Case, Expr, Function, Loop, LoopForm, Passing, Place, Program, Shape, Statement, VariableId,
};
use super::types::Type;
use crate::job::TARGET_SIZE;

/// Each with the words whose use calls for it.
const EXTENSIONS: [(&str, &[&str]); 10] = [
    ("GL_KHR_shader_subgroup_basic", &["ubgroup"]),
    ("GL_KHR_shader_subgroup_vote", &["subgroupAll", "subgroupAny"]),
    ("GL_KHR_shader_subgroup_ballot", &["Ballot", "subgroupBroadcast"]),
    ("GL_KHR_shader_subgroup_arithmetic", &["subgroup"]),
    ("GL_KHR_shader_subgroup_shuffle", &["subgroupShuffle"]),
    ("GL_KHR_shader_subgroup_shuffle_relative", &["subgroupShuffleUp", "subgroupShuffleDown"]),
    ("GL_KHR_shader_subgroup_clustered", &["subgroupClustered"]),
    ("GL_KHR_shader_subgroup_quad", &["subgroupQuad"]),
    (
        "GL_EXT_shader_explicit_arithmetic_types",
        &["_t", "8vec", "16vec", "64vec", "hf", "pack8", "pack16", "pack32", "pack64", "ToUint64"],
    ),
    ("GL_EXT_demote_to_helper_invocation", &["demote"]),
];

impl Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer { program: self, text: String::new(), indent: 0 };
        printer.definitions();
        let helpers = integer::HELPERS.iter().chain([&subgroup::HELPER, &sized::HELPER]);
        let mut body = String::new();
        for (_, text) in DECLARATIONS.iter().chain(helpers).filter(|(sign, _)| printer.text.contains(sign)) {
            writeln!(body, "{text}")?;
        }
        body += &printer.text;

        writeln!(out, "#version 450")?;
        for (name, _) in EXTENSIONS.iter().filter(|(_, signs)| signs.iter().any(|sign| body.contains(sign))) {
            writeln!(out, "#extension {name} : require")?;
        }
        if self.stage == Stage::Compute {
            let ([x, y, z], groups) = (self.workgroup_size, self.groups);
            writeln!(
                out,
                "// groups: {groups:?}\nlayout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"
            )?;
        } else {
            writeln!(out, "{FRAGMENT_INTERFACE}")?;
        }
        out.write_str(&body)
    }
}

struct Printer<'a> {
    program: &'a Program,
    text: String,
    indent: usize,
}

impl Printer<'_> {
    fn definitions(&mut self) {
        let program = self.program;
        if program.shares {
            self.line(format!("shared uint tile[{}], counters[{COMMUTATIVE_ATOMICS}];", program.invocations()));
        }
        self.statements(&program.globals);
        let start = std::mem::take(&mut self.text);
        self.main();
        for (index, function) in program.functions.iter().enumerate().rev() {
            if self.text.contains(&format!(" f{index}(")) {
                let callers = std::mem::take(&mut self.text);
                self.function(index, function);
                self.text += &callers;
            }
        }
        self.text.insert_str(0, &start);
    }

    fn main(&mut self) {
        let program = self.program;
        self.open("\nvoid main() {");
        self.prologue();
        self.statements(&program.main);
        if program.shares {
            self.line("barrier();");
            self.line(format!("slots[me].vector.w ^= counters[gl_LocalInvocationIndex % {COMMUTATIVE_ATOMICS}u];"));
        }
        self.close("}");
    }

    fn prologue(&mut self) {
        if self.program.stage == Stage::Fragment {
            self.line(format!("me = uint(gl_FragCoord.x) + {TARGET_SIZE}u * uint(gl_FragCoord.y);"));
            return self.line("colour = uvec4(1u);");
        }
        let size = self.program.invocations();
        self.line(format!(
            "me = (gl_WorkGroupID.x + gl_WorkGroupID.y + gl_WorkGroupID.z) * {size}u + gl_LocalInvocationIndex;"
        ));
        if self.program.shares {
            let initial = vec![Type::Uint.literal(INITIAL_WORD.into()); COMMUTATIVE_ATOMICS as usize].join(", ");
            self.line("tile[gl_LocalInvocationIndex] = me;");
            self.line(format!("if (gl_LocalInvocationIndex == 0u) counters = uint[]({initial});"));
            self.line("barrier();");
        }
    }

    fn function(&mut self, index: usize, function: &Function) {
        let parameters = list(&function.parameters, |&(passing, id)| {
            let qualifier = match passing {
                Passing::In => "",
                Passing::Out => "out ",
                Passing::InOut => "inout ",
            };
            format!("{qualifier}{} {}", self.type_name(id), self.name(id))
        });
        self.open(format!("\nuint f{index}({parameters}) {{"));
        for &(_, id) in function.parameters.iter().filter(|(passing, _)| *passing == Passing::Out) {
            let variable = &self.program.variables[id];
            let zeros = vec![Expr::Literal(variable.ty, 0); variable.shape.cells() as usize];
            self.line(format!("{} = {};", variable.name, self.constructor(id, &zeros)));
        }
        self.statements(&function.body);
        self.line(format!("return {};", self.expr(&function.result)));
        self.close("}");
    }

    fn statements(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Declare(id, values) => {
                format!("{} {} = {};", self.type_name(*id), self.name(*id), self.constructor(*id, values))
            }
            Statement::Assign(place, value) => format!("{} = {};", self.place(place), self.expr(value)),
            Statement::Copy { target, source } => format!("{} = {};", self.name(*target), self.name(*source)),
            Statement::Componentwise { target, operation, operands } => {
                let swizzled = operands.iter().map(|(id, components)| {
                    let letters: String =
                        components.iter().map(|&component| b"xyzw"[component as usize] as char).collect();
                    format!("{}.{letters}", self.name(*id))
                });
                format!("{} = {};", self.name(*target), fill(operation, swizzled))
            }
            Statement::If(condition, then, otherwise) => return self.branch(condition, then, otherwise),
            Statement::Loop(repetition) => return self.repetition(repetition),
            Statement::Switch(selector, cases) => return self.switch(selector, cases),
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return(None) => "return;".into(),
            Statement::Return(Some(value)) => format!("return {};", self.expr(value)),
            Statement::Call(call) => self.call(call),
            Statement::Atomic { operation, place, operands, result } => {
                let operands =
                    std::iter::once(self.place(place)).chain(operands.iter().map(|operand| self.expr(operand)));
                let assignment = result.map(|id| format!("{} = ", self.name(id))).unwrap_or_default();
                format!("{assignment}{};", fill(operation, operands))
            }
            Statement::Publish(value) => format!(
                "{{ uint word = {}; barrier(); tile[gl_LocalInvocationIndex] = word; barrier(); }}",
                self.expr(value)
            ),
            Statement::Discard => "discard;".into(),
            Statement::Demote => "demote;".into(),
        };
        self.line(line);
    }

    fn branch(&mut self, condition: &Expr, then: &[Statement], otherwise: &[Statement]) {
        self.open(format!("if ({}) {{", self.expr(condition)));
        self.statements(then);
        if !otherwise.is_empty() {
            self.close("} else {");
            self.indent += 1;
            self.statements(otherwise);
        }
        self.close("}");
    }

    fn repetition(&mut self, Loop { form, counter, trips, condition, body }: &Loop) {
        let counter = self.name(*counter);
        let mut test = format!("< {}", self.expr(trips));
        if !is_true(condition) {
            test = format!("{test} && {}", self.expr(condition));
        }
        let (start, end) = match form {
            LoopForm::For => (format!("for (; {counter} {test}; {counter}++) {{"), "}".into()),
            LoopForm::While => (format!("while ({counter}++ {test}) {{"), "}".into()),
            LoopForm::DoWhile => ("do {".into(), format!("}} while (++{counter} {test});")),
        };
        self.open(start);
        self.statements(body);
        self.close(end);
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case]) {
        self.line(format!("switch ({}) {{", self.expr(selector)));
        for Case { label, body } in cases {
            self.open(label.map_or("default: {".into(), |label| format!("case {label}u: {{")));
            self.statements(body);
            self.close("}");
        }
        self.line("}");
    }

    fn call(&self, Call { function, arguments, guard, result }: &Call) -> String {
        let arguments = list(arguments, |argument| match argument {
            Argument::Value(value) => self.expr(value),
            Argument::Variable(id) => self.name(*id).into(),
        });
        let (result, call) = (self.name(*result), format!("f{function}({arguments})"));
        if is_true(guard) {
            format!("{result} = {call};")
        } else {
            format!("{result} = {} ? {call} : {result};", self.expr(guard))
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Literal(ty, value) => ty.literal(*value),
            Expr::Read(place) => self.place(place),
            Expr::Apply(operation, operands) => fill(operation, operands.iter().map(|operand| self.expr(operand))),
        }
    }

    fn place(&self, Place { variable, part, index }: &Place) -> String {
        let index = match **index {
            Expr::Literal(_, index) => (index % u64::from(part.count)).to_string(),
            _ => format!("{} % {}u", self.expr(index), part.count),
        };
        format!("{}{}", self.name(*variable), part.path.replace('#', &index))
    }

    fn constructor(&self, id: VariableId, cells: &[Expr]) -> String {
        let all = |cells: &[Expr]| list(cells, |cell| self.expr(cell));
        let arguments = match self.program.variables[id].shape {
            Shape::Scalar => return all(cells),
            Shape::Vector(_) | Shape::Array(_) => all(cells),
            Shape::Rows(_) => list(cells.chunks(4), |row| format!("uvec4({})", all(row))),
            Shape::Record => {
                format!("{}, uvec2({}), uint[]({})", all(&cells[..1]), all(&cells[1..3]), all(&cells[3..]))
            }
        };
        format!("{}({arguments})", self.type_name(id))
    }

    fn type_name(&self, id: VariableId) -> String {
        let variable = &self.program.variables[id];
        let [scalar, vector] = variable.ty.names();
        match variable.shape {
            Shape::Scalar => scalar.into(),
            Shape::Vector(count) => format!("{vector}{count}"),
            Shape::Array(count) => format!("{scalar}[{count}]"),
            Shape::Rows(count) => format!("{vector}4[{count}]"),
            Shape::Record => "Record".into(),
        }
    }

    fn name(&self, id: VariableId) -> &str {
        &self.program.variables[id].name
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("    ", self.indent).chain([text.as_ref(), "\n"]));
    }

    fn open(&mut self, text: impl AsRef<str>) {
        self.line(text);
        self.indent += 1;
    }

    fn close(&mut self, text: impl AsRef<str>) {
        self.indent -= 1;
        self.line(text);
    }
}

/// The operation's text with its operands in place.
fn fill(operation: &Operation, operands: impl Iterator<Item = String>) -> String {
    let text = operation.text.replace('$', operation.result.names()[0]);
    ["@0", "@1", "@2", "@3"].iter().zip(operands).fold(text, |text, (mark, operand)| text.replace(mark, &operand))
}

fn list<T>(items: impl IntoIterator<Item = T>, print: impl Fn(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(", ")
}

fn is_true(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(Type::Bool, 1))
}
