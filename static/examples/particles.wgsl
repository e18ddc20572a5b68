// WGSL with three entry points: pick one above. Turn
// `bounce` off under Constants, and its code goes.

override gravity: f32 = 9.81;
override bounce: bool = true;

struct Particle { place: vec3f, speed: vec3f }
struct Frame { to_clip: mat4x4f, seconds: f32 }

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1)
var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&particles) {
        return;
    }
    var own = particles[id.x];
    own.speed.y -= gravity * frame.seconds;
    own.place += own.speed * frame.seconds;
    if bounce && own.place.y < 0.0 {
        own.place.y = -own.place.y;
        own.speed *= vec3f(0.9, -0.6, 0.9);
    }
    particles[id.x] = own;
}

struct Spark {
    @builtin(position) clip: vec4f,
    @location(0) heat: f32,
}

@vertex
fn project(
    @location(0) place: vec3f,
    @location(1) speed: vec3f,
) -> Spark {
    let clip = frame.to_clip * vec4f(place, 1.0);
    return Spark(clip, saturate(0.1 * length(speed)));
}

@fragment
fn glow(spark: Spark) -> @location(0) vec4f {
    let heat = vec3f(spark.heat);
    return vec4f(pow(heat, vec3f(0.5, 2.0, 6.0)), 1.0);
}
