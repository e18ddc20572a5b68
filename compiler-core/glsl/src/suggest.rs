//! Help with a word that is not understood: the name that it misspells, or the language that it comes from.

/// Longer words are not compared, since the distance takes quadratic time.
const LONGEST: usize = 64;

/// The end of a message that offers the candidate nearest to `word`, or nothing if none is near.
pub fn hint<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    let lowercase = word.to_ascii_lowercase();
    let tolerance = (word.len() / 3).min(3);
    candidates
        .filter(|candidate| word.len() <= LONGEST && candidate.len().abs_diff(word.len()) <= tolerance)
        .filter(|&candidate| candidate != word)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map_or(String::new(), |(_, candidate)| format!("; did you mean `{candidate}`?"))
}

/// Why a word that people do write is not understood, as the end of a sentence that starts with the word.
pub fn explain_foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "float2" | "float3" | "float4" | "float3x3" | "float4x4" | "half2" | "half3" | "half4" | "cbuffer"
        | "Texture2D" | "SamplerState" | "RWTexture2D" | "StructuredBuffer" | "RWStructuredBuffer" | "numthreads" => {
            "is HLSL, and HLSL source is not supported yet; compile it to SPIR-V with DXC and open that"
        }
        "rayQueryEXT" | "accelerationStructureEXT" => "belongs to ray queries, which are not supported yet",
        "coopmat" => "is a cooperative matrix, and those are not supported yet",
        "descriptor_heap" => "belongs to descriptor heaps, which are not supported yet",
        "subroutine" => "does not exist in Vulkan; use a `switch` on a uniform or a specialisation constant",
        _ => return None,
    })
}
