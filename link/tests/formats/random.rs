//! Seeded values of everything that is stored.

use wavescope_core::{
    ColourTarget, Denormals, DescriptorRange, Format, ImmutableSampler, InputRate, Options, PipelineState, RangeKind,
    ResourceMapping, RootContent, RootNode, Stage, Topology, VertexAttribute, VertexBinding,
};
use wavescope_link::{Axis, Comparison, Compiler, File, Lines, Link, Mirror, Run};

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Random(fastrand::Rng::with_seed(seed))
    }

    pub fn link(&mut self, may_pin: bool) -> Link {
        Link {
            files: (0..self.0.usize(1..4)).map(|index| self.file(index)).collect(),
            target: self.maybe(Self::text),
            options: Mirror::store(&self.options()),
            linked: self.maybe(Self::flag),
            shown: self.maybe(Self::text),
            comparison: self.maybe(|it| Comparison {
                pinned: (may_pin && it.flag()).then(|| Box::new(it.link(false))),
                target: it.maybe(Self::text),
                wave_size: it.maybe(Self::number),
            }),
            view: self.maybe(Self::text),
            language: self.maybe(Self::text),
            lines: self.maybe(|it| Lines {
                file: it.maybe(Self::text),
                first: it.number(),
                last: it.maybe(Self::number),
            }),
            shown_before: self.list(Self::text),
            sweep: self.list(|it| Axis { setting: it.text(), name: it.text(), values: it.text() }),
            run: self.run(),
            register_words: self.text(),
            compiler: self.maybe(|it| Compiler { version: it.text(), hashes: it.list(Self::text) }),
        }
    }

    fn run(&mut self) -> Run {
        Run {
            groups: self.maybe(|it| std::array::from_fn(|_| it.number())),
            size: self.maybe(|it| std::array::from_fn(|_| it.number())),
            vertices: self.maybe(Self::number),
            elements: self.maybe(Self::number),
            budget: self.maybe(|it| it.0.u64(..)),
            values: self.list(|it| (it.text(), it.text())).into_iter().collect(),
            counters: self.maybe(Self::text),
        }
    }

    pub fn file(&mut self, index: usize) -> File {
        let text = self.maybe(Self::text);
        File {
            name: format!("{}.{index}", self.text()),
            base64: text.is_none().then(|| (0..self.0.usize(..40)).map(|_| self.0.u8(..)).collect()),
            text,
            stage: Mirror::store(&self.maybe(Self::stage)),
            entry_point: self.maybe(Self::text),
            constants: self.list(|it| (it.text(), it.text())).into_iter().collect(),
        }
    }

    /// Those that are stored with the link's files or target keep their defaults.
    pub fn options(&mut self) -> Options {
        Options {
            wave_size: self.maybe(Self::number),
            vgpr_limit: self.maybe(Self::number),
            sgpr_limit: self.maybe(Self::number),
            waves_per_eu: self.maybe(Self::number),
            denormals: self.pick([None, Some(Denormals::Flush), Some(Denormals::Keep)]),
            wgp_mode: self.maybe(Self::flag),
            robust_buffer_access: self.flag(),
            xnack: self.flag(),
            defines: self.list(|it| (format!("N{}", it.number()), it.text())),
            state: self.state(),
            disable_gs_on_chip: self.flag(),
            tess_off_chip: self.flag(),
            disable_optimisation: self.flag(),
            verify_ir: self.flag(),
            max_waves_per_eu: self.maybe(Self::number),
            disable_unrolling: self.flag(),
            lower_dynamic_indices: self.flag(),
            unlinked: self.flag(),
            ignore_colour_formats: self.flag(),
            auto_layout: self.flag(),
            validate: self.flag(),
            ..Options::default()
        }
    }

    fn state(&mut self) -> PipelineState {
        PipelineState {
            vertex_bindings: self.list(|it| VertexBinding {
                binding: it.number(),
                stride: it.number(),
                rate: it.maybe(Self::number).map_or(InputRate::Vertex, |divisor| InputRate::Instance { divisor }),
            }),
            vertex_attributes: self.list(|it| VertexAttribute {
                location: it.number(),
                binding: it.number(),
                format: it.format(),
                offset: it.number(),
            }),
            topology: self.maybe(|it| it.pick([Topology::PointList, Topology::TriangleFan, Topology::PatchList])),
            patch_control_points: self.maybe(Self::number),
            ngg: self.maybe(Self::flag),
            multiview: self.maybe(Self::flag),
            provoking_vertex_last: self.flag(),
            rasteriser_discard: self.flag(),
            raster_stream: self.number(),
            samples: self.maybe(Self::number),
            per_sample_shading: self.flag(),
            colour_targets: self.list(|it| ColourTarget {
                location: it.number(),
                format: it.format(),
                write_mask: it.0.u8(..16),
                blend: it.flag(),
                blend_reads_alpha: it.flag(),
            }),
            alpha_to_coverage: self.flag(),
            dual_source_blend: self.flag(),
            device_index: self.number(),
            resources: self.resources(),
            shadow_table_high: self.maybe(Self::number),
            ..PipelineState::default()
        }
    }

    fn resources(&mut self) -> ResourceMapping {
        let node = |it: &mut Self| {
            let (table, descriptors) = (RootContent::Table(it.list(Self::range)), RootContent::Descriptors(it.range()));
            let content = it.pick([table, descriptors, RootContent::PushConstants, RootContent::StreamOutTable]);
            RootNode { stages: it.list(Self::stage), offset: it.number(), size: it.number(), content }
        };
        let sampler =
            |it: &mut Self| ImmutableSampler { set: it.number(), binding: it.number(), words: it.list(Self::number) };
        ResourceMapping { nodes: self.list(node), immutable_samplers: self.list(sampler) }
    }

    fn range(&mut self) -> DescriptorRange {
        let kind = self.pick([RangeKind::Buffer, RangeKind::Image, RangeKind::CombinedImageSampler]);
        let [set, binding, offset, size, stride] = std::array::from_fn(|_| self.number());
        DescriptorRange { kind, set, binding, offset, size, stride }
    }

    fn format(&mut self) -> Format {
        self.0.choice(Format::all().collect::<Vec<_>>()).unwrap()
    }

    fn stage(&mut self) -> Stage {
        self.pick(Stage::ALL)
    }

    pub fn text(&mut self) -> String {
        let pieces = ["a", "\r\n", "\"", "\\", "\0", "=", "#&%", "</script>", "\u{feff}", "波", "🌊", "null", " "];
        self.list(|it| it.pick(pieces)).concat()
    }

    fn number(&mut self) -> u32 {
        let any = self.0.u32(..);
        self.pick([0, 1, 64, u32::MAX, any])
    }

    fn flag(&mut self) -> bool {
        self.0.bool()
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.0.choice(choices).unwrap()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| make(self))
    }

    pub fn list<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.usize(..4)).map(|_| make(self)).collect()
    }
}
