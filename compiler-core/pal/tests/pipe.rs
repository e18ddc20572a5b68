//! Pipeline files: what they are read as, their errors, and that what we write reads back the same.

use expect_test::expect;
use wavescope_isa::Target;
use wavescope_pal::pipe::{self, Constant, Pipeline};
use wavescope_source::{Diagnostic, InputRate, Stage};

const EVERYTHING: &str = "Text before the first section is a comment.
[Version]
version = 52
[VsGlslFile]
fileName = a.vert ; beside this file
[TesSpirv]
OpCapability Tessellation
[GeometryShaderGlsl]
void main() {
[[unroll]] for (;;);
}
[FsSpvFile]
fileName = b.spv
[FsInfo]
entryPoint = shade
vgprLimit = 48
options.sgprLimit = 0xFFFFFFFF
options.waveSize = 32
options.fp32DenormalMode = Preserve
options.disableLoopUnroll = true
options.allowReZ = 1
specConst.intData = -2,
specConst.float16Data = 1.0, 2
specConst.doubleData = 0.5
specConst.mapEntry[0].size = 4
specConst.mapEntry[1].constantID = 3
specConst.mapEntry[1].offset = 6
specConst.mapEntry[1].size = 2
specConst.mapEntry[2].constantID = 9
specConst.mapEntry[2].offset = 8
specConst.mapEntry[2].size = 8
userDataNode[0].type = PushConst
userDataNode[0].sizeInDwords = 4
[ResourceMapping]
userDataNode[0].visibility = 66
userDataNode[0].type = DescriptorTableVaPtr
userDataNode[0].offsetInDwords = 4
userDataNode[0].sizeInDwords = 1
userDataNode[0].next[0].type = DescriptorCombinedTexture
userDataNode[0].next[0].sizeInDwords = 32
userDataNode[0].next[0].strideInDwords = 16
userDataNode[0].next[0].set = 0x1
userDataNode[1].type = DescriptorBufferCompact
userDataNode[1].offsetInDwords = 5
userDataNode[1].sizeInDwords = 2
descriptorRangeValue[0].type = DescriptorSampler
descriptorRangeValue[0].uintData = 1, 2, 3, 4
[GraphicsPipelineState]
// Numbers stand for names too.
topology = 10
patchControlPoints = 4
enableMultiView = 0
nggState.enableNgg = 0
nggState.enableBackfaceCulling = 1
colorBuffer[0].format = VK_FORMAT_UNDEFINED
colorBuffer[2].format = 44
colorBuffer[2].channelWriteMask = 3
colorBuffer[2].blendEnable = 1
options.shadowDescriptorTableUsage = Enable
options.shadowDescriptorTablePtrHigh = 0xFFFF
[VertexInputState]
binding[0].binding = 1
binding[0].inputRate = VK_VERTEX_INPUT_RATE_INSTANCE
divisor[0].binding = 1
divisor[0].divisor = 3
attribute[0].binding = 1
attribute[0].format = VK_FORMAT_R16G16_SFLOAT
[CompileLog]
Free text = [ again
";

fn read(text: &str) -> Result<(Pipeline, Vec<String>), Diagnostic> {
    pipe::read(text, Target::find("gfx1030").unwrap())
}

#[test]
fn every_kind_of_section_and_value_is_read() {
    let (pipeline, ignored) = read(EVERYTHING).unwrap();
    assert_eq!(ignored, ["FsInfo.options.allowReZ", "GraphicsPipelineState.nggState.enableBackfaceCulling"]);
    let constants = [(0, 4, 0xffff_fffe), (3, 2, 0x4000), (9, 8, 0.5f64.to_bits())];
    assert_eq!(pipeline.shaders[3].constants, constants.map(|(id, bytes, bits)| Constant { id, bytes, bits }));
    assert_eq!(pipeline.state.vertex_bindings[0].rate, InputRate::Instance { divisor: 3 });
    assert_eq!(pipeline.state.resources.nodes[1].stages, [Stage::Vertex, Stage::Fragment]);
    expect![[r#"
        [Version]
        version = 76

        [VsSpvFile]
        fileName = a.vert

        [TesSpirv]
        OpCapability Tessellation

        [GsGlsl]
        void main() {
        [[unroll]] for (;;);
        }

        [FsSpvFile]
        fileName = b.spv

        [FsInfo]
        entryPoint = shade
        options.waveSize = 32
        options.vgprLimit = 48
        options.fp32DenormalMode = Preserve
        options.disableLoopUnroll = 1
        specConst.uint64Data = 0xfffffffe, 0x4000, 0x3fe0000000000000
        specConst.mapEntry[0].constantID = 0
        specConst.mapEntry[0].offset = 0
        specConst.mapEntry[0].size = 4
        specConst.mapEntry[1].constantID = 3
        specConst.mapEntry[1].offset = 8
        specConst.mapEntry[1].size = 2
        specConst.mapEntry[2].constantID = 9
        specConst.mapEntry[2].offset = 16
        specConst.mapEntry[2].size = 8

        [ResourceMapping]
        userDataNode[0].visibility = 64
        userDataNode[0].type = PushConst
        userDataNode[0].offsetInDwords = 0
        userDataNode[0].sizeInDwords = 4
        userDataNode[1].visibility = 66
        userDataNode[1].type = DescriptorTableVaPtr
        userDataNode[1].offsetInDwords = 4
        userDataNode[1].sizeInDwords = 1
        userDataNode[1].next[0].type = DescriptorCombinedTexture
        userDataNode[1].next[0].offsetInDwords = 0
        userDataNode[1].next[0].sizeInDwords = 32
        userDataNode[1].next[0].set = 1
        userDataNode[1].next[0].binding = 0
        userDataNode[1].next[0].strideInDwords = 16
        userDataNode[2].visibility = 222
        userDataNode[2].type = DescriptorBufferCompact
        userDataNode[2].offsetInDwords = 5
        userDataNode[2].sizeInDwords = 2
        userDataNode[2].set = 0
        userDataNode[2].binding = 0
        descriptorRangeValue[0].type = DescriptorSampler
        descriptorRangeValue[0].set = 0
        descriptorRangeValue[0].binding = 0
        descriptorRangeValue[0].arraySize = 1
        descriptorRangeValue[0].uintData = 0x1, 0x2, 0x3, 0x4

        [GraphicsPipelineState]
        topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
        patchControlPoints = 4
        enableMultiView = 0
        nggState.enableNgg = 0
        options.shadowDescriptorTableUsage = Enable
        options.shadowDescriptorTablePtrHigh = 65535
        colorBuffer[2].format = VK_FORMAT_B8G8R8A8_UNORM
        colorBuffer[2].channelWriteMask = 3
        colorBuffer[2].blendEnable = 1

        [VertexInputState]
        binding[0].binding = 1
        binding[0].stride = 0
        binding[0].inputRate = VK_VERTEX_INPUT_RATE_INSTANCE
        divisor[0].binding = 1
        divisor[0].divisor = 3
        attribute[0].location = 0
        attribute[0].binding = 1
        attribute[0].format = VK_FORMAT_R16G16_SFLOAT
        attribute[0].offset = 0
    "#]]
    .assert_eq(&pipeline.to_string());
}

#[test]
fn what_is_written_reads_back_the_same() {
    let (first, _) = read(EVERYTHING).unwrap();
    let (second, ignored) = read(&first.to_string()).unwrap();
    assert_eq!((second.to_string(), &second.state, ignored), (first.to_string(), &first.state, Vec::new()));
}

#[test]
fn errors_have_their_places() {
    let cases = [
        "[CsGlsl]",
        "[FsGlsl]",
        "[FsGls]",
        "[MeshGlsl]",
        "[VsHlsl]",
        "[VsSpvFile]",
        "[Version]\nversion = 77",
        "[FsInfo]\n[FsInfo]",
        "[FsInfo]\n  entryPoint main",
        "[FsInfo]\noptions[x].waveSize = 32",
        "[FsInfo]\noptions.waveSize = 48",
        "[FsInfo]\noptions.vgprLimit = 0x100000000",
        "[FsInfo]\noptions.fp32DenormalMode = Keep",
        "[FsInfo]\nspecConst.floatData = 1, two",
        "[FsInfo]\nspecConst.mapEntry[0].size = 4",
        "[FsInfo]\nuserDataNode[4000000000].sizeInDwords = 1",
        "[GraphicsPipelineState]\ncolorBuffer[8].format = 37",
        "[GraphicsPipelineState]\ncolorBuffer[0].format = VK_FORMAT_D16_UNORM",
    ];
    let describe = |case| match read(&format!("[FsGlsl]\n{case}\n")) {
        Ok(_) => "read\n".into(),
        Err(error) => format!("{}:{} {}\n", error.line.unwrap(), error.column.unwrap(), error.message),
    };
    expect![[r#"
        read
        2:2 the pipeline has a fragment shader already
        2:2 [FsGls] is no section of a pipeline file
        2:2 task and mesh shaders are not supported yet
        2:2 HLSL sources are not supported yet
        2:2 `fileName` is missing here
        3:11 the file has version 77, and the newest that we know is 76
        3:2 there is a [FsInfo] on line 2 already
        3:3 expected `key = value`
        3:1 expected a key such as `binding[0].stride`
        3:20 a wave has 32 or 64 lanes
        3:21 `0x100000000` is not an integer of 32 bits
        3:28 `Keep` is none of Auto, FlushToZero, Preserve
        3:26 `two` is not a number
        3:1 this entry lies outside the 0 bytes of data
        3:1 `type` is missing here
        3:1 the hardware has 8 colour targets
        3:25 `VK_FORMAT_D16_UNORM` is no format of a vertex attribute or a colour target
    "#]]
    .assert_eq(&cases.map(describe).concat());
}

#[test]
fn a_section_has_a_limit_of_keys() {
    let error = read(&format!("[CsGlsl]\n[CsInfo]\n{}", "a = 1\n".repeat(70_000))).unwrap_err();
    assert_eq!(
        (error.line, error.message.as_str()),
        (Some(65_539), "the section has more keys than the limit of 65536")
    );
}

#[test]
fn a_name_cannot_add_keys_to_a_written_file() {
    let (mut pipeline, _) = read("[CsGlsl]").unwrap();
    pipeline.shaders[0].entry_point = Some("main\noptions.vgprLimit = 9".into());
    assert_eq!(read(&pipeline.to_string()).unwrap().0.shaders[0].options.vgpr_limit, None);
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(6);
    let pieces = ["", "[", "]", ".", "=", ",", ";", "\n", "-", "é", "0x", "99999999999", "[1]"];
    let mut read_anyway = 0;
    for _ in 0..2000 {
        let (mut text, start) = (EVERYTHING.to_owned(), random.usize(..EVERYTHING.len() - 3));
        text.replace_range(start..start + random.usize(..3), random.choice(pieces).unwrap());
        if let Ok((pipeline, _)) = read(&text) {
            assert_eq!(read(&pipeline.to_string()).unwrap().0.state, pipeline.state, "{text}");
            read_anyway += 1;
        }
    }
    assert!((200..1800).contains(&read_anyway), "{read_anyway}");
}
