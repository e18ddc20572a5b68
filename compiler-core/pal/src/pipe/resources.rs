//! Reads the resource mapping: from its own section, and from the stages' sections, where older files have it.

use wavescope_source::{DescriptorRange, ImmutableSampler, RangeKind, ResourceMapping, RootContent, RootNode, Stage};

use super::File;
use super::document::{Keys, Result};
use super::names::{NODE_TYPES, NodeType, STAGES};

/// Past this many dwords, a byte offset into a table could overflow.
const MAX_TABLE_DWORDS: u64 = 1 << 28;
const SAMPLER_DWORDS: usize = 4;

pub(super) fn read(file: &File) -> Result<ResourceMapping> {
    let mut mapping = ResourceMapping::default();
    let of_stages = file.sources.keys().map(|&stage| (Some(stage), file.info(stage)));
    for (owner, keys) in of_stages.chain([(None, file.section("ResourceMapping"))]) {
        for (_, node) in keys.items("userDataNode") {
            mapping.nodes.push(root_node(node, owner)?);
        }
        for (_, value) in keys.items("descriptorRangeValue") {
            mapping.immutable_samplers.push(immutable_sampler(value)?);
        }
    }
    Ok(mapping)
}

fn root_node(keys: &Keys, owner: Option<Stage>) -> Result<RootNode> {
    let content = match node_type(keys)? {
        NodeType::Table => {
            RootContent::Table(keys.items("next").map(|(_, it)| table_range(it)).collect::<Result<_>>()?)
        }
        NodeType::Range(kind) => RootContent::Descriptors(range(keys, kind)?),
        NodeType::PushConstants => RootContent::PushConstants,
        NodeType::VertexBufferTable => RootContent::VertexBufferTable,
        NodeType::StreamOutTable => RootContent::StreamOutTable,
    };
    let stages = match owner {
        Some(stage) => vec![stage],
        None => {
            let mask = keys.nonzero("visibility")?.unwrap_or(u32::MAX);
            STAGES.iter().filter(|names| mask & names.visibility != 0).map(|names| names.stage).collect()
        }
    };
    let (offset, size) = extent(keys)?;
    Ok(RootNode { stages, offset, size, content })
}

fn table_range(keys: &Keys) -> Result<DescriptorRange> {
    match node_type(keys)? {
        NodeType::Range(kind) => range(keys, kind),
        // The older name of an inline uniform block.
        NodeType::PushConstants => range(keys, RangeKind::InlineBuffer),
        _ => Err(keys.start.error("a table within a table is not supported")),
    }
}

fn node_type(keys: &Keys) -> Result<NodeType> {
    let name = keys.value("type").ok_or_else(|| keys.missing("type"))?;
    match NODE_TYPES.iter().find(|(known, _)| *known == name.text) {
        Some(&(_, node_type)) => Ok(node_type),
        None if name.text == "DescriptorYCbCrSampler" => Err(name.error("YCbCr samplers are not supported yet")),
        None => Err(name.error(format!("`{}` is no type of a resource node", name.text))),
    }
}

fn range(keys: &Keys, kind: RangeKind) -> Result<DescriptorRange> {
    let (offset, size) = extent(keys)?;
    let (set, binding, stride) = (keys.number("set")?, keys.number("binding")?, keys.number("strideInDwords")?);
    if u64::from(stride) > MAX_TABLE_DWORDS {
        return Err(keys.start.error("the node's stride is more than 1 GiB"));
    }
    Ok(DescriptorRange { kind, set, binding, offset, size, stride })
}

fn extent(keys: &Keys) -> Result<(u32, u32)> {
    let (offset, size) = (keys.number("offsetInDwords")?, keys.number("sizeInDwords")?);
    if u64::from(offset) + u64::from(size) > MAX_TABLE_DWORDS {
        return Err(keys.start.error("the node ends more than 1 GiB into its table"));
    }
    Ok((offset, size))
}

fn immutable_sampler(keys: &Keys) -> Result<ImmutableSampler> {
    if !matches!(node_type(keys)?, NodeType::Range(RangeKind::Sampler | RangeKind::CombinedImageSampler)) {
        return Err(keys.start.error("only a sampler can have a fixed value"));
    }
    let elements = keys.values("uintData").chain(keys.values("intData")).flat_map(|list| list.elements());
    let mut words = elements.map(|element| Ok(element.integer(32)? as u32)).collect::<Result<Vec<_>>>()?;
    let wanted = (keys.nonzero("arraySize")?.unwrap_or(1) as usize).saturating_mul(SAMPLER_DWORDS);
    if words.len() < wanted {
        return Err(keys.start.error(format!("the samplers take {wanted} dwords, and {} are given", words.len())));
    }
    words.truncate(wanted);
    Ok(ImmutableSampler { set: keys.number("set")?, binding: keys.number("binding")?, words })
}
