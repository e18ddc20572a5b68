//! Typed results as rows of text, which are made only when they are asked for.

use std::collections::BTreeSet;
use std::rc::Rc;

use wavescope_emulator::{Components, Vertex};
use wavescope_isa::launch::Varying;

use crate::reflect::{Axis, Block, Field, Scalar};

/// A cell with more scalars than this is cut short.
const MOST_IN_A_CELL: usize = 16;
const UNDEFINED: &str = "–";

#[derive(Clone, Debug)]
pub struct Table {
    pub title: String,
    pub rows: u32,
    /// The outermost array of each, if it has one, runs down the rows.
    columns: Vec<Field>,
    bytes: Rc<[u8]>,
    /// The offsets of the scalars that the shader gave no value.
    undefined: BTreeSet<usize>,
}

impl Table {
    /// One table for each of a buffer's outermost arrays, and one for each run of members between them.
    pub(crate) fn of_buffer(name: &str, block: &Block, bytes: &[u8]) -> Vec<Table> {
        let (block, bytes) = (block.fitted(bytes.len()), Rc::<[u8]>::from(bytes));
        let table = |columns: &[Field]| Table {
            title: match columns[0].array_name() {
                Some(array) if !array.starts_with(name) => format!("{name}: {array}"),
                array => array.unwrap_or(name).into(),
            },
            rows: columns[0].arrays.first().map_or(1, |axis| axis.length),
            columns: columns.into(),
            bytes: bytes.clone(),
            undefined: BTreeSet::new(),
        };
        block.fields.chunk_by(|a, b| a.array_name() == b.array_name()).map(table).collect()
    }

    /// The position, then the outputs.
    pub(crate) fn of_vertices(outputs: &Block, vertices: &[Vertex]) -> Table {
        let locations = outputs.bytes().div_ceil(16) as u32;
        let mut block = outputs.clone();
        block.fields.insert(0, vector_field("gl_Position".into(), Scalar::Float(32), 16 * locations));
        let slots = vertices.iter().flat_map(|vertex| {
            let parameter = |location| vertex.parameters.get(&Varying::Location(location)).copied().unwrap_or_default();
            (0..locations).map(parameter).chain([vertex.positions[0]])
        });
        Table::of_vectors("Vertices".into(), &block, vertices.len() as u32, slots)
    }

    /// `vectors` hold `rows` blocks of 32-bit components.
    pub(crate) fn of_vectors(
        title: String,
        block: &Block,
        rows: u32,
        vectors: impl Iterator<Item = Components>,
    ) -> Table {
        let words: Vec<Option<u32>> = vectors.flatten().collect();
        let undefined = (0..).step_by(4).zip(&words).filter(|(_, word)| word.is_none()).map(|(offset, _)| offset);
        let bytes = words.iter().flat_map(|word| word.unwrap_or(0).to_le_bytes()).collect();
        Table { title, rows, columns: block.repeated(rows).fields, bytes, undefined: undefined.collect() }
    }

    /// Each column's name and type.
    pub fn headings(&self) -> Vec<(String, String)> {
        let heading = |field: &Field| {
            let within = field.name.split_once("[].").map_or(field.name.trim_end_matches("[]"), |(_, member)| member);
            (within.into(), field.element(0).type_name())
        };
        self.columns.iter().map(heading).collect()
    }

    /// For each column, at most this many scalars as text. `None` is one that has no value.
    pub fn scalars(&self, row: u32, most: usize) -> impl Iterator<Item = Vec<Option<String>>> {
        self.columns.iter().map(move |column| {
            let field = column.element(row);
            let scalar = |offset: usize| {
                let bytes = self.bytes.get(offset..).filter(|rest| rest.len() >= field.scalar.bytes() as usize);
                bytes.filter(|_| !self.undefined.contains(&offset)).map(|bytes| field.scalar.print(bytes))
            };
            field.sites().take(most.min(self.bytes.len().max(MOST_IN_A_CELL))).map(|site| scalar(site.offset)).collect()
        })
    }

    /// A row for people to read.
    pub fn row(&self, row: u32) -> Vec<String> {
        let cell = |scalars: Vec<Option<String>>| {
            let shown = scalars.iter().take(MOST_IN_A_CELL).map(|scalar| scalar.as_deref().unwrap_or(UNDEFINED));
            shown.chain((scalars.len() > MOST_IN_A_CELL).then_some("…")).collect::<Vec<_>>().join(", ")
        };
        self.scalars(row, MOST_IN_A_CELL + 1).map(cell).collect()
    }
}

/// Four components of 32 bits.
pub(crate) fn vector_field(name: String, scalar: Scalar, offset: u32) -> Field {
    Field { name, scalar, offset, arrays: Vec::new(), columns: Axis::SINGLE, rows: Axis { length: 4, stride: 4 } }
}
