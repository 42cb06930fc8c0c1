//! `tepui analyze --values` and `--bound`, on small shaders that glslangValidator compiles.

use std::process::{Command, Output};

use serde_json::{Value, json};

const COMMON: &str = "
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
struct Light { float power; uint kind; };
layout(binding = 0) uniform Scene { mat4 m; Light lights[4]; } scene;
layout(binding = 1) buffer Dst { uint dst[]; };
layout(binding = 2) uniform usampler2D image;
layout(push_constant) uniform Push { uint n; int k; uvec2 size; } p;
";

/// `n` is uniform, and `d` is divergent.
fn analyze(stage: &str, body: &str, flags: &[&str]) -> Output {
    let declarations = match stage {
        "comp" => "layout(local_size_x = 8) in; shared uint a[8];",
        "vert" => "layout(location = 1) in uvec2 low; layout(location = 1, component = 2) in uint high;",
        "frag" => {
            "layout(location = 0) flat in uint id; layout(input_attachment_index = 0, binding = 3) uniform usubpassInput last;"
        }
        _ => "",
    };
    let extension = match stage {
        "task" => "mesh_shader",
        "rgen" => "ray_tracing",
        _ => "multiview",
    };
    let head = format!("#version 460\n#extension GL_EXT_{extension} : require{COMMON}{declarations}");
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("test.{stage}"));
    let main = format!("void main() {{ uint n = p.n, d = gl_SubgroupInvocationID, x = 0u;\n{body}\n}}");
    std::fs::write(folder.path().join(&name), format!("{head}\n{main}\n")).unwrap();
    let run = |program: &str, args: &[&str]| Command::new(program).args(args).current_dir(&folder).output();
    let compiled = run("glslangValidator", &["-V", "--target-env", "vulkan1.2", &name, "-o", "test.spv"]);
    let compiled = compiled.expect("glslangValidator is needed: `make test` installs it");
    assert!(compiled.status.success(), "{body}: {}", String::from_utf8_lossy(&compiled.stdout));
    run(env!("CARGO_BIN_EXE_tepui"), &[&["analyze", "test.spv"], flags].concat()).unwrap()
}

fn printed(stage: &str, body: &str, flags: &[&str]) -> String {
    let output = analyze(stage, body, flags);
    assert!(output.status.success(), "{body}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The comment on each `USE(x)`, which is a use of `x` that keeps its range. All the bodies go in one shader.
fn comments(stage: &str, bodies: &[&str], flags: &[&str]) -> Vec<String> {
    let cases = (0..).zip(bodies).map(|(number, body)| format!("case {number}: {{ {body} }} break;\n"));
    let body = format!("#define USE(x) dst[0] = max(uint(x), 0u)\nswitch (p.k) {{\n{}}}", cases.collect::<String>());
    let listing = printed(stage, &body, &[&["--values"], flags].concat());
    let uses = listing.lines().filter(|line| line.contains("= umax "));
    let comments: Vec<String> = uses.map(|line| line.split_once("; ").unwrap().1.into()).collect();
    assert_eq!(comments.len(), bodies.len(), "{listing}");
    comments
}

fn check(stage: &str, uniform: &[&str], divergent: &[&str]) {
    for (bodies, verdict) in [(uniform, "uniform"), (divergent, "divergent")] {
        let found = comments(stage, bodies, &[]);
        let wrong: Vec<_> = bodies.iter().zip(found).filter(|(_, comment)| !comment.starts_with(verdict)).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn control_flow() {
    let uniform = [
        "if (n > 3u) x = 1u; USE(x);",
        "if (n > 3u) { if (d > 3u) dst[1] = 1u; x = 1u; } USE(x);",
        "if (n > 3u) { if (d > 3u) return; x = 1u; } USE(x);",
        "if (d > 3u) { if (n > 3u) x = 1u; USE(x); }",
        "for (; x < n; x++) if (d > x) dst[1] = 1u; USE(x);",
        "for (; x < n; x++) { if (d > x) continue; dst[1] = 1u; } USE(x);",
        "for (; x < d; x++) USE(x);",
        "for (;; x++) if (d == x) { USE(x); break; }",
        "for (;;) { x = subgroupBroadcastFirst(d); if (x == d) { USE(x); break; } }",
        "for (; x < n; x++) for (uint j = 0u; j < d; j++) dst[j] = 1u; USE(x);",
        "for (uint i = 0u; i < n; i++) { if (n > i) { if (d == i) break; x++; } USE(x); }",
        "uvec2 v = uvec2(n, d); for (uint i = 0u; i < n; i++) v += v; USE(v.x);",
    ];
    let divergent = [
        "if (d > 3u) x = 1u; USE(x);",
        "switch (d) { case 1u: x = 1u; case 2u: USE(x); }",
        "for (; x < d; x++) dst[1] = 1u; USE(x);",
        "for (uint i = 0u; i < n; i++) { if (d > i) continue; x++; } USE(x);",
        "for (; x < n; x++) { if (d > x) continue; if (dst[x] == 1u) break; } USE(x);",
        "for (uint i = 0u;; i++) if (d == i) { x = subgroupAdd(d); break; } USE(x);",
        "for (;;) { if (d == 1u) { x = 1u; break; } if (dst[1] == 2u) { x = 2u; break; } } USE(x);",
        "uint y; if (n > 3u) y = n; USE(y);",
    ];
    check("comp", &uniform, &divergent);
}

#[test]
fn instructions() {
    let uniform = [
        "USE(gl_WorkGroupID.x + gl_NumWorkGroups.y + gl_SubgroupID + gl_SubgroupSize + gl_GlobalInvocationID.y);",
        "USE(scene.lights[n].kind + dst[n] + a[n] + dst.length());",
        "USE(inverse(scene.m * scene.m)[1].x);",
        "USE(texelFetch(image, ivec2(n), 0).x + textureSize(image, 0).x);",
        "USE(subgroupAdd(d) + subgroupBallot(d > 1u).x + subgroupShuffle(d, n) + uint(subgroupAny(d > n)));",
        "USE(subgroupBallotBitCount(subgroupBallot(d > 1u)));",
        "const uint t[2] = uint[](7u, 3u); USE(t[n & 1u]);",
        "USE(p.size[n]);",
    ];
    let divergent = [
        "USE(gl_LocalInvocationID.x);",
        "USE(gl_GlobalInvocationID.x);",
        "USE(scene.lights[d].kind);",
        "USE(atomicAdd(dst[1], 1u));",
        "USE(texelFetch(image, ivec2(d), 0).x);",
        "USE(subgroupInclusiveAdd(n));",
        "USE(subgroupClusteredAdd(d, 2u));",
        "USE(subgroupShuffle(d, d ^ 1u));",
        "USE(subgroupElect());",
        "USE(subgroupBallotExclusiveBitCount(subgroupBallot(true)));",
        "uint own[4]; own[d] = 1u; USE(own[n]);",
        "uvec2 v = p.size; USE(v[d]);",
        "USE(inverse(scene.m * float(d))[1].x);",
    ];
    check("comp", &uniform, &divergent);
}

#[test]
fn stages() {
    let per_draw =
        ["USE(gl_DrawID);", "USE(gl_BaseVertex);", "USE(gl_InstanceIndex);", "USE(gl_ViewIndex);", "USE(high);"];
    check("vert", &["USE(n);"], &per_draw);
    check("task", &["USE(gl_DrawID);"], &["USE(d);"]);
    let per_fragment =
        ["USE(id);", "USE(gl_PrimitiveID);", "USE(subpassLoad(last).x);", "USE(texture(image, vec2(n)).x);"];
    check("frag", &["USE(textureLod(image, vec2(n), 0.0).x);"], &per_fragment);
    let regrouped = ["USE(subgroupAdd(d));", "USE(dst[1]);", "for (; x < n; x++) USE(x);", "USE(gl_LaunchIDEXT.x);"];
    check("rgen", &["USE(gl_LaunchSizeEXT.x + n + scene.lights[0].kind);"], &regrouped);
}

#[test]
fn bounds_name_inputs() {
    let rows = [
        ("USE(n);", "push:0=1..0x10", "uniform, 1 to 16"),
        ("USE(p.size.y);", "push:8.y=0..99", "uniform, 0 to 99"),
        ("USE(p.size.x);", "push:4=-1..50", "uniform, anything"),
        ("USE(scene.lights[d & 3u].kind);", "buffer:0:0:68=0..2", "divergent, 0 to 2"),
        ("Light l = scene.lights[2]; USE(l.power);", "buffer:0:0:64=0..4.5", "uniform, 0 to 4"),
        ("USE(high);", "location:1.2=0..7", "divergent, 0 to 7"),
        ("USE(low.x);", "location:1.x=0..3", "divergent, 0 to 3"),
        ("USE(low.y);", "location:1=0..300", "divergent, 0 to 300"),
        ("USE(gl_InstanceIndex);", "builtin:InstanceIndex=0..255", "divergent, 0 to 255"),
        ("USE(gl_SubgroupSize);", "builtin:36=16..1000", "uniform, 16 to 128"),
    ];
    let flags: Vec<&str> = rows.iter().flat_map(|row| ["--bound", row.1]).collect();
    assert_eq!(comments("vert", &rows.map(|row| row.0), &flags), rows.map(|row| row.2));
}

#[test]
fn a_bound_counts_a_loop_and_a_bad_one_is_refused() {
    let body = "for (; x != n; x++) dst[x] = 1u;";
    assert!(printed("comp", body, &["--bound", "push:0=0..12"]).contains("uniform loop: at most 12 trips"));
    let rows = [
        ("push:64=0..1", 1, "reads nothing"),
        ("push:0=0.5..1", 1, "must be an integer"),
        ("push:0=2..1", 1, "holds no value"),
        ("push:0=1", 2, "MIN..MAX"),
        ("builtin:Nonsense=0..1", 2, "no built-in"),
        ("n=0..1", 2, "location:N"),
    ];
    for (bound, status, cause) in rows {
        let output = analyze("comp", body, &["--bound", bound]);
        assert_eq!(output.status.code(), Some(status), "{bound}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{bound}: {output:?}");
    }
}

#[test]
fn json_has_each_component() {
    let body = "for (; x < d; x++) dst[x] = floatBitsToUint(float(n & 6u));";
    let report: Value = serde_json::from_str(&printed("comp", body, &["--values", "--json"])).unwrap();
    let function = &report["functions"][0];
    assert_eq!(function["loops"][0]["uniform"], false);
    let components: Vec<_> = function["values"].as_array().unwrap().iter().map(|it| &it["components"][0]).collect();
    let limits = json!({ "min": 0, "max": 6 });
    let masked = json!({ "unsigned": limits, "signed": limits, "known_zeros": !6u32, "known_ones": 0 });
    assert!(components.contains(&&json!({ "uniform": true, "bits_used": u32::MAX, "range": masked })), "{function:#}");
    assert!(components.iter().any(|it| it["bits_used"] == 6));
    assert!(components.iter().any(|it| it["range"]["float"]["max"] == 6.0 && it["range"]["may_be_nan"] == false));
}

#[test]
fn the_listing_is_text_that_can_be_read_back() {
    let listing = printed("comp", "for (; x < d; x++) dst[x] = n;", &["--values"]);
    assert!(
        listing.contains("; divergent loop; trips: at most 127") && listing.contains("; uniform, 0 to 127"),
        "{listing}"
    );
    tepui::Module::parse(&tepui::Arena::on_heap(), listing.as_bytes(), tepui::Entry::All).unwrap();
}
